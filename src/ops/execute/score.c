// Searching in two steps. Each row gets a quick estimate, whose error has a known bound. Only a row
// that might then be among the best is scored again, in float64. So the result is that of scoring
// every row exactly, at about the cost of the estimates.
#include "ops/execute/score.h"

#include <math.h>

#include "kernels/simd.h"
#include "ops/execute/best.h"
#include "ops/execute/coded.h"
#include "ops/execute/rows.h"
#include "ops/row_layout.h"

enum { ROWS = WG_SCORED_ROWS };

// Beyond these, a squared length may have overflowed or vanished in float32.
#define LEAST_SQUARE 1e-30F
#define GREATEST_SQUARE 1e30F

// A row is no better than the worst of the best if its estimated dot product is below
// `fixed + by_length * length + by_square * length^2`. A NaN lets every row through.
typedef struct {
  float fixed, by_length, by_square;
} bar;

typedef struct wg_query {
  wg_rank *best;
  float *values;   // or bits
  int16_t *codes;  // the values as multiples of `unit`, if the table is coded
  double length, unit;
  double error;  // the most that an estimate is off by, for a row of length 1
  bar bar;
} query;

// Each query has its heap, its values and its codes, in multiples of 8 bytes.
static double query_bytes(double width, double k) {
  return sizeof(wg_rank) * (k + ceil(width / 2) + ceil(width / 4));
}

double wg_search_workspace(double queries, double width, double k) {
  return queries * (sizeof(query) + query_bytes(width, k)) + width * (ROWS * sizeof(float));
}

void wg_search_start(wg_search *search, const wg_tensor *given, void *workspace) {
  const size_t width = search->width;
  const size_t bytes = search->metric == WG_METRIC_HAMMING ? width : width * sizeof(float);
  search->queries = memset(workspace, 0, search->workspace_bytes);
  uint8_t *next = (uint8_t *)(search->queries + search->query_count);
  for (size_t i = 0; i < search->query_count; i++) {
    query *own = &search->queries[i];
    own->best = (wg_rank *)next;
    own->values = (float *)(own->best + search->k);
    own->codes = (int16_t *)(own->values + width);
    if (bytes > 0) memcpy(own->values, (const uint8_t *)given->data + i * bytes, bytes);
    next += (size_t)query_bytes((double)width, (double)search->k);
  }
  search->decoded = (float *)next;
}

// ---- One query ----------------------------------------------------------------------------------

// A score's merit is greater for a better row.
static bool smaller_is_better(const wg_search *search) {
  return search->metric >= WG_METRIC_L2;
}

// How much of its size a sum over a row may lose to float32's rounding.
static double rounding(const wg_search *search) {
  return ((double)search->width + 64) * 0x1p-25;
}

static void set_bar(const wg_search *search, query *own) {
  const double worst = wg_rank_merit(own->best[0]);
  const double slack = 1 - rounding(search);
  double fixed = 0, by_length = -own->error, by_square = 0;
  switch (search->metric) {
    case WG_METRIC_COSINE: by_length += worst * own->length - rounding(search) * own->length; break;
    case WG_METRIC_DOT: fixed = worst; break;
    case WG_METRIC_L2:
      fixed = (own->length * own->length * slack + worst / slack) / 2;
      by_square = slack / 2;
      break;
    case WG_METRIC_HAMMING: fixed = -worst; break;
  }
  own->bar = (bar){(float)(fixed / own->unit), (float)(by_length / own->unit),
                   (float)(by_square / own->unit)};
}

static void prepare(const wg_search *search, query *own, const wg_coded_table *coded) {
  own->unit = 1;
  if (search->metric != WG_METRIC_HAMMING) {
    const double square = wg_sum_exactly(own->values, own->values, search->width).squares;
    const bool usual = square > LEAST_SQUARE && square < GREATEST_SQUARE;
    own->length = sqrt(square);
    own->error = usual ? rounding(search) * own->length : NAN;
    if (usual && coded) {
      own->unit = wg_code_query(own->codes, coded, own->values);
      own->error += own->unit / 2 * sqrt((double)search->width);
    }
  }
  set_bar(search, own);
}

static void offer(const wg_search *search, query *own, double score, int64_t id) {
  const wg_rank rank = wg_rank_of((float)(smaller_is_better(search) ? -score : score), (int32_t)id);
  if (rank < own->best[0]) return;
  wg_best_replace(own->best, search->k, rank);
  set_bar(search, own);
}

static double exact_score(const wg_search *search, const query *own, const float *row) {
  const wg_exact_sums sums = wg_sum_exactly(row, own->values, search->width);
  if (search->metric != WG_METRIC_COSINE)
    return search->metric == WG_METRIC_DOT ? sums.dot : sums.distance;
  const double lengths = sqrt(sums.squares) * own->length;
  return lengths == 0 ? 0 : sums.dot / lengths;
}

