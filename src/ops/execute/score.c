// Searching in two steps. Each row gets a quick estimate, whose error has a known bound. Only a row
// that might then be among the best is scored again, in float64. So the result is that of scoring
// every row exactly, at about the cost of the estimates.
#include <math.h>

#include "kernels/simd.h"
#include "ops/execute/query.h"
#include "ops/execute/tiler.h"
#include "ops/row_layout.h"

enum { ROWS = WG_SCORED_ROWS };

// What a threshold needs to know of four rows. `size` is NaN if a row's estimates prove nothing.
typedef struct {
  f32x4 length, min_square, size;
} row_bounds;

typedef struct {
  wg_search *search;
  wg_candidates candidates;
  wg_rows rows;
  size_t first;  // how many candidates came before the latest rows
  wg_tiler tiler;
  wg_estimates estimates;
  row_bounds bounds[WG_TILE_ROWS / ROWS];
} scan;

static uint32_t id_of(const scan *state, size_t in_tile) {
  const int64_t *ids = state->candidates.ids;
  return (uint32_t)(ids ? ids[wg_rows_position(&state->rows, state->first + in_tile)]
                        : state->candidates.first_id + state->rows.tile[in_tile]);
}

static void score_bits(const scan *state, size_t count) {
  const wg_search *search = state->search;
  for (wg_query *own = search->queries; own < search->queries + search->query_count; own++) {
    uint32_t distances[WG_TILE_ROWS];
    const uint32_t min =
        wg_count_differing_bits(distances, state->rows.table->data, state->rows.tile, count,
                                (const uint8_t *)own->floats, search->width);
    if (-(double)min < own->best[0].merit) continue;
    for (size_t i = 0; i < count; i++)
      wg_best_offer(own->best, search->k, (wg_hit){-(double)distances[i], .id = id_of(state, i)});
  }
}

// ---- One tile -----------------------------------------------------------------------------------

// A length's error is at most that of its square over the length, so `size` covers that too.
static void bound_lengths(scan *state) {
  const float rounding = (float)state->search->rounding;
  for (size_t at = 0; at < state->tiler.tile.count; at += ROWS) {
    const f32x4 squares = load_f32(state->estimates.squares + at);
    const f32x4 sizes = load_f32(state->estimates.sizes + at);
    const f32x4 length = square_roots(squares);
    const i32x4 trusted = (sizes > all_f32(WG_MIN_SQUARE)) & (sizes < all_f32(WG_MAX_SQUARE));
    state->bounds[at / ROWS] = (row_bounds){length, squares - rounding * sizes,
                                            (f32x4)((i32x4)(sizes / length) | ~trusted)};
  }
}

// Sets the lane of each row that cannot be among the best.
WG_INLINE i32x4 hopeless(f32x4 dots, const row_bounds *row, wg_threshold limit) {
  return dots < (limit.fixed + limit.by_length * row->length) +
                    (limit.by_square * row->min_square + limit.by_size * row->size);
}

// `position` counts in the tiler's tile, which starts at `first` of the latest rows.
static void rescore(const scan *state, wg_query *query, size_t first, size_t position) {
  const wg_search *search = state->search;
  const wg_tensor *slab = state->rows.table;
  const wg_tile *tile = &state->tiler.tile;
  const int64_t row = state->rows.tile[first + position];
  wg_vector values = {.floats = (const float *)tile->values.rows[position]};
  if (wg_exceeds_float32(slab->dtype)) {
    values = wg_read_doubles(search, &state->rows, row, search->rescored);
  } else if (tile->encoding != WG_AS_FLOAT32) {
    values.floats = wg_row_floats(&state->rows, row, search->rescored);
  }
  wg_rescore(search, query, values, id_of(state, first + position));
}

// Estimates the tile for the next query or few, and returns how many. The rows' lengths are worked
// out along with the first. A dot product needs only their sizes.
static size_t estimate(scan *state, size_t done) {
  const wg_search *search = state->search;
  const wg_tile *tile = &state->tiler.tile;
  const wg_query *queries = search->queries + done;
  const wg_estimate_mode mode = done > 0                          ? WG_ESTIMATE_DOTS
                                : search->metric == WG_METRIC_DOT ? WG_ESTIMATE_SIZES
                                                                  : WG_ESTIMATE_LENGTHS;
  size_t count = 1;
  if (wg_is_coded(tile->encoding)) {
    if (search->query_count - done >= WG_BATCHED_QUERIES) count = WG_BATCHED_QUERIES;
    const wg_coded_query *coded[WG_BATCHED_QUERIES];
    for (size_t i = 0; i < count; i++) coded[i] = &queries[i].coded;
    wg_estimate_codes(&state->estimates, tile, coded, count, mode);
  } else {
    wg_estimate_floats(&state->estimates, tile, queries->floats, mode);
  }
  if (done == 0) bound_lengths(state);
  return count;
}

