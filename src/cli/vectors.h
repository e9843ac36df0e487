// An input that may be a file of tensors or JSON lines, and may come through a pipe.
#pragma once

#include "cli/input.h"

// Does what `cli_open_file` does, and takes "-" for standard input. JSON lines become a file of
// one tensor, of `dtype`: float32 or float64.
wg_status cli_open_vectors(cli_input *input, const char *path, wg_dtype dtype);
