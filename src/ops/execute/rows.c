#include "ops/execute/rows.h"

#include "kernels/simd.h"
#include "ops/execute/walk.h"
#include "ops/indices.h"
#include "tensor/tensor.h"

// Gives the bytes that each row fills. Packed rows may have a part of one more at either end.
static size_t whole_bytes(const wg_tensor *table, const wg_row_layout *layout) {
  return layout->bytes ? layout->bytes : layout->width >> wg_dtypes[table->dtype].block_shift;
}

void wg_rows_of_list(wg_rows *rows, const wg_tensor *table, const wg_row_layout *layout,
                     const int64_t *list, size_t count) {
  rows->table = table;
  rows->layout = layout;
  rows->plan = NULL;
  rows->list = list;
  rows->done = rows->quarter = 0;
  rows->count = count;
  // The processor prefetches consecutive rows by itself.
  const wg_prefetch_use use =
      table->dtype == WG_FLOAT32 ? WG_PREFETCH_FLOATS : WG_PREFETCH_DECODING;
  const size_t bytes = whole_bytes(table, layout);
  rows->prefetches = list && wg_prefetch_pays(use, table->shape.dims[0] * (int64_t)bytes, bytes);
}

void wg_rows_of_plan(wg_rows *rows, const wg_plan *plan, const wg_operands *in) {
  wg_rows_of_list(rows, in->params, &plan->row, rows->tile, plan->index_count);
  rows->plan = plan;
  rows->ids = in->indices->data;
}

WG_INLINE void read_ids(wg_dtype dtype, wg_rows *rows, size_t count) {
  const int64_t limit = rows->plan->components[0].limit;
  const void *ids = rows->ids;
  for (size_t i = 0, first = rows->done; i < count; i++) {
    const int64_t id = wg_index_at(dtype, ids, first + i);
    rows->tile[i] = WG_LIKELY((uint64_t)id < (uint64_t)limit)
                        ? id
                        : wg_apply_policy(id, limit, rows->plan->policy);
  }
}

static void prefetch(const wg_rows *rows, size_t count) {
  const wg_row_layout *layout = rows->layout;
  wg_runs runs = {.base = rows->table->data,
                  .ids = (const uint32_t *)rows->tile,
                  .id_step = 2,
                  .stride = layout->bytes,
                  .width = layout->bytes};
  if (layout->bytes > 0) {
    wg_prefetch_runs(&runs, count);
  } else {
    uint32_t starts[WG_TILE_ROWS];
    const int shift = wg_dtypes[rows->table->dtype].block_shift;
    for (size_t i = 0; i < count; i++)
      starts[i] = (uint32_t)(rows->tile[i] * (int64_t)layout->width >> shift);
    wg_prefetch_runs(&(wg_runs){runs.base, 0, starts, 1, 1, whole_bytes(rows->table, layout)},
                     count);
  }
  if (layout->span != layout->width || layout->scales_per_span == 0) return;
  const wg_quant *quant = &rows->table->quant;
  const void *const arrays[] = {quant->scale, quant->zero_point, quant->bias};
  runs.stride = runs.width = layout->scales_per_span * sizeof(float);
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
    runs.base = arrays[i];
    if (runs.base) wg_prefetch_runs(&runs, count);
  }
}

size_t wg_rows_next(wg_rows *rows, size_t max) {
  size_t count = rows->count - rows->done;
  if (count > max) count = max;
  if (count > WG_TILE_ROWS) count = WG_TILE_ROWS;
  if (rows->plan && rows->plan->indices.dtype == WG_INT32) {
    read_ids(WG_INT32, rows, count);
  } else if (rows->plan) {
    read_ids(rows->plan->indices.dtype, rows, count);
  } else {
    const bool interleaved = rows->done < 4 * rows->quarter;
    const size_t step = interleaved ? rows->quarter : 1;
    size_t first = wg_rows_position(rows, rows->done);
    for (size_t i = 0; i < count; i += 4, first += interleaved ? 1 : 4) {
      WG_UNROLL
      for (size_t j = 0, row = first; j < 4; j++, row += step) rows->tile[i + j] = (int64_t)row;
    }
    for (size_t i = 0; rows->list && i < count; i++) rows->tile[i] = rows->list[rows->tile[i]];
  }
  rows->done += count;
  if (!WG_BARE_METAL && rows->prefetches && count > 1)
    prefetch(rows, wg_count_present(rows->tile, count));
  return count;
}

void wg_decode_doubles(const wg_tensor *tensor, int64_t first, size_t count, double *out) {
  const wg_dtype dtype = tensor->dtype;
  const size_t bytes = wg_dtypes[dtype].block_bytes;
  const uint8_t *at = (const uint8_t *)tensor->data + (size_t)first * bytes;
  if (dtype == WG_FLOAT64) {
    memcpy(out, at, count * bytes);
    return;
  }
  const wg_quant quant = tensor->quant.form == WG_QUANT_NONE ? (wg_quant){0} : tensor->quant;
  const int64_t own = quant.scale ? wg_scale_index(tensor, first) : 0;
  const double zero = quant.zero_point ? quant.zero_point[own] : 0;
  const double scale = quant.scale ? quant.scale[own] : 1, bias = quant.bias ? quant.bias[own] : 0;
  for (size_t i = 0; i < count; i++, at += bytes)
    out[i] = (wg_load_wide(dtype, at) - zero) * scale + bias;
}

void wg_decode_row(const wg_rows *rows, int64_t row, float *out) {
  const wg_tensor *table = rows->table;
  const wg_row_layout *layout = rows->layout;
  const wg_quant *quant = &table->quant;
  const size_t spans = layout->width == layout->span ? 1
                       : layout->span                ? layout->width / layout->span
                                                     : 0;
  wg_span span = {
      .dtype = table->dtype,
      .data = table->data,
      .first = (uint64_t)row * layout->width,
      .count = layout->span,
      .group = layout->group,
  };
  for (size_t i = 0; i < spans; i++, span.first += span.count, out += span.count) {
    if (quant->form != WG_QUANT_NONE) {
      const size_t scale = layout->irregular ? (size_t)wg_scale_index(table, (int64_t)span.first)
                                             : ((size_t)row * spans + i) * layout->scales_per_span;
      wg_span_scales(&span, quant, scale);
    }
    wg_decode_span(out, &span);
  }
}
