#include "index/postings.h"

#include <math.h>

#include "index/space.h"

// Eight such values fit an int16.
#define MAX_STEPS 4000.0F

static uint16_t to_bfloat16(double value) {
  uint16_t bits;
  wg_encode_halves(&bits, WG_BFLOAT16, &(float){(float)value}, 1);
  return bits;
}

void wg_write_posting(const wg_ivf *index, uint8_t *posting, wg_posting_head head,
                      const float *point, const float *centroid, float *residual) {
  const size_t columns = wg_ivf_columns(index);
  double magnitudes = 0, signed_centroid = 0;
  for (size_t i = 0; i < columns; i++) {
    residual[i] = point[i] - centroid[i];
    magnitudes += fabsf(residual[i]);
    signed_centroid += (float)(2 * (residual[i] > 0) - 1) * centroid[i];
  }
  const wg_exact_sums sums = wg_sums(residual, centroid, columns);
  head.factor = to_bfloat16(magnitudes > 0 ? sums.squares / magnitudes : 0);
  head.correction = to_bfloat16(sums.dot - wg_from_bfloat16(head.factor) * signed_centroid);
  memcpy(posting, &head, sizeof head);
  wg_encode_signs(posting + sizeof head, residual, columns);
}

void wg_estimator_start(wg_estimator *estimator, const float *point, float weight) {
  const wg_extremes range = wg_find_extremes(point, 8 * estimator->bytes);
  const float step = fmaxf(range.max, -range.min) / MAX_STEPS;
  estimator->step = step;
  estimator->weight = weight;
  for (size_t byte = 0; isnormal(step) && byte < estimator->bytes; byte++, point += 8) {
    int16_t *table = estimator->tables[byte];
    // Each column doubles the table. A byte's lowest bit is its last column.
    table[0] = 0;
    for (int size = 1, column = 7; column >= 0; size *= 2, column--) {
      const int steps = (int)rintf(point[column] / step);
      for (int i = 0; i < size; i++) {
        table[size + i] = (int16_t)(table[i] + steps);
        table[i] = (int16_t)(table[i] - steps);
      }
    }
  }
}