// Scores `count` of the latest rows, from `first` on.
static void score_values(scan *state, size_t first, size_t count) {
  const wg_search *search = state->search;
  wg_tiler_take(&state->tiler, state->rows.tile + first, (count + ROWS - 1) / ROWS * ROWS);
  for (size_t done = 0; done < search->query_count;) {
    const size_t queries = estimate(state, done);
    for (size_t i = 0; i < queries; i++, done++) {
      wg_query *query = &search->queries[done];
      const float *dots = state->estimates.dots[i];
      i32x4 all = ~(i32x4){0};
      for (size_t at = 0; at < count; at += ROWS)
        all &= hopeless(load_f32(dots + at), &state->bounds[at / ROWS], query->threshold);
      if (WG_LIKELY(!any_lane(~all))) continue;
      for (size_t at = 0; at < count; at += ROWS) {
        const i32x4 lanes =
            hopeless(load_f32(dots + at), &state->bounds[at / ROWS], query->threshold);
        for (size_t r = 0; r < ROWS && at + r < count; r++) {
          if (!lanes[r]) rescore(state, query, first, at + r);
        }
      }
    }
  }
}

// ---- One slab -----------------------------------------------------------------------------------

// Takes up to `max` more rows, and fills their list to a multiple of four.
static size_t next_rows(scan *state, size_t max) {
  const size_t count = wg_rows_next(&state->rows, max);
  for (size_t spare = count; spare % ROWS; spare++) state->rows.tile[spare] = state->rows.tile[0];
  return count;
}

// Converters often store zero points that are all 0. Checking for that is worth its time only
// when every row is scored.
static bool zero_points_matter(const wg_tensor *slab) {
  const int32_t *zero_points = slab->quant.zero_point;
  return zero_points &&
         !wg_indices_below(WG_UINT32, zero_points, (size_t)wg_tensor_scales(slab), 1);
}

void wg_search_add(wg_search *search, const wg_tensor *given, wg_candidates candidates) {
  if (search->k == 0) return;
  wg_tensor slab = *given;
  if (!candidates.rows && !zero_points_matter(&slab)) slab.quant.zero_point = NULL;
  search->scored += candidates.count;
  // Empty rows all score 0, so the lowest ids win. They take no memory, and may be billions.
  if (search->width == 0 && !candidates.rows && !candidates.ids && candidates.count > search->k)
    candidates.count = search->k;
  const bool bits = search->metric == WG_METRIC_HAMMING;
  const wg_row_layout layout = wg_row_layout_of(&slab);
  scan state = {.search = search, .candidates = candidates};
  wg_rows_of_list(&state.rows, &slab, &layout, candidates.rows, candidates.count);
  wg_rows_interleave(&state.rows);
  wg_tiler_start(&state.tiler, &state.rows,
                 search->query_count > 1 ? WG_FOR_MANY_QUERIES : WG_FOR_ONE_QUERY,
                 search->converted);
  if (!bits) wg_prepare_queries(search, &slab, &state.tiler.tile);
  const size_t max = state.tiler.max_rows;
  for (size_t count; (count = next_rows(&state, WG_TILE_ROWS)) > 0; state.first += count) {
    if (bits) score_bits(&state, count);
    for (size_t at = 0; !bits && at < count; at += max)
      score_values(&state, at, count - at < max ? count - at : max);
  }
}

void wg_search_estimate(wg_search *search, const wg_tensor *table, float *dots) {
  const wg_row_layout layout = wg_row_layout_of(table);
  const wg_query *query = search->queries;
  scan state = {.search = search};
  wg_rows_of_list(&state.rows, table, &layout, NULL, (size_t)table->shape.dims[0]);
  wg_tiler_start(&state.tiler, &state.rows, WG_FOR_ONE_QUERY, search->converted);
  wg_prepare_queries(search, table, &state.tiler.tile);
  const bool useless = isnan(query->error);
  for (size_t count; (count = next_rows(&state, state.tiler.max_rows)) > 0;) {
    wg_tiler_take(&state.tiler, state.rows.tile, (count + ROWS - 1) / ROWS * ROWS);
    if (!useless) estimate(&state, 0);
    for (size_t i = 0; i < count; i++)
      *dots++ = state.estimates.dots[0][i] * (float)query->coded.step;
  }
}
