// Postings, as in RaBitQ (Gao and Long, 2024). Each keeps the signs of a point's residual from its
// list's centroid, and a factor that makes their dot product with a query an unbiased estimate.
#pragma once

#include <string.h>

#include "index/layout.h"

// Overwrites `residual`.
void wg_write_posting(const wg_ivf *index, uint8_t *posting, wg_posting_head head,
                      const float *point, const float *centroid, float *residual);

// A query's dot products with the signs of every byte, in multiples of `step`.
typedef struct {
  int16_t (*tables)[256];  // one for each byte of a posting's signs
  size_t bytes;
  float step;
  float weight;  // see space.h
} wg_estimator;

// `tables` and `bytes` must be set.
void wg_estimator_start(wg_estimator *estimator, const float *point, float weight);

static inline float wg_from_bfloat16(uint16_t bits) {
  float value;
  memcpy(&value, &(uint32_t){(uint32_t)bits << 16}, sizeof value);
  return value;
}

// Estimates what a row ranks by, less the query's dot product with the centroid. `projection` is
// that over the centroid's squared length. The query's part along the centroid is corrected to be
// exact.
static inline float wg_estimate_posting(const wg_estimator *estimator, const wg_posting_head *head,
                                        float projection) {
  const uint8_t *signs = (const uint8_t *)(head + 1), *end = signs + estimator->bytes;
  int32_t sum = 0;
  for (int16_t (*table)[256] = estimator->tables; signs < end; signs += 4, table += 4) {
    sum += table[0][signs[0]] + table[1][signs[1]] + table[2][signs[2]] + table[3][signs[3]];
  }
  return (float)sum * estimator->step * wg_from_bfloat16(head->factor) +
         projection * wg_from_bfloat16(head->correction) + estimator->weight * head->prior;
}

// Of such an estimate, for a query whose part at right angles to the centroid is `orthogonal` long.
// The constant is sqrt(1 - 2 / pi), which holds for normally distributed residuals.
static inline float wg_standard_error(const wg_posting_head *head, float orthogonal) {
  return 0.6F * orthogonal * wg_from_bfloat16(head->factor);
}
