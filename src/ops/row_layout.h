// How the rows of a table are stored, which is worked out once for all of them.
#pragma once

#include "wasm_gather.h"

wg_row_layout wg_row_layout_of(const wg_tensor *table);

// Checks that a valid tensor's elements can be read as float32 in this build. The message ends with
// `use`, such as "pooled".
wg_status wg_check_decodable(const wg_tensor *table, const char *use);

// Views a tensor of any rank as a table of one row.
wg_tensor wg_as_one_row(const wg_tensor *tensor);
