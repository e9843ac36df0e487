// The space in which an index clusters and estimates. A row becomes a point when it is normalised
// (for cosine), moved by the `origin`, divided by the `spread` and rotated. So points lie around 0,
// are about 1 long, and have no column that outweighs the others.
//
// Under every metric, rows rank as `dot(query's point, row's point) + weight * prior`. The prior is
// the part of a score that depends on the row alone, and is stored exactly. The weight is the
// query's.
#pragma once

#include <math.h>

#include "index/layout.h"
#include "kernels/kernels.h"

static inline wg_exact_sums wg_sums(const float *a, const float *b, size_t width) {
  return wg_sum_exactly((wg_vector){a, NULL}, (wg_vector){b, NULL}, width);
}

static inline float wg_length_of(const float *vector, size_t width) {
  return (float)sqrt(wg_sums(vector, vector, width).squares);
}

// Sets the origin and the spread from `count` rows. It takes medians, which a few wild rows cannot
// move. It overwrites the rows, and `spare` holds `count` values.
void wg_fit_space(wg_ivf *index, float *rows, size_t count, float *spare);

// Gives the point of the zero vector, which `wg_prior` takes.
void wg_point_of_zero(const wg_ivf *index, float *point);

void wg_point_of_row(const wg_ivf *index, const float *row, float *point);
float wg_prior(const wg_ivf *index, const float *point, const float *zero);

// Returns the query's weight. The query is finite, and for cosine and dot not all zeros.
float wg_point_of_query(const wg_ivf *index, wg_vector query, float *point);
