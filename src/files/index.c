// Opening and searching an index.
#include <string.h>

#include "files/file.h"
#include "files/hits.h"
#include "index/open.h"
#include "index/search.h"
#include "ops/row_layout.h"
#include "ops/subnormals.h"
#include "tensor/error.h"

struct wg_index {
  const wg_host *host;
  wg_ivf_open open;
};

bool wg_file_is_index(const wg_file *file) {
  return wg_is_ivf(&file->directory);
}

wg_status wg_index_open(const wg_file *file, wg_index **index) {
  WG_KEEP_SUBNORMALS;
  *index = NULL;
  // A build may leave out the dtype of the centroids.
  WG_TRY(wg_check_decodable(&(wg_tensor){.dtype = WG_INT4}, "read from an index"));
  wg_index *made = wg_allocate(sizeof *made);
  if (!made) return WG_OUT_OF_MEMORY;
  made->host = &file->host;
  wg_status status = wg_ivf_open_begin(&made->open, &file->directory);
  if (status == WG_OK) status = wg_host_run(made->host, &made->open.job);
  if (status == WG_OK) *index = made;
  if (status != WG_OK) wg_index_close(made);
  return status;
}

void wg_index_close(wg_index *index) {
  if (index) wg_job_free(&index->open.job);
  wg_free(index);
}

wg_index_info wg_index_describe(const wg_index *index) {
  const wg_ivf *ivf = &index->open.index;
  return (wg_index_info){ivf->row_count, (int64_t)ivf->width, ivf->metric};
}

// The caller ends with `wg_job_free`, also after a failure.
static wg_status run_search(const wg_index *index, wg_ivf_request request, wg_ivf_search *search) {
  WG_KEEP_SUBNORMALS;
  request.round_bytes = WG_SLAB_BYTES;
  WG_TRY(wg_ivf_search_begin(search, &index->open.index, &request));
  return wg_host_run(index->host, &search->job);
}

static wg_status take_hits(const wg_ivf_search *search, wg_hits *hits) {
  WG_TRY(wg_hits_allocate(hits, 1, search->count));
  memcpy(hits->ids, search->ids, search->count * sizeof *hits->ids);
  memcpy(hits->scores, search->scores, search->count * sizeof *hits->scores);
  if (!search->index->has_records) return WG_OK;
  return wg_hits_set_records(hits, search->records, search->record_ends);
}

wg_status wg_index_search(const wg_index *index, const wg_tensor *query, const wg_tensor *ids,
                          int64_t k, double effort, wg_hits *hits) {
  *hits = (wg_hits){0};
  WG_REQUIRE(query, WG_INVALID_ARGUMENT, "the query is NULL");
  wg_ivf_search search;
  wg_status status = run_search(index, (wg_ivf_request){query, ids, k, .effort = effort}, &search);
  if (status == WG_OK) status = take_hits(&search, hits);
  if (status != WG_OK) wg_hits_free(hits);
  wg_job_free(&search.job);
  return status;
}

// A search that may find only one row reads just that one, whatever its query.
wg_status wg_index_row(const wg_index *index, int64_t id, wg_tensor *row) {
  const wg_tensor only = {WG_INT64, {1, {1}}, {0}, &id, sizeof id};
  *row = (wg_tensor){WG_FLOAT32, .shape = {1, {(int64_t)index->open.index.width}}};
  WG_TRY(wg_tensor_allocate(row, 0));
  memset(row->data, 0, row->capacity);
  wg_ivf_search search;
  const wg_status status =
      run_search(index, (wg_ivf_request){row, &only, .k = 1, .effort = 1}, &search);
  if (status == WG_OK) memcpy(row->data, search.row, row->capacity);
  if (status != WG_OK) wg_tensor_free(row);
  wg_job_free(&search.job);
  return status;
}
