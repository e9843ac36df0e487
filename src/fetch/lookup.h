// The job that runs a plan on a table which is not in memory. It brings only the runs that the plan
// reads, and makes a plan that gives the same result from those.
#pragma once

#include "fetch/slices.h"

typedef enum {
  WG_FETCH_RUNS,
  WG_FETCH_RESULT,  // the runs are the result, and addresses count from its start
  WG_FETCH_WHOLE,   // all of the table, where that is cheaper
} wg_fetch_mode;

typedef struct {
  wg_job job;
  wg_slices slices;
  wg_fetch_mode mode;
  wg_plan asked;
  const wg_tensor *indices;
  wg_tensor positions;  // of each run among those that came; -1 for a run that has no source

  // Once the job is done, `wg_run` takes these.
  wg_plan plan;
  wg_operands operands;
} wg_lookup;

// `asked` was planned on the table's descriptor, and `given` has its other operands. The job reads
// them each time that it starts.
wg_status wg_lookup_begin(wg_lookup *lookup, const wg_outside_table *table, const wg_plan *asked,
                          const wg_operands *given);

// Changes to WG_FETCH_RESULT, if the plan would only copy the runs.
bool wg_lookup_bypass(wg_lookup *lookup);

// Whether a host that wants the result in its own memory does best to copy each run there itself,
// even from a table in linear memory.
bool wg_prefers_bypass(const wg_plan *plan);
