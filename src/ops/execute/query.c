#include "ops/execute/query.h"

#include <math.h>
#include <string.h>

#include "ops/execute/tiler.h"
#include "ops/row_layout.h"

// A bound on the error of a float32 sum holds only while that error is a small fraction.
#define MAX_ESTIMATED_WIDTH (1 << 22)

// ---- Starting -----------------------------------------------------------------------------------

// Each query has its heap, any doubles, its floats, and a sum for every 16 of those.
static double query_bytes(double width, double k, wg_dtype dtype) {
  const double doubles = wg_exceeds_float32(dtype) ? width : 0;
  return sizeof(wg_hit) * k + sizeof(double) * (doubles + ceil(width / 2) + ceil(width / 32));
}

// After the queries come a row to rescore, the tiler's rows, and every query's codes.
double wg_search_workspace(wg_dtype query_dtype, double queries, double width, double k) {
  const double codes = sizeof(int16_t) * (width + (double)WG_CODE_PADDING);
  return queries * (sizeof(wg_query) + query_bytes(width, k, query_dtype) + codes) +
         width * (sizeof(double) + WG_TILER_ROWS * sizeof(float));
}

// The queries of a whole batch share their part of the codes. Any others have a part each.
static void place_codes(wg_search *search, int16_t *codes) {
  const size_t batched = search->query_count - search->query_count % WG_BATCHED_QUERIES;
  for (size_t i = 0; i < search->query_count; i++) {
    const size_t turn = i < batched ? i % WG_BATCHED_QUERIES : 0;
    wg_coded_query *own = &search->queries[i].coded;
    own->codes = codes + (i - turn) * (search->width + WG_CODE_PADDING) + turn * WG_CODE_LANES;
    own->stride = WG_CODE_LANES * (i < batched ? WG_BATCHED_QUERIES : 1);
  }
}

// A cosine does not depend on the row's length, so a row whose squares would overflow or underflow
// is scaled by a power of two.
wg_vector wg_read_doubles(const wg_search *search, const wg_rows *rows, int64_t row, double *out) {
  const wg_row_layout *layout = rows->layout;
  const size_t width = search->width;
  for (size_t i = 0, count; i < width; i += count) {
    const size_t in_span = layout->span - i % layout->span;
    count = in_span < layout->group ? in_span : layout->group;
    wg_decode_doubles(rows->table, row * (int64_t)width + (int64_t)i, count, out + i);
  }
  double max = 0;
  for (size_t i = 0; i < width; i++) {
    if (fabs(out[i]) > max) max = fabs(out[i]);
  }
  if (search->metric == WG_METRIC_COSINE && (max > 0x1p300 || max < 0x1p-300)) {
    for (size_t i = 0; i < width; i++) out[i] *= max > 1 ? 0x1p-600 : 0x1p600;
  }
  return (wg_vector){.doubles = out};
}

static void read_query(const wg_search *search, wg_query *own, const wg_rows *rows, size_t row,
                       double *doubles) {
  if (search->metric == WG_METRIC_HAMMING) {
    memcpy(own->floats, wg_row_bytes(rows, (int64_t)row), search->width);
    return;
  }
  if (wg_exceeds_float32(rows->table->dtype)) {
    own->exact = wg_read_doubles(search, rows, (int64_t)row, doubles);
    for (size_t i = 0; i < search->width; i++) own->floats[i] = (float)doubles[i];
  } else {
    wg_decode_row(rows, (int64_t)row, own->floats);
  }
  own->length = sqrt(wg_sum_exactly(own->exact, own->exact, search->width).squares);
}

void wg_search_start(wg_search *search, const wg_tensor *given, void *workspace) {
  const size_t width = search->width;
  const size_t bytes = (size_t)query_bytes((double)width, (double)search->k, given->dtype);
  const wg_tensor table = search->one_vector ? wg_as_one_row(given) : *given;
  const wg_row_layout layout = wg_row_layout_of(&table);
  const wg_rows rows = {.table = &table, .layout = &layout};
  search->queries = workspace;
  uint8_t *next = (uint8_t *)(search->queries + search->query_count);
  for (size_t i = 0; i < search->query_count; i++, next += bytes) {
    wg_query *own = &search->queries[i];
    *own = (wg_query){.best = (wg_hit *)next};
    double *doubles = (double *)(own->best + search->k);
    own->floats = (float *)(doubles + (wg_exceeds_float32(given->dtype) ? width : 0));
    own->exact.floats = own->floats;
    own->coded.sums = own->floats + width;
    wg_best_clear(own->best, search->k);
    if (width > 0) read_query(search, own, &rows, i, doubles);
  }
  search->rescored = next;
  search->converted = (float *)(next + width * sizeof(double));
  place_codes(search, (int16_t *)(search->converted + WG_TILER_ROWS * width));
}

