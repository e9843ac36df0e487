// Reading indices, and the one place that applies the index policy.
#pragma once

#include "wasm_gather.h"

// Checks that a tensor is valid and of an index type; `name` is for the message.
wg_status wg_check_index_tensor(const wg_tensor *indices, const char *name);

// A uint64 past the largest int64 gives that, which is past the end of any axis too.
static inline int64_t wg_index_at(wg_dtype dtype, const void *indices, size_t position) {
  switch (dtype) {
    case WG_INT32: return ((const int32_t *)indices)[position];
    case WG_UINT32: return ((const uint32_t *)indices)[position];
    case WG_INT64: return ((const int64_t *)indices)[position];
    case WG_INT16: return ((const int16_t *)indices)[position];
    case WG_UINT16: return ((const uint16_t *)indices)[position];
    case WG_INT8: return ((const int8_t *)indices)[position];
    case WG_UINT8: return ((const uint8_t *)indices)[position];
    default: {
      const uint64_t index = ((const uint64_t *)indices)[position];
      return index < INT64_MAX ? (int64_t)index : INT64_MAX;
    }
  }
}

// Gives the position in [0, limit) that an index selects, or -1 if it selects none.
static inline int64_t wg_apply_policy(int64_t index, int64_t limit, wg_index_policy policy) {
  if (index < 0 && policy.wrap_negative) index += limit;
  if ((uint64_t)index < (uint64_t)limit) return index;
  if (policy.out_of_bounds != WG_BOUNDS_CLAMP) return -1;
  return index < 0 && limit > 0 ? 0 : limit - 1;
}

// Fails on the first index that the policy refuses. The indices are whole vectors, one after
// another, with a value for each component.
wg_status wg_check_indices(const wg_tensor *indices, const wg_component *components,
                           int component_count, wg_index_policy policy);

// Checks indices as `wg_run` does.
wg_status wg_check_plan_indices(const wg_plan *plan, const wg_tensor *indices);
