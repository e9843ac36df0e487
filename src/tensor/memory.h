// Memory for tensors: aligned to a cache line, and counted, so that a host can look for leaks.
#pragma once

#include "wasm_gather.h"

// Gives NULL, with the message set, if there is no memory.
void *wg_allocate(size_t bytes);
void wg_free(void *memory);
size_t wg_memory_used(void);

// The arrays that may stand beside a tensor's scales, as bits.
enum { WG_ZERO_POINTS = 1, WG_BIASES = 2 };

static inline unsigned wg_quant_extras(const wg_quant *quant) {
  return (quant->zero_point ? WG_ZERO_POINTS : 0U) | (quant->bias ? WG_BIASES : 0U);
}

// The dtype, shape and form of quantisation of a tensor, with none of its memory.
wg_tensor wg_descriptor_of(const wg_tensor *tensor);

// Gives `quant` new arrays for `count` scales. `wg_free(quant->scale)` frees them all.
wg_status wg_allocate_scales(wg_quant *quant, size_t count, unsigned extras);

// Makes a descriptor a tensor whose contents are not set. The caller ends with `wg_tensor_free`,
// also after a failure.
wg_status wg_tensor_allocate(wg_tensor *tensor, unsigned extras);