// ---- Thresholds ---------------------------------------------------------------------------------

// Starts from the dot product that equals the worst hit, and takes off all that an estimate may be
// wrong by: for the query, for reading the row, and for rounding the dot product and the length.
static void set_threshold(const wg_search *search, wg_query *own) {
  const double worst = own->best[0].merit, length = own->length;
  const double slack = 1 - search->rounding;
  double fixed = -2 * search->row_error * length, by_length = -own->error, by_square = 0;
  const double by_size = -2 * search->rounding * (length + own->error);
  if (search->metric == WG_METRIC_COSINE) {
    by_length += worst * length;
  } else if (search->metric == WG_METRIC_L2) {
    fixed += (length * length * slack + worst / slack) / 2;
    by_length -= search->row_error;
    by_square = slack / 2;
  } else {
    fixed += worst;
  }
  const double step = own->coded.step;
  own->threshold = (wg_threshold){(float)(fixed / step), (float)(by_length / step),
                                  (float)(by_square / step), (float)(by_size / step)};
}

// Where the error of an estimate has no bound, every row is rescored.
void wg_prepare_queries(wg_search *search, const wg_tensor *slab, const wg_tile *tile) {
  const double width = (double)search->width;
  const bool coded = wg_is_coded(tile->encoding);
  // A term is rounded at most once for each group of codes, or once for every eight floats, and 16
  // times besides. The rest covers narrowing the row, the query and the threshold to float32.
  search->rounding = (2 * width / (coded ? (double)tile->group : 8) + 64) * 0x1p-24;
  search->row_error = tile->encoding == WG_AS_FLOAT16 ? WG_FLOAT16_ESTIMATE_ERROR * sqrt(width) : 0;
  // A bias can cancel the digits that float32 keeps of a wide integer, and leave only its error.
  const bool may_cancel = wg_exceeds_float32(slab->dtype) && slab->quant.bias;
  for (wg_query *own = search->queries; own < search->queries + search->query_count; own++) {
    const double square = own->length * own->length;
    const bool bounded = square > WG_MIN_SQUARE && square < WG_MAX_SQUARE &&
                         width <= MAX_ESTIMATED_WIDTH && !may_cancel;
    own->coded.step = 1;
    own->error = bounded ? 0 : NAN;
    if (bounded && coded) {
      wg_code_query(&own->coded, tile, own->floats);
      own->error = own->coded.step / 2 * sqrt(width);
    }
    set_threshold(search, own);
  }
}

// ---- Results ------------------------------------------------------------------------------------

static double exact_merit(const wg_search *search, const wg_query *own, wg_vector row) {
  const wg_exact_sums sums = wg_sum_exactly(row, own->exact, search->width);
  if (search->metric != WG_METRIC_COSINE)
    return search->metric == WG_METRIC_DOT ? sums.dot : -sums.distance;
  const double lengths = sqrt(sums.squares) * own->length;
  return lengths == 0 ? 0 : sums.dot / lengths;
}

void wg_rescore(const wg_search *search, wg_query *query, wg_vector row, uint32_t id) {
  const wg_hit hit = {exact_merit(search, query, row), .id = id};
  if (wg_best_offer(query->best, search->k, hit)) set_threshold(search, query);
}

int64_t wg_search_offer(wg_search *search, const float *row, uint32_t id) {
  wg_query *query = search->queries;
  const uint32_t slot = query->best[0].slot;
  const wg_hit hit = {exact_merit(search, query, (wg_vector){.floats = row}), .id = id};
  search->scored++;
  return wg_best_offer(query->best, search->k, hit) ? (int64_t)slot : -1;
}

void wg_search_finish(wg_search *search, int32_t *ids, float *scores) {
  const bool smaller_is_better = search->metric >= WG_METRIC_L2;
  for (wg_query *own = search->queries; own < search->queries + search->query_count; own++) {
    wg_best_sort(own->best, search->k);
    for (size_t i = 0; i < search->k && i < search->scored; i++) {
      const wg_hit hit = own->best[i];
      *ids++ = (int32_t)hit.id;
      // Adding 0 turns -0 into 0.
      *scores++ = isnan(hit.merit) ? NAN : (float)(smaller_is_better ? -hit.merit : hit.merit) + 0;
    }
  }
}
