#include "ops/cast.h"

#include <math.h>

#include "kernels/kernels.h"
#include "ops/execute/rows.h"
#include "ops/row_layout.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

wg_status wg_take_data(wg_arena *arena, wg_tensor *tensor) {
  const wg_tensor elements = {.dtype = tensor->dtype, .shape = tensor->shape};
  WG_TRY(wg_tensor_check_fits(&elements));
  tensor->capacity = (size_t)wg_tensor_bytes(tensor);
  tensor->data = wg_arena_take(arena, (int64_t)tensor->capacity, 1);
  return tensor->data ? WG_OK : WG_OUT_OF_MEMORY;
}

wg_status wg_run_in_arena(wg_arena *arena, const wg_plan *plan, const wg_operands *in,
                          wg_tensor *result) {
  wg_tensor out = plan->result;
  WG_TRY(wg_take_data(arena, &out));
  if (out.quant.form != WG_QUANT_NONE) {
    const int64_t scales = wg_tensor_scales(&out);
    WG_TAKE(arena, out.quant.scale, scales);
    if (wg_is_integer(out.dtype)) WG_TAKE(arena, out.quant.zero_point, scales);
    if (in->params->quant.bias) WG_TAKE(arena, out.quant.bias, scales);
    out.quant.capacity = (size_t)scales;
  }
  uint8_t *workspace;
  WG_TAKE(arena, workspace, (int64_t)plan->workspace_bytes);
  WG_TRY(wg_run(plan, in, &out, workspace));
  *result = out;
  return WG_OK;
}

wg_status wg_decode(wg_arena *arena, const wg_tensor *stored, wg_tensor *decoded) {
  WG_TRY(wg_tensor_check(stored));
  WG_TRY(wg_check_decodable(stored, "decoded"));
  WG_REQUIRE(!wg_is_integer(stored->dtype) || stored->quant.form != WG_QUANT_NONE,
             WG_UNSUPPORTED_TYPE, "%s with no scale cannot be dequantised",
             wg_dtype_name(stored->dtype));
  WG_TRY(wg_check_memory(stored, "a tensor"));
  const wg_tensor table = wg_as_one_row(stored);
  wg_tensor floats = {.dtype = WG_FLOAT32, .shape = stored->shape};
  WG_TRY(wg_take_data(arena, &floats));
  const wg_row_layout layout = wg_row_layout_of(&table);
  if (layout.width > 0)
    wg_decode_row(&(wg_rows){.table = &table, .layout = &layout}, 0, floats.data);
  *decoded = floats;
  return WG_OK;
}

wg_status wg_store_integer(wg_tensor *tensor, int64_t position, int64_t value) {
  wg_write_integer(tensor->dtype, tensor->data, position, value);
  const bool kept = wg_read_integer(tensor->dtype, tensor->data, position) == value;
  const bool valid =
      tensor->dtype == WG_BOOL ? (uint64_t)value <= 1 : tensor->dtype != WG_UINT64 || value >= 0;
  WG_REQUIRE(kept && valid, WG_INVALID_ARGUMENT, "%lld at position %lld does not fit %s",
             (long long)value, (long long)position, wg_dtype_name(tensor->dtype));
  return WG_OK;
}

static wg_status load_integer(const wg_tensor *tensor, int64_t position, int64_t *value) {
  bool fits;
  if (tensor->dtype == WG_FLOAT32) {
    const float real = ((const float *)tensor->data)[position];
    fits = fabsf(real) < 0x1p63f;
    *value = fits ? (int64_t)real : 0;
  } else {
    *value = wg_read_integer(tensor->dtype, tensor->data, position);
    fits = tensor->dtype != WG_UINT64 || *value >= 0;
  }
  WG_REQUIRE(fits, WG_INVALID_ARGUMENT, "the %s at position %lld does not fit int64",
             wg_dtype_name(tensor->dtype), (long long)position);
  return WG_OK;
}

static wg_status cast_element(const wg_tensor *from, wg_tensor *to, int64_t position) {
  int64_t value;
  WG_TRY(load_integer(from, position, &value));
  if (to->dtype != WG_FLOAT32) return wg_store_integer(to, position, value);
  ((float *)to->data)[position] = (float)value;
  return WG_OK;
}

wg_status wg_cast(wg_arena *arena, const wg_tensor *from, wg_tensor *to) {
  if (from->dtype == to->dtype) {
    to->data = from->data;
    to->capacity = (size_t)wg_tensor_bytes(from);
    return WG_OK;
  }
  const bool widens =
      from->dtype == WG_FLOAT16 || from->dtype == WG_BFLOAT16 || wg_is_float8(from->dtype);
  if (widens && to->dtype == WG_FLOAT32) return wg_decode(arena, from, to);
  const bool known = from->dtype == WG_FLOAT32
                         ? to->dtype == WG_FLOAT16 || wg_is_integer(to->dtype)
                         : wg_holds_integers(from->dtype) &&
                               (to->dtype == WG_FLOAT32 || wg_holds_integers(to->dtype));
  WG_REQUIRE(known, WG_UNSUPPORTED_TYPE, "a cast of %s to %s is not computed ahead of time",
             wg_dtype_name(from->dtype), wg_dtype_name(to->dtype));
  WG_TRY(wg_take_data(arena, to));
  const int64_t count = wg_tensor_elements(to);
  if (to->dtype == WG_FLOAT16) {
    wg_encode_halves(to->data, WG_FLOAT16, from->data, (size_t)count);
    return WG_OK;
  }
  for (int64_t i = 0; i < count; i++) WG_TRY(cast_element(from, to, i));
  return WG_OK;
}
