// The jobs that open a file and load a tensor, and merging any job's pieces into reads.
#include "abi/core/jobs.h"

#include "abi/io.h"
#include "fetch/load.h"
#include "fetch/open.h"
#include "fetch/reads.h"
#include "tensor/error.h"

WG_EXPORT(wg_status, job_defer)(wg_held_job *held, size_t first, size_t count) {
  WG_TRY(wg_check_job(held));
  return wg_job_mark(held->job, first, count, WG_PIECE_DEFERRED);
}

WG_EXPORT(const wg_reads *, job_reads)(wg_held_job *held, int64_t max_bytes, int64_t max_reads) {
  WG_TRY_HANDLE(wg_check_job(held));
  WG_TRY_HANDLE(wg_check_not_negative(max_bytes, "max_bytes"));
  WG_TRY_HANDLE(wg_check_not_negative(max_reads, "max_reads"));
  const wg_reads *reads = NULL;
  WG_TRY_HANDLE(wg_job_reads(held->job, max_bytes, max_reads, &reads));
  return reads;
}

typedef struct {
  wg_held_job held;
  wg_open open;
} open_job;

static void *finish_file(wg_held_job *held, wg_resident *out) {
  (void)out;
  return wg_add_kind(held->subject, WG_HANDLE_OPEN_FILE);
}

WG_EXPORT(wg_held_job *, job_open)(wg_directory *file) {
  WG_TRY_HANDLE(WG_CHECK(FILE, file));
  if (file->has_job) return wg_no_handle(WG_FAIL(WG_INVALID_ARGUMENT, "a file is opened once"));
  open_job *job = wg_new_job(sizeof *job);
  if (!job) return NULL;
  file->has_job = true;
  wg_open_begin(&job->open, file);
  job->held = (wg_held_job){&job->open.job, file, finish_file, .inputs = {wg_retain_handle(file)}};
  return &job->held;
}

typedef struct {
  wg_held_job held;
  wg_load load;
} load_job;

WG_EXPORT(wg_held_job *, job_load)(wg_resident *descriptor) {
  wg_outside_table outside;
  WG_TRY_HANDLE(wg_locate(descriptor, &outside));
  wg_resident *loaded = wg_resident_new(&outside.stored.tensor, wg_stored_extras(&outside.stored));
  load_job *job = loaded ? wg_new_job(sizeof *job) : NULL;
  if (!job) {
    wg_release_handle(loaded);
    return NULL;
  }
  wg_load_begin(&job->load, &outside, &loaded->tensor);
  job->held = (wg_held_job){&job->load.job, loaded, .inputs = {wg_retain_handle(descriptor)},
                            .result = wg_keep_handle(loaded)};
  return &job->held;
}