// True in the lane of each row that may be among the best.
WG_INLINE i32x4 promising(const wg_estimates *estimates, bar least) {
  const f32x4 dots = load_f32(estimates->dots);
  const f32x4 squares = load_f32(estimates->squares);
  const f32x4 needed =
      least.fixed + least.by_length * square_roots(squares) + least.by_square * squares;
  return ~((dots < needed) & (squares > LEAST_SQUARE) & (squares < GREATEST_SQUARE));
}

// ---- One tile -----------------------------------------------------------------------------------

typedef struct {
  wg_search *search;
  wg_rows rows;
  const wg_coded_table *coded;  // if the rows are scored as codes
  wg_candidates candidates;
  size_t first;  // how many of them came before the tile
} scan;

static int64_t id_of(const scan *state, size_t in_tile) {
  const int64_t *ids = state->candidates.ids;
  return ids ? ids[wg_rows_position(&state->rows, state->first + in_tile)]
             : state->candidates.first_id + state->rows.tile[in_tile];
}

static void score_bits(const scan *state, size_t count) {
  const wg_search *search = state->search;
  for (query *own = search->queries; own < search->queries + search->query_count; own++) {
    uint32_t distances[WG_TILE_ROWS];
    const uint32_t fewest =
        wg_count_differing_bits(distances, state->rows.table->data, state->rows.tile, count,
                                (const uint8_t *)own->values, search->width);
    if ((float)fewest > own->bar.fixed) continue;
    for (size_t i = 0; i < count; i++) offer(search, own, distances[i], id_of(state, i));
  }
}

// Four rows of the tile from `at` on are read, of which `count` are offered.
static void score_values(const scan *state, size_t at, size_t count) {
  const wg_search *search = state->search;
  const int64_t *tile = state->rows.tile + at;
  const size_t width = search->width;
  const float *rows[ROWS] = {0};
  for (size_t r = 0; r < ROWS && !state->coded; r++) {
    rows[r] = wg_row_floats(&state->rows, tile[r], search->decoded + r * width);
  }
  // The rows' lengths are worked out along with the first query. A dot product needs only a bound.
  wg_estimates estimates;
  wg_squares squares =
      search->metric == WG_METRIC_DOT ? WG_SQUARES_UPPER_BOUND : WG_SQUARES_ESTIMATE;
  for (query *own = search->queries; own < search->queries + search->query_count; own++) {
    if (state->coded) {
      wg_estimate_codes(&estimates, state->coded, tile, own->codes, squares);
    } else {
      wg_estimate_floats(&estimates, rows, own->values, width, squares != WG_SQUARES_NONE);
    }
    squares = WG_SQUARES_NONE;
    const i32x4 lanes = promising(&estimates, own->bar);
    if (!any_lane(lanes)) continue;
    for (size_t r = 0; r < count; r++) {
      if (!lanes[r]) continue;
      if (!rows[r]) rows[r] = wg_row_floats(&state->rows, tile[r], search->decoded + r * width);
      offer(search, own, exact_score(search, own, rows[r]), id_of(state, at + r));
    }
  }
}

// ---- The table ----------------------------------------------------------------------------------

// Converters often store zero points that are all 0. Finding that out pays when all rows are
// scored.
static bool zero_points_matter(const wg_tensor *slab) {
  const int32_t *zero_points = slab->quant.zero_point;
  return zero_points &&
         !wg_indices_below(WG_UINT32, zero_points, (size_t)wg_tensor_scales(slab), 1);
}

void wg_search_add(wg_search *search, const wg_tensor *given, wg_candidates candidates) {
  if (search->k == 0) return;
  wg_tensor slab = *given;
  if (!candidates.rows && !zero_points_matter(&slab)) slab.quant.zero_point = NULL;
  const bool bits = search->metric == WG_METRIC_HAMMING;
  const wg_row_layout layout = wg_row_layout_of(&slab);
  wg_coded_table coded;
  scan state = {.search = search, .candidates = candidates};
  if (wg_describe_codes(&coded, &slab, &layout) && coded.symmetric) state.coded = &coded;
  for (size_t i = 0; i < search->query_count; i++)
    prepare(search, &search->queries[i], state.coded);
  search->scored += candidates.count;
  wg_rows_of_list(&state.rows, &slab, &layout, candidates.rows, candidates.count);
  wg_rows_interleave(&state.rows);
  for (size_t count; (count = wg_rows_next(&state.rows, WG_TILE_ROWS)) > 0; state.first += count) {
    for (size_t spare = count; spare % ROWS; spare++) state.rows.tile[spare] = state.rows.tile[0];
    if (bits) score_bits(&state, count);
    for (size_t at = 0; !bits && at < count; at += ROWS)
      score_values(&state, at, count - at < ROWS ? count - at : ROWS);
  }
}

void wg_search_finish(wg_search *search, int32_t *ids, float *scores) {
  for (query *own = search->queries; own < search->queries + search->query_count; own++) {
    wg_best_sort(own->best, search->k);
    for (size_t i = 0; i < search->k && i < search->scored; i++) {
      const float merit = wg_rank_merit(own->best[i]);
      *ids++ = wg_rank_id(own->best[i]);
      *scores++ = smaller_is_better(search) ? 0 - merit : merit;
    }
  }
}
