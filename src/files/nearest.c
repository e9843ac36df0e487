// The exact search of a table, whether it is loaded or not.
#include "files/file.h"
#include "files/hits.h"
#include "ops/subnormals.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

static wg_status take_hits(wg_search *search, wg_hits *hits) {
  const wg_shape shape = wg_search_shape(search);
  WG_TRY(wg_hits_allocate(hits, search->query_count, (size_t)shape.dims[shape.rank - 1]));
  wg_search_finish(search, hits->ids, hits->scores);
  return WG_OK;
}

static wg_status choose_rows(const wg_table *table, const wg_tensor *ids, wg_arena *arena,
                             wg_candidates *chosen) {
  size_t bytes;
  int64_t *rows;
  WG_TRY(wg_check_search_ids(ids, &bytes));
  WG_TRY(wg_check_memory(ids, "ids"));
  WG_TAKE(arena, rows, (int64_t)(bytes / sizeof *rows));
  chosen->rows = rows;
  return wg_label_bounds(wg_distinct_ids(ids, table->tensor.shape.dims[0], rows, &chosen->count),
                         &table->entry.stored);
}

static wg_status score_rows(const wg_table *table, const wg_tensor *query, const wg_tensor *ids,
                            wg_search *search, wg_arena *arena) {
  wg_candidates chosen = {.count = (size_t)table->tensor.shape.dims[0]};
  uint8_t *workspace;
  WG_TRY(wg_check_memory(query, "the query"));
  if (ids) WG_TRY(choose_rows(table, ids, arena, &chosen));
  WG_TAKE(arena, workspace, (int64_t)search->workspace_bytes);
  wg_search_start(search, query, workspace);
  if (table->tensor.data) return wg_score_slab(search, &table->tensor, chosen);
  return wg_table_scan(table, (wg_scan_request){chosen.rows, (int64_t)chosen.count,
                                                .visit = wg_score_slab, .context = search});
}

wg_status wg_table_nearest(const wg_table *table, const wg_tensor *query, const wg_tensor *ids,
                           wg_metric metric, int64_t k, wg_hits *hits) {
  WG_KEEP_SUBNORMALS;
  *hits = (wg_hits){0};
  WG_REQUIRE(query, WG_INVALID_ARGUMENT, "the query is NULL");
  wg_search search;
  WG_TRY(wg_search_plan(&search, &table->tensor, query, metric, k));
  wg_arena arena = {.available = INT64_MAX};
  wg_status status = score_rows(table, query, ids, &search, &arena);
  if (status == WG_OK) status = take_hits(&search, hits);
  wg_arena_free(&arena);
  return status;
}
