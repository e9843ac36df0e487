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

typedef struct {
  const wg_ivf *index;
  wg_allowed_rows allowed;
  size_t k;
  bool reads_repeats;
  int64_t *probes;  // the lists to read, in order
  size_t probe_count;
  int64_t posting_count;  // of all the probes
  size_t max_candidates;

  float query_length;  // as a point
  float *dots;         // of the query with each centroid
  wg_estimator estimator;
  float confidence;                 // how many standard errors an estimate may be too low by
  wg_hit *leaders;                  // the 2 * k best estimates, which are of k rows or more
  struct wg_contender *contenders;  // those that could beat the worst leader when they came
  size_t contender_count;
} wg_shortlist;

// Chooses the probes. The index has lists, `k` is from 1 to the allowed rows, `effort` is finite,
// and the query is as space.h takes it.
wg_status wg_shortlist_start(wg_shortlist *shortlist, const wg_ivf *index, wg_vector query,
                             wg_allowed_rows allowed, size_t k, double effort, wg_arena *arena);

// How many of a list's postings are read.
uint32_t wg_probe_length(const wg_shortlist *shortlist, size_t list);

// Makes the memory for reading the probes.
wg_status wg_shortlist_allocate(wg_shortlist *shortlist, wg_arena *arena);

// Takes the postings of a probe, aligned for their heads, or fails if they are damaged.
wg_status wg_shortlist_add(wg_shortlist *shortlist, size_t list, const uint8_t *postings);

// Gives the candidates' distinct positions in order, and returns their count. `positions` holds
// twice `max_candidates`. Rows that are at most `max_gap` bytes apart are taken to share a read.
size_t wg_shortlist_finish(const wg_shortlist *shortlist, int64_t max_gap, int64_t *positions);
