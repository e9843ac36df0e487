// The job that searches an index for one query. Each of its stages usually takes one round:
//
//   positions   with `ids`, where those rows are stored
//   lists       the postings of the lists nearest the query, which choose some candidates
//   rows        the candidates, which are scored as `nearest` would
//   records     those of the hits
//
// It leaves out the lists where reading every row that may be found costs less.
#pragma once

#include "fetch/job.h"
#include "index/shortlist.h"
#include "ops/search.h"

typedef struct {
  const wg_tensor *query;
  const wg_tensor *ids;  // optional: the only rows that may be found
  int64_t k;
  double effort;
  int64_t round_bytes;  // a stage that needs more takes several rounds
} wg_ivf_request;

typedef struct {
  wg_job job;

  // Once the job is done, these are the hits, best first. Their records lie end to end.
  size_t count;
  int32_t *ids;
  uint32_t *record_ends;
  float *scores;
  uint8_t *records;
  float *row;  // the values of the row that was scored last

  const wg_ivf *index;
  double effort;
  int64_t round_bytes;
  wg_search search;
  wg_shortlist shortlist;
  int64_t *allowed_ids;  // ascending; NULL for all rows
  int64_t *allowed;      // their positions, also ascending
  size_t allowed_count;
  wg_row_head *heads;  // of the best rows, by their hits' slots

  // A stage reads a list of items, each of which is one range of the file.
  const struct wg_ivf_stage *stage;
  int64_t *items;
  size_t item_count;
  size_t first, end;  // the items of this round
  uint8_t *bytes;     // theirs, one after another
} wg_ivf_search;

// The job copies what it needs of the request. The caller ends with `wg_job_free`, also after a
// failure.
wg_status wg_ivf_search_begin(wg_ivf_search *search, const wg_ivf *index,
                              const wg_ivf_request *request);

// If the rest of a search may make `reads` reads, says how many its current round should. That is
// at least one.
int64_t wg_ivf_search_reads(const wg_ivf_search *search, int64_t reads);
