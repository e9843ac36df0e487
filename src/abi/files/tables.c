// The short way to use one table of a file. A host writes a request, runs one job, and reads one
// list, and so makes no tensor and no plan.
#include <string.h>

#include "abi/files/files.h"
#include "fetch/lookup.h"
#include "fetch/open.h"
#include "fetch/scan.h"
#include "ops/lowering.h"
#include "ops/row_layout.h"
#include "tensor/tensor.h"

// ---- Requests and answers -----------------------------------------------------------------------

static wg_resident *pending_request;

WG_EXPORT(void *, request_buffer)(size_t bytes) {
  wg_release_handle(pending_request);
  const wg_tensor like = {WG_UINT8, .shape = {1, {(int64_t)bytes}}};
  pending_request = wg_keep_handle(wg_resident_new(&like, 0));
  return pending_request ? pending_request->tensor.data : NULL;
}

// Describes the request as a list of one dtype.
static wg_status read_request(wg_dtype dtype, wg_tensor *list) {
  WG_REQUIRE(pending_request, WG_INVALID_ARGUMENT,
             "there is no request: call request_buffer first");
  *list = pending_request->tensor;
  const size_t each = wg_dtypes[dtype].block_bytes;
  WG_REQUIRE(list->capacity % each == 0, WG_INVALID_ARGUMENT,
             "the request has %zu bytes, which is not a whole number of %s", list->capacity,
             wg_dtype_name(dtype));
  list->dtype = dtype;
  list->shape.dims[0] = (int64_t)(list->capacity / each);
  return WG_OK;
}

// Every job here uses the request up, whether or not it has begun.
static wg_held_job *end_request(wg_held_job *job) {
  wg_release_handle(pending_request);
  pending_request = NULL;
  return job;
}

// Makes the list that `job_finish` gives: an int64 count, and memory for the records after it.
static int64_t *new_answer(wg_job *job, int64_t count, size_t record_bytes) {
  int64_t *list =
      wg_arena_take(&job->arena, (int64_t)sizeof *list + count * (int64_t)record_bytes, 1);
  if (!list) return wg_no_handle(WG_OUT_OF_MEMORY);
  *list = count;
  return list;
}

// ---- Any of these jobs --------------------------------------------------------------------------

// It retains the request, and the file, which is its subject. The caller sets `job` and `finish`.
static void *new_table_job(size_t bytes, wg_directory *file) {
  wg_held_job *held = wg_new_job(bytes);
  if (!held) return NULL;
  *held = (wg_held_job){.subject = file,
                        .inputs = {wg_retain_handle(file), wg_retain_handle(pending_request)}};
  return wg_add_kind(held, WG_HANDLE_TABLE_JOB);
}

WG_EXPORT(const char *, job_table_part)(const wg_held_job *job, size_t part) {
  WG_TRY_HANDLE(WG_CHECK(TABLE_JOB, job));
  return wg_path_of_part(job->subject, part);
}

static wg_status locate_table(const wg_resident *table, wg_outside_table *outside) {
  WG_TRY(WG_CHECK(TENSOR, table));
  WG_REQUIRE(table->file, WG_INVALID_ARGUMENT, "the table is not a file's");
  WG_TRY(wg_locate(table, outside));
  WG_TRY(wg_resident_check_decodable(table));
  WG_REQUIRE(table->tensor.shape.rank == 2, WG_INVALID_ARGUMENT, "a table has rank 2, not shape %s",
             wg_shape_text(&table->tensor.shape));
  return wg_check_decodable(&table->tensor, "read as float32");
}

// ---- Opening ------------------------------------------------------------------------------------

typedef struct {
  wg_held_job held;
  wg_open open;
  wg_text name;  // in the request
} open_table_job;

