#include "formats/stored.h"

#include <string.h>

#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/shape.h"
#include "tensor/tensor.h"

const char *const wg_array_names[WG_QUANT_ARRAYS] = {"scale", "zeroPoint", "bias"};

wg_stored_array wg_stored_data(const wg_stored *stored) {
  const wg_tensor *tensor = &stored->tensor;
  return (wg_stored_array){.offset = stored->offset,
                           .count = wg_tensor_elements(tensor),
                           .dtype = tensor->dtype,
                           .list_bytes = stored->list_bytes};
}

bool wg_stored_pack_zero_points(wg_stored *stored) {
  const wg_tensor *tensor = &stored->tensor;
  wg_stored_array *zeros = &stored->zero_point;
  const int last = tensor->shape.rank - 1;
  if (tensor->quant.form != WG_QUANT_BLOCKED || tensor->quant.axis != last) return false;
  const int64_t blocks = wg_blocks_on_axis(tensor), per_byte = wg_block_elements(tensor->dtype);
  const int64_t line_bytes = wg_bytes_for(tensor->dtype, blocks);
  const int64_t bytes = wg_bytes_for(zeros->dtype, zeros->count);
  if (bytes != wg_shape_product(&tensor->shape, 0, last) * line_bytes) return false;
  zeros->dtype = tensor->dtype;
  zeros->count = bytes * per_byte;
  zeros->padding = (uint8_t)(line_bytes * per_byte - blocks);
  return true;
}

wg_range wg_stored_range(const wg_stored_array *array) {
  const int64_t raw = array->implied ? 0 : wg_bytes_for(array->dtype, array->count);
  return (wg_range){array->offset, array->list_bytes ? array->list_bytes : raw};
}

int64_t wg_stored_position(const wg_stored *stored, const wg_stored_array *array, int64_t index) {
  if (array->count <= 1) return 0;
  if (!array->padding) return index;
  return index + index / wg_blocks_on_axis(&stored->tensor) * array->padding;
}

int64_t wg_stored_zero_point(const wg_stored *stored, const void *bytes, int64_t index) {
  const wg_stored_array *array = &stored->zero_point;
  if (array->implied) return array->implied;
  return wg_read_integer(array->dtype, bytes, wg_stored_position(stored, array, index));
}

wg_status wg_stored_check_decodable(const wg_stored *stored) {
  const wg_tensor *tensor = &stored->tensor;
  WG_REQUIRE(!stored->undecodable || tensor->quant.form || wg_holds_scales(tensor->dtype),
             WG_UNSUPPORTED_TYPE,
             "its %s codes cannot be decoded, since %s: declare its scale or dtype, or read it raw",
             wg_dtype_name(tensor->dtype), stored->undecodable);
  return WG_OK;
}

void wg_stored_set_unsupported(wg_stored *stored, const char *reason) {
  if (!stored->unsupported[0]) strncpy(stored->unsupported, reason, sizeof stored->unsupported - 1);
}

void wg_stored_add_axis(wg_stored *stored, int64_t length) {
  wg_shape *shape = &stored->tensor.shape;
  if (shape->rank < WG_MAX_RANK) {
    shape->dims[shape->rank++] = length;
  } else {
    wg_stored_set_unsupported(stored, "a rank above 8");
  }
}

wg_status wg_stored_check_length(const wg_stored *stored, int64_t length, bool or_more) {
  const wg_tensor *tensor = &stored->tensor;
  const int64_t needed = wg_tensor_bytes(tensor);
  WG_REQUIRE(length == needed || (or_more && length > needed), WG_BAD_FILE,
             "%s %s needs %lld bytes, and has %lld", wg_dtype_name(tensor->dtype),
             wg_shape_text(&tensor->shape), (long long)needed, (long long)length);
  return WG_OK;
}

wg_status wg_blame_tensor(wg_status status, const char *name, size_t length) {
  if (status == WG_OK) return WG_OK;
  return WG_FAIL(status, "tensor \"%.*s\": %s", wg_quoted(length), name, wg_error_message());
}

wg_status wg_label_bounds(wg_status status, const wg_stored *table) {
  if (status != WG_INDEX_OUT_OF_BOUNDS || !table->label) return status;
  return WG_FAIL(status, "%s, in tensor \"%.*s\"", wg_error_message(),
                 wg_quoted(strlen(table->label)), table->label);
}
