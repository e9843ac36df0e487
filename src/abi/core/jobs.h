// A job on the heap, for the exports that begin one.
#pragma once

#include "abi/abi.h"
#include "fetch/slices.h"

// Each kind of job is one allocation that starts with this. Its address is its handle.
typedef struct wg_held_job {
  wg_job *job;
  void *subject;  // the file, search or tensor that `job_finish` gives
  // Or else: completes a job that is done, and gives what `job_finish` does.
  void *(*finish)(struct wg_held_job *held, wg_resident *out);
  void (*clean_up)(struct wg_held_job *held);  // optional: frees what the job itself does not own
  wg_status status;                            // of `job_next`, which `job_finish` reports
  bool repeats;                                // it starts again once it has finished
  bool finished;
  void *inputs[4], *result;  // it releases these handles
} wg_held_job;

wg_status wg_check_job(const wg_held_job *job);

// Gives memory for a kind of job, whose `wg_held_job` the caller must fill; or NULL.
void *wg_new_job(size_t bytes);

// Gives a job that has begun, or releases one that has not.
wg_held_job *wg_job_if(wg_status status, wg_held_job *held);

// Checks a descriptor's handle, and finds where the bytes of its tensor are: in its file, or else
// in arrays of the host's. A job that reads them retains the descriptor.
wg_status wg_locate(const wg_resident *descriptor, wg_outside_table *table);
