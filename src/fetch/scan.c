#include "fetch/scan.h"

#include "tensor/error.h"
#include "tensor/shape.h"

static int64_t rows_per_slab(const wg_stored *stored, const wg_scan_request *request) {
  const wg_tensor *table = &stored->tensor;
  // Each slab would read all of a typed list again.
  if (stored->list_bytes || stored->scale.list_bytes || stored->zero_point.list_bytes)
    return wg_max(request->count, 1);
  wg_tensor row = *table;
  wg_stack_slices(&row, 0, 1);
  const int64_t arrays = 1 + !!stored->zero_point.count + !!stored->bias.count;
  const int64_t scales = wg_scales_follow_axis(table, 0) ? wg_tensor_scales(&row) * arrays : 0;
  const int64_t pieces = !request->rows ? 0 : stored->column_major ? wg_tensor_elements(&row) : 1;
  const int64_t bytes =
      wg_tensor_bytes(&row) + scales * (int64_t)sizeof(float) + pieces * (int64_t)sizeof(wg_piece);
  const int64_t rows = request->slab_bytes / wg_max(wg_max(bytes, request->visitor_row_bytes), 1);
  // Consecutive rows that share their scales stay together.
  const bool blocked =
      !request->rows && table->quant.form == WG_QUANT_BLOCKED && !table->quant.axis;
  const int64_t block = blocked ? table->quant.block_size : 1;
  return wg_max(rows / block, 1) * block;
}

// Chosen rows are a slice each. Consecutive rows are one slice.
static wg_status want_slab(wg_scan *scan) {
  wg_slices *slices = &scan->slices;
  wg_tensor slab = slices->table.stored.tensor;
  const int64_t *chosen = scan->request.rows;
  const int64_t width = wg_shape_stride(&slab.shape, 0);
  const int64_t rows = wg_min(scan->slab_rows, scan->request.count - scan->visited);
  const int64_t count = chosen ? rows : 1;
  int64_t *starts;
  WG_TAKE(&scan->job.scratch, starts, count);
  for (int64_t i = 0; i < count; i++) {
    starts[i] = (chosen ? chosen[scan->visited + i] : scan->visited) * width;
  }
  if (chosen) wg_stack_slices(&slab, 0, rows);
  slab.shape.dims[0] = rows;
  // Rows with no elements have no use for scales.
  if (width == 0) slab.quant = (wg_quant){0};
  slices->starts = starts;
  slices->count = (size_t)count;
  slices->length = rows / count * width;
  slices->scales_each = wg_scales_follow_axis(&slab, 0) ? wg_tensor_scales(&slab) / count : 0;
  WG_TRY(wg_slices_reserve(slices, &scan->job, &slab));
  return wg_slices_want(slices, &scan->job, &scan->job.rows);
}

static wg_status visit_slab(wg_scan *scan) {
  const wg_scan_request *request = &scan->request;
  const wg_tensor *slab = &scan->job.rows;
  const wg_candidates rows = {.ids = request->rows ? request->rows + scan->visited : NULL,
                              .count = (size_t)slab->shape.dims[0],
                              .first_id = scan->visited};
  WG_TRY(wg_slices_unpack(&scan->slices, &scan->job));
  scan->visited += slab->shape.dims[0];
  return request->visit(request->context, slab, rows);
}

wg_status wg_scan_step(wg_scan *scan) {
  if (scan->has_slab) WG_TRY(visit_slab(scan));
  wg_arena_free(&scan->job.scratch);
  scan->has_slab = scan->visited < scan->request.count;
  return scan->has_slab ? want_slab(scan) : WG_OK;
}

static wg_status step(wg_job *job) {
  wg_scan *scan = (wg_scan *)job;
  WG_TRY(wg_scan_step(scan));
  job->done = !scan->has_slab;
  return WG_OK;
}

void wg_scan_begin(wg_scan *scan, const wg_outside_table *table, wg_scan_request request) {
  const wg_stored *stored = &table->stored;
  if (!request.rows) request.count = stored->tensor.shape.dims[0];
  *scan = (wg_scan){wg_job_of(step), .slices.table = *table, .request = request,
                    .slab_rows = rows_per_slab(stored, &request)};
}

wg_status wg_score_slab(void *search, const wg_tensor *slab, wg_candidates rows) {
  wg_search_add(search, slab, rows);
  return WG_OK;
}
