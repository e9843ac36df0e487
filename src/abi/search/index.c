// Building, opening and searching an index. Each is a job.
#include <string.h>

#include "abi/core/jobs.h"
#include "abi/io.h"
#include "index/build.h"
#include "index/open.h"
#include "index/search.h"
#include "tensor/error.h"
#include "tensor/shape.h"

// ---- Building -----------------------------------------------------------------------------------

typedef struct {
  wg_held_job held;
  wg_ivf_build build;
} build_job;

static void free_build(wg_held_job *held) {
  wg_ivf_build_free(&((build_job *)held)->build);
}

WG_EXPORT(wg_held_job *, job_build_index)(wg_resident *table, wg_metric metric, wg_resident *text,
                                          wg_resident *ends, const wg_tensor *metadata) {
  wg_outside_table outside;
  WG_TRY_HANDLE(wg_locate(table, &outside));
  WG_TRY_HANDLE(WG_CHECK_OPTIONAL(TENSOR, text));
  WG_TRY_HANDLE(WG_CHECK_OPTIONAL(TENSOR, ends));
  if (ends && !text)
    return wg_no_handle(WG_FAIL(WG_INVALID_ARGUMENT, "there are ends, but no text"));
  wg_ivf_options options = {metric, .records = {(wg_tensor *)text, (wg_tensor *)ends}};
  if (metadata) WG_TRY_HANDLE(wg_read_text(metadata, "metadata", &options.metadata));
  build_job *job = wg_new_job(sizeof *job);
  if (!job) return NULL;
  wg_add_kind(job, WG_HANDLE_BUILD);
  job->held = (wg_held_job){
      &job->build.scan.job, job, .clean_up = free_build,
      .inputs = {wg_retain_handle(table), wg_retain_handle(text), wg_retain_handle(ends)}};
  return wg_job_if(wg_ivf_build_begin(&job->build, &outside, &options), &job->held);
}

#define BUILD_GETTER(type, name, value) WG_HANDLE_GETTER(type, name, BUILD, build_job, job, value)

BUILD_GETTER(const wg_pieces *, build_writes, job->build.writer.writes)
BUILD_GETTER(int64_t, build_file_bytes, job->build.header.file_bytes)
BUILD_GETTER(double, build_progress, wg_ivf_build_progress(&job->build))

// ---- Opening ------------------------------------------------------------------------------------

// Once it has finished, this job is the index.
typedef struct {
  wg_held_job held;
  wg_ivf_open open;
} index_job;

static void *finish_open(wg_held_job *held, wg_resident *out) {
  (void)out;
  return wg_add_kind(held, WG_HANDLE_INDEX);
}

WG_EXPORT(wg_held_job *, job_open_index)(const wg_directory *file) {
  WG_TRY_HANDLE(WG_CHECK(OPEN_FILE, file));
  index_job *job = wg_new_job(sizeof *job);
  if (!job) return NULL;
  *job = (index_job){.held = {&job->open.job, .finish = finish_open}};
  return wg_job_if(wg_ivf_open_begin(&job->open, file), &job->held);
}

WG_EXPORT(wg_status, index_describe)(const index_job *index) {
  WG_TRY(WG_CHECK(INDEX, index));
  const wg_ivf *ivf = &index->open.index;
  const int64_t facts[] = {ivf->row_count, (int64_t)ivf->width, ivf->metric, ivf->has_records};
  memcpy(wg_io_buffer, facts, sizeof facts);
  return WG_OK;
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

WG_EXPORT(wg_held_job *, job_search_index)(index_job *index, const wg_tensor *query,
                                           const wg_tensor *ids, int64_t k, double effort,
                                           int64_t round_bytes) {
  WG_TRY_HANDLE(WG_CHECK(INDEX, index));
  WG_TRY_HANDLE(WG_CHECK(TENSOR, query));
  WG_TRY_HANDLE(WG_CHECK_OPTIONAL(TENSOR, ids));
  WG_TRY_HANDLE(wg_check_not_negative(round_bytes, "round_bytes"));
  index_search_job *job = wg_new_job(sizeof *job);
  if (!job) return NULL;
  wg_add_kind(job, WG_HANDLE_INDEX_SEARCH);
  job->held = (wg_held_job){&job->search.job, .finish = finish_index_search,
                            .inputs = {wg_retain_handle(index)}};
  const wg_ivf_request request = {query, ids, k, effort, round_bytes};
  return wg_job_if(wg_ivf_search_begin(&job->search, &index->open.index, &request), &job->held);
}

WG_EXPORT(int64_t, index_round_reads)(const index_search_job *job, int64_t reads) {
  if (WG_CHECK(INDEX_SEARCH, job) != WG_OK) return 0;
  return wg_ivf_search_reads(&job->search, wg_max(reads, 0));
}
