// The lines of a text file, such as the records of an index.
#pragma once

#include "wasm_gather.h"

// Reads a file, or standard input for "-", and protects it as an input. The tensors are as from
// `cli_split_lines`, in `cli_arena`.
wg_status cli_read_lines(const char *path, wg_tensor *text, wg_tensor *ends);
