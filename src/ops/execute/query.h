// One query of a search: its values, its best rows so far, and what a row needs to join them.
#pragma once

#include "kernels/kernels.h"
#include "ops/execute/best.h"
#include "ops/execute/rows.h"
#include "ops/search.h"

// Outside these limits, a squared length may have overflowed or underflowed in float32.
#define WG_MIN_SQUARE 1e-30F
#define WG_MAX_SQUARE 1e30F

// A row cannot be among the best if its estimated dot product is below
// `fixed + by_length * length + by_square * length^2 + by_size * size`. A NaN lets every row
// through.
typedef struct {
  float fixed, by_length, by_square, by_size;
} wg_threshold;

typedef struct wg_query {
  wg_hit *best;
  wg_vector exact;
  float *floats;         // the values for estimates; for hamming, the bits
  wg_coded_query coded;  // the same for a table of codes
  double length;
  double error;  // bounds its distance from the query that estimates use; NaN if they are useless
  wg_threshold threshold;
} wg_query;

// Sets up the queries' estimates for rows like this tile's.
void wg_prepare_queries(wg_search *search, const wg_tensor *slab, const wg_tile *tile);

// Scores a row in float64, and keeps it if it is among the query's best.
void wg_rescore(const wg_search *search, wg_query *query, wg_vector row, uint32_t id);

// Reads a row of a dtype that exceeds float32.
wg_vector wg_read_doubles(const wg_search *search, const wg_rows *rows, int64_t row, double *out);
