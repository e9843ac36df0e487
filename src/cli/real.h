// Reading a decimal number.
#pragma once

#include "wasm_gather.h"

// Reads all of a word, which something other than a digit must follow. It may be NaN or an
// infinity, and may be in quotes. `dtype` is float32 or float64, and `*value` is rounded to it:
// to a double first, as JavaScript and Python do.
wg_status cli_read_real(const char *word, size_t length, wg_dtype dtype, double *value);
