// Quantising a table that comes a slab at a time, and measuring what that loses.
#pragma once

#include "wasm_gather.h"

// These cover all the slabs that have been added.
typedef struct {
  double squared_error, squared_values, largest_error;
} wg_quantize_loss;

// Does `wg_quantize` for a slab. Messages count the lines of its last axis from `first_row`. The
// slabs' results lie end to end if each but the last has an even number of rows.
wg_status wg_quantize_slab(const wg_tensor *slab, int64_t first_row,
                           const wg_quantize_options *options, const wg_tensor *out,
                           void *workspace);

// Adds the difference between a slab and its result, which must not be bits. It takes the same
// workspace.
void wg_add_loss(wg_quantize_loss *loss, const wg_tensor *slab, const wg_tensor *quantized,
                 void *workspace);
