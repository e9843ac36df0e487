// Searching tables in linear memory.
#include "abi/search.h"

#include "tensor/error.h"
#include "tensor/shape.h"

WG_EXPORT(void, search_release)(wg_held_search *held) {
  if (!held) return;
  wg_resident_release(held->rows);
  wg_resident_release(held->ids);
  wg_resident_release(held->scores);
  wg_free(held);
}

static wg_status limit_rows(wg_held_search *held, const wg_tensor *ids) {
  size_t room, count;
  WG_TRY(wg_check_search_ids(ids, &room));
  held->rows =
      wg_resident_new(&(wg_tensor){.dtype = WG_INT64, .shape = {1, {room / sizeof(int64_t)}}}, 0);
  if (!held->rows) return WG_OUT_OF_MEMORY;
  WG_TRY(wg_distinct_ids(ids, held->table_shape.dims[0], held->rows->tensor.data, &count));
  held->rows->tensor.shape.dims[0] = count;
  return WG_OK;
}

// `table` need have no data.
WG_EXPORT(wg_held_search *, search_new)(const wg_tensor *table, const wg_tensor *query,
                                        const wg_tensor *ids, wg_metric metric, int64_t k) {
  wg_search search;
  wg_status status = wg_search_plan(&search, table, query, metric, k);
  if (status != WG_OK) return wg_no_handle(status);
  wg_held_search *held = wg_allocate(sizeof *held + search.workspace_bytes);
  if (!held) return NULL;
  *held = (wg_held_search){.search = search, .table_shape = table->shape};
  wg_search_start(&held->search, query, held + 1);
  if (ids) status = limit_rows(held, ids);
  if (status == WG_OK) return held;
  wg_abi_search_release(held);
  return wg_no_handle(status);
}

wg_status wg_held_search_finish(wg_held_search *held) {
  const wg_shape shape = wg_search_shape(&held->search);
  held->ids = wg_resident_new(&(wg_tensor){.dtype = WG_INT32, .shape = shape}, 0);
  held->scores = wg_resident_new(&(wg_tensor){.dtype = WG_FLOAT32, .shape = shape}, 0);
  if (!held->ids || !held->scores) return WG_OUT_OF_MEMORY;
  wg_search_finish(&held->search, held->ids->tensor.data, held->scores->tensor.data);
  return WG_OK;
}

// `table` is the whole table, or just the rows that the search is limited to.
WG_EXPORT(wg_status, search_run)(wg_held_search *held, const wg_tensor *table) {
  wg_shape scored = held->table_shape;
  wg_candidates candidates = {0};
  const bool whole = wg_shape_equal(&table->shape, &scored);
  if (held->rows) {
    scored.dims[0] = held->rows->tensor.shape.dims[0];
    *(whole ? &candidates.rows : &candidates.ids) = held->rows->tensor.data;
  }
  WG_REQUIRE((whole || wg_shape_equal(&table->shape, &scored)) && !held->ids, WG_INVALID_ARGUMENT,
             "a search runs once, on its own table");
  WG_TRY(wg_check_search_table(table, held->search.metric));
  candidates.count = (size_t)scored.dims[0];
  wg_search_add(&held->search, table, candidates);
  return wg_held_search_finish(held);
}

WG_EXPORT(wg_resident *, search_rows)(const wg_held_search *held) {
  return held->rows;
}

WG_EXPORT(wg_resident *, search_ids)(const wg_held_search *held) {
  return held->ids;
}

WG_EXPORT(wg_resident *, search_scores)(const wg_held_search *held) {
  return held->scores;
}
