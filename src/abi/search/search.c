// Searching a table that is in linear memory, or that a job brings a slab at a time.
#include "abi/core/jobs.h"
#include "abi/io.h"
#include "fetch/scan.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

typedef struct {
  wg_search search;
  wg_tensor table;            // a descriptor
  int64_t *rows;              // the distinct rows that it is limited to, in order; or NULL
  size_t count;               // of the rows to score
  wg_resident *ids, *scores;  // the result
  bool used, found;
} wg_held_search;

static void free_search(void *handle) {
  wg_held_search *held = handle;
  wg_free(held->rows);
  wg_release_handle(held->ids);
  wg_release_handle(held->scores);
}

WG_EXPORT(void, search_release)(wg_held_search *search) {
  WG_HOST_RELEASE(SEARCH, search);
}

// `table` need have no data.
WG_EXPORT(wg_held_search *, search_new)(const wg_resident *table, const wg_tensor *query,
                                        const wg_tensor *ids, wg_metric metric, int64_t k) {
  WG_TRY_HANDLE(WG_CHECK(TENSOR, table));
  WG_TRY_HANDLE(WG_CHECK(TENSOR, query));
  WG_TRY_HANDLE(WG_CHECK_OPTIONAL(TENSOR, ids));
  wg_search search;
  size_t id_bytes = 0;
  WG_TRY_HANDLE(wg_resident_check_decodable(table));
  WG_TRY_HANDLE(wg_search_plan(&search, &table->tensor, query, metric, k));
  WG_TRY_HANDLE(wg_check_memory(query, "the query"));
  if (ids) WG_TRY_HANDLE(wg_check_search_ids(ids, &id_bytes));
  if (ids) WG_TRY_HANDLE(wg_check_memory(ids, "the ids"));
  wg_held_search *held =
      wg_new_handle(WG_HANDLE_SEARCH, sizeof *held + search.workspace_bytes, free_search);
  if (!held) return NULL;
  const int64_t rows = table->tensor.shape.dims[0];
  *held = (wg_held_search){search, wg_descriptor_of(&table->tensor), .count = (size_t)rows};
  wg_search_start(&held->search, query, held + 1);
  if (!ids) return held;
  held->rows = wg_allocate(id_bytes);
  const wg_status status =
      held->rows ? wg_distinct_ids(ids, rows, held->rows, &held->count) : WG_OUT_OF_MEMORY;
  if (status != WG_OK) wg_release_handle(held);
  return wg_handle_if(table->entry ? wg_label_bounds(status, &table->entry->stored) : status, held);
}

static wg_status make_result(wg_held_search *held) {
  const wg_shape shape = wg_search_shape(&held->search);
  held->ids = wg_keep_handle(wg_resident_new(&(wg_tensor){.dtype = WG_INT32, .shape = shape}, 0));
  held->scores =
      wg_keep_handle(wg_resident_new(&(wg_tensor){.dtype = WG_FLOAT32, .shape = shape}, 0));
  if (!held->ids || !held->scores) return WG_OUT_OF_MEMORY;
  wg_search_finish(&held->search, held->ids->tensor.data, held->scores->tensor.data);
  held->found = true;
  return WG_OK;
}

static wg_status check_unused(const wg_held_search *held, const wg_tensor *table) {
  WG_REQUIRE(!held->used && wg_tensor_alike(table, &held->table), WG_INVALID_ARGUMENT,
             "a search runs once, on its own table");
  return WG_OK;
}

WG_EXPORT(wg_status, search_run)(wg_held_search *search, const wg_tensor *table) {
  WG_TRY(WG_CHECK(SEARCH, search));
  WG_TRY(WG_CHECK(TENSOR, table));
  WG_TRY(wg_check_memory(table, "the table"));
  WG_TRY(check_unused(search, table));
  search->used = true;
  wg_search_add(&search->search, table, (wg_candidates){search->rows, .count = search->count});
  return make_result(search);
}

typedef struct {
  wg_held_job held;
  wg_scan scan;
} search_job;

static void *finish_search(wg_held_job *held, wg_resident *out) {
  (void)out;
  return wg_handle_if(make_result(held->subject), held->subject);
}

WG_EXPORT(wg_held_job *, job_search)(wg_held_search *search, wg_resident *table,
                                     int64_t slab_bytes) {
  WG_TRY_HANDLE(WG_CHECK(SEARCH, search));
  WG_TRY_HANDLE(wg_check_not_negative(slab_bytes, "slab_bytes"));
  wg_outside_table outside;
  WG_TRY_HANDLE(wg_locate(table, &outside));
  WG_TRY_HANDLE(check_unused(search, &table->tensor));
  search_job *job = wg_new_job(sizeof *job);
  if (!job) return NULL;
  search->used = true;
  wg_scan_begin(&job->scan, &outside,
                (wg_scan_request){search->rows, (int64_t)search->count, slab_bytes,
                                  .visit = wg_score_slab, .context = &search->search});
  job->held = (wg_held_job){&job->scan.job, search, .finish = finish_search,
                            .inputs = {wg_retain_handle(search), wg_retain_handle(table)}};
  return &job->held;
}

WG_EXPORT(wg_status, search_progress)(const wg_held_search *search) {
  WG_TRY(WG_CHECK(SEARCH, search));
  const int64_t width = search->table.shape.dims[1];
  wg_io_buffer[0] = wg_stored_bytes(&search->table, (int64_t)search->search.scored * width);
  wg_io_buffer[1] = wg_stored_bytes(&search->table, (int64_t)search->count * width);
  return WG_OK;
}

static wg_status check_found(const wg_held_search *search) {
  WG_TRY(WG_CHECK(SEARCH, search));
  WG_REQUIRE(search->found, WG_INVALID_ARGUMENT, "the search has no result yet");
  return WG_OK;
}

WG_EXPORT(wg_resident *, search_ids)(const wg_held_search *search) {
  WG_TRY_HANDLE(check_found(search));
  return search->ids;
}

WG_EXPORT(wg_resident *, search_scores)(const wg_held_search *search) {
  WG_TRY_HANDLE(check_found(search));
  return search->scores;
}
