// Building, opening and searching an index. Each is a job.
#include <string.h>

#include "abi/core/jobs.h"
#include "abi/io.h"
#include "index/build.h"
#include "index/open.h"
#include "index/search.h"
#include "tensor/error.h"

// ---- Building -----------------------------------------------------------------------------------

typedef struct {
  wg_held_job held;
  wg_ivf_build build;
} build_job;

static void free_build(wg_held_job *held) {
  wg_ivf_build_free(&((build_job *)held)->build);
}

WG_EXPORT(wg_held_job *, job_build_index)(const wg_resident *table, wg_metric metric,
                                          wg_resident *text, wg_resident *ends,
                                          const wg_tensor *metadata) {
  wg_outside_table outside;
  WG_TRY_HANDLE(wg_locate(table, &outside));
  build_job *job = wg_new_handle(sizeof *job);
  if (!job) return NULL;
  job->held = (wg_held_job){&job->build.scan.job, job, .clean_up = free_build,
                            .inputs = {wg_resident_retain(text), wg_resident_retain(ends)}};
  const wg_ivf_options options = {metric,
                                  {(wg_tensor *)text, (wg_tensor *)ends},
                                  metadata ? wg_text_of(metadata) : (wg_text){0}};
  return wg_job_if(wg_ivf_build_begin(&job->build, &outside, &options), &job->held);
}

WG_GETTER(const wg_pieces *, build_writes, (const build_job *job), job->build.writer.writes)
WG_GETTER(int64_t, build_file_bytes, (const build_job *job), job->build.header.file_bytes)
WG_GETTER(double, build_progress, (const build_job *job), wg_ivf_build_progress(&job->build))

// ---- Opening ------------------------------------------------------------------------------------

// Once it has finished, this job is the index.
typedef struct {
  wg_held_job held;
  wg_ivf_open open;
  bool is_open;
} index_job;

static void *finish_open(wg_held_job *held, wg_resident *out) {
  (void)out;
  ((index_job *)held)->is_open = true;
  return held;
}

WG_EXPORT(wg_held_job *, job_open_index)(const wg_directory *file) {
  index_job *job = wg_new_handle(sizeof *job);
  if (!job) return NULL;
  *job = (index_job){.held = {&job->open.job, .finish = finish_open}};
  return wg_job_if(wg_ivf_open_begin(&job->open, file), &job->held);
}

WG_EXPORT(void, index_describe)(const index_job *job) {
  const wg_ivf *index = &job->open.index;
  const int64_t facts[] = {index->row_count, (int64_t)index->width, index->metric,
                           index->has_records};
  memcpy(wg_io_buffer, facts, sizeof facts);
}

// ---- Searching ----------------------------------------------------------------------------------

typedef struct {
  wg_held_job held;
  wg_ivf_search search;
} index_search_job;

// The hits as a host reads them: a count, and the addresses of four arrays.
typedef struct {
  int64_t count, ids, scores, record_ends, records;
} hits;

static void *finish_index_search(wg_held_job *held, wg_resident *out) {
  (void)out;
  const wg_ivf_search *search = &((index_search_job *)held)->search;
  hits *found = wg_arena_take(&held->job->arena, 1, sizeof *found);
  if (!found) return wg_no_handle(WG_OUT_OF_MEMORY);
  *found = (hits){(int64_t)search->count, (int64_t)(uintptr_t)search->ids,
                  (int64_t)(uintptr_t)search->scores, (int64_t)(uintptr_t)search->record_ends,
                  (int64_t)(uintptr_t)search->records};
  return found;
}

WG_EXPORT(wg_held_job *, job_search_index)(const index_job *index, const wg_tensor *query,
                                           const wg_tensor *ids, int64_t k, double effort,
                                           int64_t round_bytes) {
  if (!index->is_open) return wg_no_handle(WG_FAIL(WG_INVALID_ARGUMENT, "the index is not open"));
  index_search_job *job = wg_new_handle(sizeof *job);
  if (!job) return NULL;
  job->held = (wg_held_job){&job->search.job, .finish = finish_index_search};
  const wg_ivf_request request = {query, ids, k, effort, round_bytes};
  return wg_job_if(wg_ivf_search_begin(&job->search, &index->open.index, &request), &job->held);
}

WG_EXPORT(int64_t, index_round_reads)(const index_search_job *job, int64_t reads) {
  return wg_ivf_search_reads(&job->search, wg_max(reads, 0));
}