// The descriptor is the host's to release.
static void *finish_table(wg_held_job *held, wg_resident *out) {
  (void)out;
  int64_t *list = new_answer(held->job, 3, sizeof(int64_t));
  wg_resident *table =
      list ? wg_find_descriptor(held->subject, ((open_table_job *)held)->name) : NULL;
  if (!table) return NULL;
  wg_outside_table outside;
  const wg_status status = locate_table(table, &outside);
  const int64_t *shape = table->tensor.shape.dims;
  const int64_t facts[] = {(int64_t)(uintptr_t)table, shape[0], shape[1]};
  memcpy(list + 1, facts, sizeof facts);
  if (status != WG_OK) wg_release_handle(table);
  return wg_handle_if(status, list);
}

static wg_held_job *begin_table(int64_t size, size_t name_bytes) {
  wg_tensor names;
  WG_TRY_HANDLE(read_request(WG_UINT8, &names));
  if (name_bytes > names.capacity)
    return wg_no_handle(WG_FAIL(WG_INVALID_ARGUMENT,
                                "a name of %zu bytes is not inside a request of %zu", name_bytes,
                                names.capacity));
  char *text = names.data;
  const wg_text file_name = {text + name_bytes, .length = names.capacity - name_bytes};
  wg_directory *file = wg_keep_handle(wg_new_file(size, file_name.length ? &file_name : NULL));
  open_table_job *job = file ? new_table_job(sizeof *job, file) : NULL;
  wg_release_handle(file);
  if (!job) return NULL;
  job->name = (wg_text){name_bytes ? text : NULL, .length = name_bytes};
  job->held.job = &job->open.job;
  job->held.finish = finish_table;
  wg_open_begin(&job->open, job->held.subject);
  return &job->held;
}

WG_EXPORT(wg_held_job *, job_table_open)(int64_t size, size_t name_bytes) {
  return end_request(begin_table(size, name_bytes));
}

// ---- Lookups and bags ---------------------------------------------------------------------------

// The plan's workspace follows it.
typedef struct {
  wg_held_job held;
  wg_lookup lookup;
  wg_tensor ids, offsets;  // in the request
} rows_job;

static void *finish_rows(wg_held_job *held, wg_resident *out) {
  (void)out;
  rows_job *job = (rows_job *)held;
  const wg_plan *plan = &job->lookup.plan;
  int64_t *list = new_answer(held->job, wg_tensor_elements(&plan->result), sizeof(float));
  if (!list) return NULL;
  wg_tensor rows = {WG_FLOAT32, .data = list + 1, .capacity = (size_t)plan->result_bytes};
  return wg_handle_if(wg_run(plan, &job->lookup.operands, &rows, job + 1), list);
}

static wg_held_job *begin_rows(const wg_resident *table, const wg_outside_table *outside,
                               const wg_plan *plan, const wg_operands *in) {
  rows_job *job = new_table_job(sizeof *job + plan->workspace_bytes, table->file);
  if (!job) return NULL;
  job->held.job = &job->lookup.job;
  job->held.finish = finish_rows;
  job->ids = *in->indices;
  if (in->offsets) job->offsets = *in->offsets;
  const wg_operands kept = {.indices = &job->ids, .offsets = in->offsets ? &job->offsets : NULL};
  return wg_job_if(wg_lookup_begin(&job->lookup, outside, plan, &kept), &job->held);
}

static wg_held_job *begin_lookup(const wg_resident *table) {
  wg_tensor ids;
  wg_plan plan;
  wg_outside_table outside;
  WG_TRY_HANDLE(locate_table(table, &outside));
  WG_TRY_HANDLE(read_request(WG_INT64, &ids));
  const wg_operands in = {.params = &table->tensor, .indices = &ids};
  WG_TRY_HANDLE(wg_plan_float32_lookup(&plan, &in));
  return begin_rows(table, &outside, &plan, &in);
}

WG_EXPORT(wg_held_job *, job_table_lookup)(const wg_resident *table) {
  return end_request(begin_lookup(table));
}

