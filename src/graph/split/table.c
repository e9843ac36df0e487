// The bytes of a table that is taken out of a model.
#include "graph/split.h"
#include "ops/cast.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

static const float ONE = 1;  // the scale of a table that has none

// Only a typed list has to be read, and then becomes raw bytes.
static wg_status put_array(wg_arena *arena, const wg_model_file *file, wg_stored_array *array,
                           wg_segments *segments) {
  if (!array->list_bytes) return wg_segments_copy(arena, segments, wg_stored_range(array));
  wg_stored list = {
      {array->dtype, .shape = {1, {array->count}}}, array->offset, .list_bytes = array->list_bytes};
  array->list_bytes = 0;
  WG_TRY(wg_take_data(arena, &list.tensor));
  WG_TRY(wg_host_load_into(&file->host, &list, &list.tensor));
  return wg_segments_put(arena, segments, list.tensor.data, wg_tensor_bytes(&list.tensor));
}

// Gives each zero point a byte of its own.
static wg_status unpack_zero_points(wg_arena *arena, const wg_model_file *file, wg_stored *table,
                                    wg_segments *segments) {
  wg_stored_array *array = &table->zero_point;
  const int64_t count = array->count > 1 ? table->scale.count : 1;
  wg_segments stored = {0};
  uint8_t *packed, *unpacked;
  WG_TRY(put_array(arena, file, array, &stored));
  WG_TAKE(arena, packed, stored.size);
  WG_TRY(wg_segments_join(file, &stored, packed));
  WG_TAKE(arena, unpacked, count);
  for (int64_t i = 0; i < count; i++) unpacked[i] = (uint8_t)wg_stored_zero_point(table, packed, i);
  const wg_dtype dtype = array->implied ? table->tensor.dtype : array->dtype;
  const bool is_signed = wg_dtypes[dtype].kind == WG_KIND_SIGNED;
  *array = (wg_stored_array){.count = count, .dtype = is_signed ? WG_INT8 : WG_UINT8};
  return wg_segments_put(arena, segments, unpacked, count);
}

// Zero points are copied as they are, unless they are implied, or packed in lines that end
// mid-byte.
static bool can_stay(const wg_stored *stored) {
  const wg_tensor *tensor = &stored->tensor;
  const wg_dtype dtype = stored->zero_point.dtype;
  if (stored->zero_point.implied) return false;
  if (wg_block_elements(dtype) == 1 || !stored->zero_point.count) return true;
  return dtype == tensor->dtype && tensor->quant.form == WG_QUANT_BLOCKED &&
         stored->zero_point.count > 2 && tensor->quant.axis == tensor->shape.rank - 1 &&
         wg_fills_blocks(dtype, wg_blocks_on_axis(tensor));
}

wg_status wg_table_segments(wg_arena *arena, const wg_model_file *file, const wg_stored *table,
                            wg_stored *saved, wg_segments *segments) {
  *saved = *table;
  wg_stored_array data = wg_stored_data(saved);
  WG_TRY(put_array(arena, file, &data, segments));
  saved->list_bytes = 0;
  if (saved->tensor.quant.form == WG_QUANT_NONE) return WG_OK;

  if (!saved->scale.count) {
    saved->scale = (wg_stored_array){.count = 1, .dtype = WG_FLOAT32};
    WG_TRY(wg_segments_put(arena, segments, &ONE, sizeof ONE));
  } else {
    WG_TRY(put_array(arena, file, &saved->scale, segments));
  }
  if (can_stay(saved)) return put_array(arena, file, &saved->zero_point, segments);
  return unpack_zero_points(arena, file, saved, segments);
}

wg_status wg_load_split_table(wg_arena *arena, const wg_model_file *file, const wg_stored *table,
                              wg_tensor *tensor) {
  *tensor = table->tensor;
  WG_TRY(wg_tensor_check_fits(tensor));
  wg_stored_array array = wg_stored_data(table);
  wg_segments data = {0};
  WG_TRY(put_array(arena, file, &array, &data));
  tensor->data =
      (void *)(table->list_bytes ? data.first->bytes : file->source.whole + table->offset);
  tensor->capacity = (size_t)data.size;
  if (tensor->quant.form == WG_QUANT_NONE) return WG_OK;
  if (table->scale.count) return wg_load_scales(arena, &file->host, table, tensor);
  tensor->quant = (wg_quant){WG_QUANT_PER_TENSOR, .scale = (float *)&ONE, .capacity = 1};
  return WG_OK;
}
