// The job that shows a table's rows to a function, a slab at a time, so that the table need not fit
// in memory.
#pragma once

#include "fetch/slices.h"
#include "ops/search.h"

// How much of a table to hold at a time, unless a host says. Each round costs a host some calls,
// which in Python take as long as reading a megabyte.
enum { WG_SLAB_BYTES = 4 << 20 };

// `rows` says which rows of the table the slab holds.
typedef wg_status wg_slab_visitor(void *context, const wg_tensor *slab, wg_candidates rows);

typedef struct {
  const int64_t *rows;  // ascending and distinct; NULL for all
  int64_t count;        // of `rows`, if it is given
  int64_t slab_bytes;
  int64_t visitor_row_bytes;  // what the visitor needs for each row, which counts in `slab_bytes`
  wg_slab_visitor *visit;
  void *context;
} wg_scan_request;

typedef struct {
  wg_job job;
  wg_slices slices;
  wg_scan_request request;
  int64_t slab_rows;
  int64_t visited;  // how many rows the visitor has had, of `request.count`
  bool has_slab;    // the job's round brings one
} wg_scan;

// The table has rank 2 or more.
void wg_scan_begin(wg_scan *scan, const wg_outside_table *table, wg_scan_request request);

// For a job that scans many times: visits any slab that came, and wants the next. Once there is
// none, the job may set `visited` to 0 and start again.
wg_status wg_scan_step(wg_scan *scan);

// The visitor whose context is a started wg_search.
wg_slab_visitor wg_score_slab;
