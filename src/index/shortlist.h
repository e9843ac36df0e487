// Finding the candidates of a query: ranking an index's lists, choosing which to read, and keeping
// the rows that their postings estimate to be best. It does no I/O.
#pragma once

#include "index/postings.h"
#include "kernels/kernels.h"
#include "ops/execute/best.h"

// The only rows that may be found, by ascending position. `positions` is NULL for all.
typedef struct {
  const int64_t *positions;
  size_t count;
} wg_allowed_rows;

// The first postings of a list, or all.
typedef struct {
  uint32_t list, count;
} wg_probe;

typedef struct {
  const wg_ivf *index;
  wg_allowed_rows allowed;
  size_t k;
  wg_probe *probes;  // by ascending list
  size_t probe_count;
  int64_t posting_count;  // of all the probes

  float query_length;  // as a point
  float *dots;         // of the query with each centroid
  wg_estimator estimator;
  wg_hit *best;   // by position; a row may be there twice
  float *errors;  // of their estimates, by slot
  size_t capacity;
  float confidence;
} wg_shortlist;

// Chooses the probes. The index has lists, `k` is from 1 to the allowed rows, `effort` is finite,
// and the query is as space.h takes it.
wg_status wg_shortlist_start(wg_shortlist *shortlist, const wg_ivf *index, wg_vector query,
                             wg_allowed_rows allowed, size_t k, double effort, wg_arena *arena);

// Takes the postings of a probe, aligned for their heads, or fails if they are damaged.
wg_status wg_shortlist_add(wg_shortlist *shortlist, wg_probe probe, const uint8_t *postings);

// Gives the candidates' distinct positions in order, and returns their count. `positions` holds
// twice `capacity`. It drops the least likely while they take too many reads; rows that are at most
// `max_gap` bytes apart share one.
size_t wg_shortlist_finish(wg_shortlist *shortlist, int64_t max_gap, int64_t *positions);