static wg_held_job *begin_bags(const wg_resident *table, size_t bags, wg_bag_mode mode) {
  wg_tensor offsets;
  wg_plan plan;
  wg_outside_table outside;
  WG_TRY_HANDLE(locate_table(table, &outside));
  WG_TRY_HANDLE(read_request(WG_INT64, &offsets));
  const size_t count = (size_t)offsets.shape.dims[0];
  if (bags > count)
    return wg_no_handle(WG_FAIL(
        WG_INVALID_ARGUMENT, "%zu offsets are not inside a request of %zu numbers", bags, count));
  offsets.shape.dims[0] = (int64_t)bags;
  const wg_tensor ids = {WG_INT64,
                         {1, {(int64_t)(count - bags)}},
                         .data = (int64_t *)offsets.data + bags,
                         .capacity = (count - bags) * sizeof(int64_t)};
  const wg_operands in = {&table->tensor, &ids, .offsets = &offsets};
  WG_TRY_HANDLE(wg_plan_embedding_bag(&plan, &in, &(wg_bag_options){.mode = mode}));
  return begin_rows(table, &outside, &plan, &in);
}

WG_EXPORT(wg_held_job *, job_table_pool)(const wg_resident *table, size_t bags, wg_bag_mode mode) {
  return end_request(begin_bags(table, bags, mode));
}

// ---- Searching ----------------------------------------------------------------------------------

// The search's workspace follows it.
typedef struct {
  wg_held_job held;
  wg_scan scan;
  wg_search search;
} nearest_job;

typedef struct {
  int32_t id;
  float score;
} table_hit;

static wg_status list_hits(nearest_job *job, table_hit *hits, int64_t count) {
  int32_t *ids;
  float *scores;
  WG_TAKE(&job->scan.job.scratch, ids, count);
  WG_TAKE(&job->scan.job.scratch, scores, count);
  wg_search_finish(&job->search, ids, scores);
  for (int64_t i = 0; i < count; i++) hits[i] = (table_hit){ids[i], scores[i]};
  return WG_OK;
}

static void *finish_nearest(wg_held_job *held, wg_resident *out) {
  (void)out;
  nearest_job *job = (nearest_job *)held;
  const int64_t count = wg_search_shape(&job->search).dims[0];
  int64_t *list = new_answer(held->job, count, sizeof(table_hit));
  return list ? wg_handle_if(list_hits(job, (table_hit *)(list + 1), count), list) : NULL;
}

static wg_held_job *begin_nearest(const wg_resident *table, wg_metric metric, int64_t k) {
  wg_tensor query;
  wg_search search;
  wg_outside_table outside;
  WG_TRY_HANDLE(locate_table(table, &outside));
  WG_TRY_HANDLE(read_request(metric == WG_METRIC_HAMMING ? WG_UINT8 : WG_FLOAT32, &query));
  if (query.shape.dims[0] != table->tensor.shape.dims[1])
    return wg_no_handle(WG_FAIL(
        WG_INVALID_ARGUMENT, "the request has %lld values, but must be one query of width %lld",
        (long long)query.shape.dims[0], (long long)table->tensor.shape.dims[1]));
  WG_TRY_HANDLE(wg_search_plan(&search, &table->tensor, &query, metric, k));
  nearest_job *job = new_table_job(sizeof *job + search.workspace_bytes, table->file);
  if (!job) return NULL;
  job->held.job = &job->scan.job;
  job->held.finish = finish_nearest;
  job->search = search;
  wg_search_start(&job->search, &query, job + 1);
  wg_scan_begin(&job->scan, &outside,
                (wg_scan_request){
                    .slab_bytes = WG_SLAB_BYTES, .visit = wg_score_slab, .context = &job->search});
  return &job->held;
}

WG_EXPORT(wg_held_job *, job_table_search)(const wg_resident *table, wg_metric metric, int64_t k) {
  return end_request(begin_nearest(table, metric, k));
}
