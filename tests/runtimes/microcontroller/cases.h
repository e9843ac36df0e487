// The calls that cases.c makes. cases.mjs writes the list, with all its data in flash.
#pragma once

#include <wasm_gather.h>

typedef struct {
  enum { GATHER, LOOKUP, BAG, SEARCH, QUANTIZE } operation;
  const wg_tensor *table, *indices, *weights, *queries;
  int axis, k;
  wg_bounds bounds;
  wg_bag_mode mode;
  wg_metric metric;
  wg_dtype dtype;
} test_case;

extern const test_case CASES[];
extern const size_t CASE_COUNT;
