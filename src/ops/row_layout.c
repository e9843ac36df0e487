#include "ops/row_layout.h"

#include "tensor/config.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/shape.h"
#include "tensor/tensor.h"

static wg_row_layout spans_of(const wg_tensor *table) {
  const wg_quant *quant = &table->quant;
  const size_t row = (size_t)wg_shape_stride(&table->shape, 0);
  if (wg_holds_scales(table->dtype))
    return (wg_row_layout){.span = row, .group = (size_t)wg_line_elements(table)};
  if (quant->form <= WG_QUANT_PER_TENSOR) return (wg_row_layout){.span = row, .group = row};

  const size_t length = (size_t)table->shape.dims[quant->axis];
  const size_t stride = (size_t)wg_shape_stride(&table->shape, quant->axis);
  if (quant->form == WG_QUANT_PER_AXIS) {
    if (quant->axis == 0) return (wg_row_layout){.span = row, .group = row, .scales_per_span = 1};
    return (wg_row_layout){.span = length * stride, .group = stride};
  }
  if (quant->axis == 0 || stride > 1) {
    return (wg_row_layout){.span = stride, .group = 1, .irregular = stride > 0};
  }
  const size_t group = quant->block_size < (int64_t)length ? (size_t)quant->block_size : length;
  return (wg_row_layout){
      .span = length, .group = group, .scales_per_span = (size_t)wg_blocks_on_axis(table)};
}

wg_row_layout wg_row_layout_of(const wg_tensor *table) {
  const int64_t width = wg_shape_stride(&table->shape, 0);
  wg_row_layout layout = spans_of(table);
  layout.width = (size_t)width;
  if (wg_fills_blocks(table->dtype, width)) layout.bytes = (size_t)wg_stored_bytes(table, width);
  return layout;
}

wg_status wg_check_decodable(const wg_tensor *table, const char *use) {
  WG_REQUIRE(wg_dtypes[table->dtype].kind != WG_KIND_OTHER, WG_UNSUPPORTED_TYPE,
             "%s rows cannot be %s", wg_dtype_name(table->dtype), use);
  WG_REQUIRE(WG_HAS_KERNELS(table->dtype), WG_UNSUPPORTED_TYPE,
             "%s rows cannot be %s by this build: add %s to the CMake option WG_DTYPES",
             wg_dtype_name(table->dtype), use, wg_dtype_name(table->dtype));
  return WG_OK;
}

// The axes before the quantised axis are merged into one, and so are those after it.
wg_tensor wg_as_one_row(const wg_tensor *tensor) {
  const wg_shape *shape = &tensor->shape;
  const int axis = tensor->quant.form >= WG_QUANT_PER_AXIS ? tensor->quant.axis : shape->rank - 1;
  wg_tensor table = *tensor;
  table.shape = (wg_shape){3,
                           {1, wg_shape_product(shape, 0, axis), axis < 0 ? 1 : shape->dims[axis],
                            wg_shape_stride(shape, axis)}};
  table.shape.rank += axis < shape->rank - 1;
  table.quant.axis = 2;
  return table;
}
