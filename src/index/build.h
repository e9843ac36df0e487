// The job that builds an index. It scans the table four times, and holds 8 bytes for each row
// besides a sample of bounded size, so the table may be larger than memory.
//
// The job pauses. After each `wg_job_next`, the host does the writes that `writer.writes` lists,
// and supplies any pieces. The writes cover every byte of the file once, in no useful order.
#pragma once

#include "fetch/scan.h"
#include "index/writer.h"

typedef struct {
  wg_metric metric;
  wg_records records;  // they last as long as the job
  wg_text metadata;    // as in wg_header
} wg_ivf_options;

typedef struct {
  wg_scan scan;
  wg_ivf_writer writer;
  wg_header header;  // `file_bytes` is set by the time of the first write

  wg_ivf index;
  wg_clusters clusters;
  const struct wg_build_phase *phase;
  wg_arena samples;
  float *first_sample;  // rows, for the space
  size_t first_sample_rows;
  size_t sampled;  // in this phase
  float *values, *point, *zero;
} wg_ivf_build;

// The caller ends with `wg_ivf_build_free`, also after a failure.
wg_status wg_ivf_build_begin(wg_ivf_build *build, const wg_outside_table *table,
                             const wg_ivf_options *options);

// From 0 to 1. It never falls.
double wg_ivf_build_progress(const wg_ivf_build *build);

// Frees all but the job, which is `wg_job_free`'s.
void wg_ivf_build_free(wg_ivf_build *build);
