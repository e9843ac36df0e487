#include "tensor/tensor.h"

#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/shape.h"

wg_status wg_check_quantizable(wg_dtype dtype, bool zero_points) {
  WG_REQUIRE(wg_is_integer(dtype) || (wg_is_float8(dtype) && !zero_points), WG_INVALID_ARGUMENT,
             "quant is for integer tensors, not %s; float8 takes one without zeroPoint",
             wg_dtype_name(dtype));
  return WG_OK;
}

static wg_status check_quant(const wg_tensor *tensor) {
  const wg_quant *quant = &tensor->quant;
  if (quant->form == WG_QUANT_NONE) return WG_OK;
  WG_REQUIRE((unsigned)quant->form <= WG_QUANT_BLOCKED, WG_INVALID_ARGUMENT,
             "%d is not a form of quantisation", (int)quant->form);
  WG_TRY(wg_check_quantizable(tensor->dtype, quant->zero_point));
  if (quant->form == WG_QUANT_PER_TENSOR) return WG_OK;
  WG_REQUIRE(quant->axis >= 0 && quant->axis < tensor->shape.rank, WG_INVALID_ARGUMENT,
             "quant.axis %d does not exist in shape %s", quant->axis,
             wg_shape_text(&tensor->shape));
  WG_REQUIRE(quant->form != WG_QUANT_BLOCKED || quant->block_size > 0, WG_INVALID_ARGUMENT,
             "quant.blockSize is %lld, and must be positive", (long long)quant->block_size);
  return WG_OK;
}

wg_status wg_tensor_check(const wg_tensor *tensor) {
  const wg_shape *shape = &tensor->shape;
  WG_REQUIRE((unsigned)tensor->dtype < WG_DTYPE_COUNT, WG_UNSUPPORTED_TYPE, "%d is not a dtype",
             (int)tensor->dtype);
  WG_TRY(wg_shape_check(shape));
  if (wg_holds_scales(tensor->dtype)) {
    const int64_t min_length = wg_is_gguf(tensor->dtype) ? 0 : 1;
    WG_REQUIRE(shape->rank > 0 && wg_line_elements(tensor) >= min_length &&
                   wg_fills_blocks(tensor->dtype, wg_line_elements(tensor)),
               WG_INVALID_ARGUMENT, "the last axis of shape %s is not whole %s blocks of %d",
               wg_shape_text(shape), wg_dtype_name(tensor->dtype),
               (int)wg_block_elements(tensor->dtype));
  }
  return check_quant(tensor);
}

wg_status wg_tensor_check_fits(const wg_tensor *tensor) {
  WG_TRY(wg_tensor_check(tensor));
  const int64_t data = wg_tensor_bytes(tensor);
  const int64_t scales = wg_tensor_scales(tensor) * (int64_t)sizeof(float);
  const int64_t bytes = wg_max(data, scales);
  WG_REQUIRE(bytes <= WG_MAX_BYTES, WG_OUT_OF_MEMORY,
             "%s %s needs %lld bytes; a tensor in memory must be under 2 GiB",
             wg_dtype_name(tensor->dtype), wg_shape_text(&tensor->shape), (long long)bytes);
  return WG_OK;
}

wg_status wg_check_memory(const wg_tensor *tensor, const char *name) {
  WG_REQUIRE((int64_t)(tensor->data ? tensor->capacity : 0) >= wg_tensor_bytes(tensor) &&
                 (int64_t)tensor->quant.capacity >= wg_tensor_scales(tensor),
             WG_INVALID_ARGUMENT, "the data and capacity of %s are not enough for %s %s", name,
             wg_dtype_name(tensor->dtype), wg_shape_text(&tensor->shape));
  return WG_OK;
}

int64_t wg_tensor_elements(const wg_tensor *tensor) {
  return wg_shape_product(&tensor->shape, 0, tensor->shape.rank);
}

int64_t wg_stored_bytes(const wg_tensor *tensor, int64_t elements) {
  const int64_t tail = wg_dtypes[tensor->dtype].tail_bytes;
  const int64_t tails = tail && elements ? elements / wg_line_elements(tensor) * tail : 0;
  return wg_bytes_for(tensor->dtype, elements) + tails;
}

int64_t wg_tensor_bytes(const wg_tensor *tensor) {
  return wg_stored_bytes(tensor, wg_tensor_elements(tensor));
}

int64_t wg_blocks_on_axis(const wg_tensor *tensor) {
  const int64_t length = tensor->shape.dims[tensor->quant.axis];
  return length ? (length - 1) / tensor->quant.block_size + 1 : 0;
}

int64_t wg_tensor_scales(const wg_tensor *tensor) {
  const wg_shape *shape = &tensor->shape;
  const int axis = tensor->quant.axis;
  switch (tensor->quant.form) {
    case WG_QUANT_PER_TENSOR: return 1;
    case WG_QUANT_PER_AXIS: return shape->dims[axis];
    case WG_QUANT_BLOCKED:
      return wg_shape_product(shape, 0, axis) * wg_blocks_on_axis(tensor) *
             wg_shape_stride(shape, axis);
    default: return 0;
  }
}

int64_t wg_scale_index(const wg_tensor *tensor, int64_t element) {
  const wg_quant *quant = &tensor->quant;
  if (quant->form == WG_QUANT_PER_TENSOR) return 0;
  const int64_t length = tensor->shape.dims[quant->axis];
  const int64_t stride = wg_shape_stride(&tensor->shape, quant->axis);
  const int64_t line = element / stride;
  if (quant->form == WG_QUANT_PER_AXIS) return line % length;
  const int64_t block =
      line / length * wg_blocks_on_axis(tensor) + line % length / quant->block_size;
  return block * stride + element % stride;
}
