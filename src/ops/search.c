// `nearest`: checking a search. execute/score.c runs it.
#include "ops/search.h"

#include "ops/distinct.h"
#include "ops/indices.h"
#include "ops/row_layout.h"
#include "ops/subnormals.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

static wg_status check_dtype(const wg_tensor *tensor, const char *name, wg_metric metric) {
  if (metric != WG_METRIC_HAMMING) return wg_check_decodable(tensor, "scored");
  const bool is_bytes = tensor->dtype == WG_UINT8 || tensor->dtype == WG_INT8;
  WG_REQUIRE(is_bytes && tensor->quant.form == WG_QUANT_NONE, WG_UNSUPPORTED_TYPE,
             "the %s is %s%s, but hamming takes packed bits, as uint8 or int8", name,
             tensor->quant.form ? "quantised " : "", wg_dtype_name(tensor->dtype));
  return WG_OK;
}

wg_status wg_search_plan(wg_search *search, const wg_tensor *table, const wg_tensor *query,
                         wg_metric metric, int64_t k) {
  WG_TRY(wg_tensor_check(table));
  WG_TRY(wg_tensor_check_fits(query));
  const bool named = metric != WG_METRIC_UNNAMED;
  if (!named) metric = WG_METRIC_COSINE;
  WG_REQUIRE((unsigned)metric <= WG_METRIC_HAMMING, WG_INVALID_ARGUMENT, "%d is not a metric",
             (int)metric);
  WG_TRY(check_dtype(table, "table", metric));
  WG_TRY(check_dtype(query, "query", metric));
  const wg_shape *shape = &table->shape;
  const int rank = query->shape.rank;
  WG_REQUIRE(shape->rank == 2, WG_INVALID_ARGUMENT, "a table to search has rank 2, not shape %s",
             wg_shape_text(shape));
  WG_REQUIRE((rank == 1 || rank == 2) && wg_line_elements(query) == shape->dims[1],
             WG_INVALID_ARGUMENT, "the query is %s, but must be one or more rows of width %lld",
             wg_shape_text(&query->shape), (long long)shape->dims[1]);
  WG_REQUIRE(named || query->dtype != WG_UINT8 || query->quant.form != WG_QUANT_NONE,
             WG_INVALID_ARGUMENT,
             "a uint8 query without scales may be packed bits, so name the metric: hamming for "
             "bits, or cosine, dot or l2 for numbers");
  WG_REQUIRE(k >= 0, WG_INVALID_ARGUMENT, "k is %lld, and cannot be negative", (long long)k);
  WG_REQUIRE(shape->dims[0] - 1 <= INT32_MAX, WG_INVALID_ARGUMENT,
             "a table of %lld rows has ids past int32", (long long)shape->dims[0]);
  if (k > shape->dims[0]) k = shape->dims[0];
  const int64_t queries = rank == 2 ? query->shape.dims[0] : 1;
  const double bytes =
      wg_search_workspace(query->dtype, (double)queries, (double)shape->dims[1], (double)k);
  WG_REQUIRE(bytes <= WG_MAX_BYTES, WG_OUT_OF_MEMORY,
             "the best %lld rows for a query %s take more than 2 GiB", (long long)k,
             wg_shape_text(&query->shape));
  *search = (wg_search){.workspace_bytes = (size_t)bytes,
                        .metric = metric,
                        .k = (size_t)k,
                        .width = (size_t)shape->dims[1],
                        .query_count = (size_t)queries,
                        .one_vector = rank == 1};
  return WG_OK;
}

wg_status wg_check_search_ids(const wg_tensor *ids, size_t *bytes) {
  WG_TRY(wg_check_index_tensor(ids, "ids"));
  WG_REQUIRE(ids->shape.rank == 1, WG_INVALID_ARGUMENT, "ids must be 1-D, not %s",
             wg_shape_text(&ids->shape));
  const wg_tensor sorted = {.dtype = WG_INT64, .shape = {2, {2, ids->shape.dims[0]}}};
  *bytes = (size_t)wg_tensor_bytes(&sorted);
  return wg_tensor_check_fits(&sorted);
}

wg_status wg_distinct_ids(const wg_tensor *ids, int64_t row_count, int64_t *rows, size_t *count) {
  WG_TRY(wg_check_indices(ids, &(wg_component){.limit = row_count}, 1, (wg_index_policy){0}));
  const size_t given = (size_t)ids->shape.dims[0];
  for (size_t i = 0; i < given; i++) rows[i] = wg_index_at(ids->dtype, ids->data, i);
  *count = wg_sort_distinct(rows, given, row_count);
  return WG_OK;
}

static wg_shape shape_for(const wg_search *search, size_t rows) {
  const int64_t best = (int64_t)(rows < search->k ? rows : search->k);
  return search->one_vector ? (wg_shape){1, {best}}
                            : (wg_shape){2, {(int64_t)search->query_count, best}};
}

wg_shape wg_search_shape(const wg_search *search) {
  return shape_for(search, search->scored);
}

// ---- All at once --------------------------------------------------------------------------------

// The workspace holds the sorted ids, and then the search's own workspace.
static wg_status plan_request(const wg_nearest_request *request, wg_search *search,
                              size_t *id_bytes) {
  *id_bytes = 0;
  if (request->ids) WG_TRY(wg_check_search_ids(request->ids, id_bytes));
  WG_TRY(wg_tensor_check_fits(request->table));
  return wg_search_plan(search, request->table, request->query, request->metric, request->k);
}

wg_status wg_nearest_workspace(const wg_nearest_request *request, size_t *bytes) {
  wg_search search;
  WG_TRY(plan_request(request, &search, bytes));
  *bytes += search.workspace_bytes;
  return WG_OK;
}

wg_status wg_nearest(const wg_nearest_request *request, void *workspace, wg_tensor *ids,
                     wg_tensor *scores) {
  WG_KEEP_SUBNORMALS;
  const wg_tensor *table = request->table;
  wg_search search;
  size_t id_bytes;
  WG_TRY(plan_request(request, &search, &id_bytes));
  WG_TRY(wg_check_memory(table, "the table"));
  WG_TRY(wg_check_memory(request->query, "the query"));
  wg_candidates candidates = {.count = (size_t)table->shape.dims[0]};
  if (request->ids) {
    WG_TRY(wg_check_memory(request->ids, "ids"));
    WG_TRY(wg_distinct_ids(request->ids, table->shape.dims[0], workspace, &candidates.count));
    candidates.rows = workspace;
  }
  const wg_shape shape = shape_for(&search, candidates.count);
  WG_REQUIRE(ids->dtype == WG_INT32 && scores->dtype == WG_FLOAT32, WG_INVALID_ARGUMENT,
             "the results are int32 and float32, not %s and %s", wg_dtype_name(ids->dtype),
             wg_dtype_name(scores->dtype));
  const size_t capacity = ids->capacity < scores->capacity ? ids->capacity : scores->capacity;
  WG_TRY(wg_check_memory(&(wg_tensor){.dtype = WG_INT32,
                                      .shape = shape,
                                      .data = scores->data ? ids->data : NULL,
                                      .capacity = capacity},
                         "a result"));
  ids->shape = scores->shape = shape;
  wg_search_start(&search, request->query, (char *)workspace + id_bytes);
  wg_search_add(&search, table, candidates);
  wg_search_finish(&search, ids->data, scores->data);
  return WG_OK;
}
