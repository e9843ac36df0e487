// Sorting row numbers, and keeping each once.
#pragma once

#include "wasm_gather.h"

// The values are in [0, limit), and the array holds twice `count`. Returns how many are distinct.
size_t wg_sort_distinct(int64_t *values, size_t count, int64_t limit);

// How many of `count` ascending values are below `value`.
size_t wg_count_below(const int64_t *values, size_t count, int64_t value);

static inline bool wg_has_value(const int64_t *values, size_t count, int64_t value) {
  const size_t at = wg_count_below(values, count, value);
  return at < count && values[at] == value;
}
