// A search that is given its table a slab at a time, so that the table need never be whole:
//
//   wg_search_plan(&search, &table, &query, metric, k);     neither tensor needs data yet
//   wg_search_start(&search, &query, workspace);
//   wg_search_add(&search, &slab, candidates);              any number of times, in any order
//   wg_search_finish(&search, ids, scores);                 which hold `wg_search_shape`
#pragma once

#include "wasm_gather.h"

typedef struct {
  size_t workspace_bytes;  // aligned for doubles

  wg_metric metric;
  size_t k;  // at most the table's rows
  size_t width, query_count;
  bool one_vector;  // the query has rank 1

  struct wg_query *queries;
  float *converted;  // the rows being estimated, unless they are read in place
  void *rescored;    // the row being rescored, as floats or doubles
  double rounding;   // bounds the error of a float32 sum over a row, relative to its size
  double row_error;  // bounds the distance between a row and what its estimate reads
  size_t scored;     // how many rows have been added
} wg_search;

// Some rows of a slab, none of which the search has been given before.
typedef struct {
  const int64_t *rows;  // or NULL for 0, 1, 2...
  const int64_t *ids;   // each row's id in the result; or NULL for `first_id` plus the row
  size_t count;
  int64_t first_id;
} wg_candidates;

wg_status wg_search_plan(wg_search *search, const wg_tensor *table, const wg_tensor *query,
                         wg_metric metric, int64_t k);

// Plans a search for one float32 vector, which the caller knows to be valid.
static inline wg_search wg_search_of_one(wg_metric metric, size_t width, size_t k) {
  return (wg_search){
      .metric = metric, .k = k, .width = width, .query_count = 1, .one_vector = true};
}

// Checks that `ids` is a list of indices. `wg_distinct_ids` needs `*bytes` for its `rows`.
wg_status wg_check_search_ids(const wg_tensor *ids, size_t *bytes);

// Leaves in `rows` the distinct rows that checked ids name, in order, or fails on one out of
// bounds.
wg_status wg_distinct_ids(const wg_tensor *ids, int64_t row_count, int64_t *rows, size_t *count);

// Gives bytes. It works in floating point, since the sizes have not been checked.
double wg_search_workspace(wg_dtype query_dtype, double queries, double width, double k);

// Decodes the query into the workspace.
void wg_search_start(wg_search *search, const wg_tensor *query, void *workspace);

// A slab has the table's dtype, width and form of quantisation.
void wg_search_add(wg_search *search, const wg_tensor *slab, wg_candidates candidates);

// For a search of one query with a `k` above 0: scores one row. If that is among the best so far,
// it returns the slot of its hit, and otherwise -1.
int64_t wg_search_offer(wg_search *search, const float *row, uint32_t id);

// Gives only the estimates of one query's dot product with every row, which are 0 for a query too
// small or too large to estimate by. `k` is above 0.
void wg_search_estimate(wg_search *search, const wg_tensor *table, float *dots);

// Writes the results, best first. No rows may be added afterwards.
void wg_search_finish(wg_search *search, int32_t *ids, float *scores);

// Gives the shape of both the ids and the scores, for the rows added so far.
wg_shape wg_search_shape(const wg_search *search);
