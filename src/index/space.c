#include "index/space.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// A wilder value is cut to this, so that no square of a point overflows.
#define MAX_COORDINATE 0x1p40

// ---- Fitting ------------------------------------------------------------------------------------

static int ascending(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// Adding 0 turns -0 into 0, since a sort may leave the two in either order.
static float median(float *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
  return values[count / 2] + 0;
}

void wg_fit_space(wg_ivf *index, float *rows, size_t count, float *spare) {
  const size_t width = index->width;
  for (size_t i = 0; index->metric == WG_METRIC_COSINE && i < count; i++) {
    wg_normalize(rows + i * width, width);
  }
  for (size_t column = 0; count > 0 && column < width; column++) {
    for (size_t i = 0; i < count; i++) spare[i] = rows[i * width + column];
    index->origin[column] = median(spare, count);
  }
  size_t apart = 0;
  for (size_t i = 0; i < count; i++) {
    const double distance = sqrt(wg_sums(rows + i * width, index->origin, width).distance);
    if (distance >= FLT_MIN) spare[apart++] = (float)distance;
  }
  *index->spread = apart ? median(spare, apart) : 1;
}

// ---- Rotating -----------------------------------------------------------------------------------

// The Walsh-Hadamard transform of a power of two of values, after it has flipped random signs.
static void scramble(float *values, size_t count, uint32_t *random) {
  const float norm = 1 / sqrtf((float)count);
  for (size_t i = 0; i < count; i++) {
    *random = *random * 1664525 + 1013904223;
    values[i] *= norm * (float)(1 - 2 * (int)(*random >> 31));
  }
  for (size_t half = 1; half < count; half *= 2) {
    for (float *low = values; low < values + count; low += half) {
      for (const float *end = low + half; low < end; low++) {
        const float a = low[0], b = low[half];
        low[0] = a + b;
        low[half] = a - b;
      }
    }
  }
}

// Scrambles the first and the last columns in turn, which overlap.
static void rotate(float *point, size_t columns) {
  size_t count = 1;
  while (2 * count <= columns) count *= 2;
  uint32_t random = 0;
  for (size_t turn = 0; turn < 4; turn++) {
    scramble(point + turn % 2 * (columns - count), count, &random);
  }
}

// ---- Points -------------------------------------------------------------------------------------

// Gives the point of `scale * vector - weight * origin`.
static void project(const wg_ivf *index, wg_vector vector, double scale, double weight,
                    float *point) {
  const size_t columns = wg_ivf_columns(index);
  const double shrink = 1 / (double)*index->spread;
  for (size_t i = 0; i < index->width; i++) {
    const double value = vector.doubles ? vector.doubles[i] : vector.floats[i];
    const double moved = (scale * value - weight * index->origin[i]) * shrink;
    point[i] = (float)(fabs(moved) < MAX_COORDINATE ? moved : copysign(MAX_COORDINATE, moved));
  }
  for (size_t i = index->width; i < columns; i++) point[i] = 0;
  rotate(point, columns);
}

static double scale_of(const wg_ivf *index, wg_vector vector) {
  if (index->metric != WG_METRIC_COSINE) return 1;
  const double squares = wg_sum_exactly(vector, vector, index->width).squares;
  return squares > 0 ? 1 / sqrt(squares) : 0;
}

void wg_point_of_zero(const wg_ivf *index, float *point) {
  project(index, (wg_vector){index->origin, NULL}, 0, 1, point);
}

void wg_point_of_row(const wg_ivf *index, const float *row, float *point) {
  const wg_vector vector = {row, NULL};
  project(index, vector, scale_of(index, vector), 1, point);
}

// A zero row's cosine is 0, so it ranks as a unit vector at right angles to the query would.
float wg_prior(const wg_ivf *index, const float *point, const float *zero) {
  const wg_exact_sums sums = wg_sums(point, zero, wg_ivf_columns(index));
  if (index->metric == WG_METRIC_DOT) return (float)-sums.dot;
  const bool is_zero = index->metric == WG_METRIC_COSINE && sums.distance == 0;
  const double unit = fmin(1 / (double)*index->spread, MAX_COORDINATE);
  return (float)(-(sums.squares + (is_zero ? unit * unit : 0)) / 2);
}

// For dot, the query's part along the origin goes into the weight, and so is not estimated. Any
// weight gives the same ranking: the damping only keeps it small for an origin near 0.
float wg_point_of_query(const wg_ivf *index, wg_vector query, float *point) {
  double scale = scale_of(index, query), weight = 1;
  if (index->metric == WG_METRIC_DOT) {
    const double spread = *index->spread, damping = spread * spread / 64;
    const wg_exact_sums sums =
        wg_sum_exactly((wg_vector){index->origin, NULL}, query, index->width);
    scale = spread / sqrt(wg_sum_exactly(query, query, index->width).squares);
    weight = scale * sums.dot / (sums.squares + damping);
  }
  project(index, query, scale, weight, point);
  return (float)weight;
}
