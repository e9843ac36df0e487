#include "formats/onnx/decoding.h"

#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

enum { MAX_COPIES = 4 };

// Exporters share equal constants through Identity, and widen float16 ones with Cast.
static bool keeps_values(const wg_node *node) {
  return node->op == WG_OP_IDENTITY ||
         (node->op == WG_OP_CAST && node->result->tensor.dtype == WG_FLOAT32 &&
          node->inputs[0]->tensor.dtype == WG_FLOAT16);
}

static wg_status find_constant(const wg_value *value, const char *what, const wg_stored **stored) {
  for (int i = 0; i < MAX_COPIES && value->producer && keeps_values(value->producer); i++) {
    value = value->producer->inputs[0];
  }
  WG_REQUIRE(wg_is_constant(value), WG_UNSUPPORTED_TYPE, "its %s are not constant", what);
  WG_REQUIRE(!value->unsupported, WG_UNSUPPORTED_TYPE, "its %s are not supported: %s", what,
             value->unsupported);
  *stored = value->stored;
  return WG_OK;
}

// GatherBlockQuantized packs a uint8 table as MatMulNBits does: each line of zero points starts a
// byte, and without any the middle of the range is zero.
static wg_status unpack(int bits, wg_stored *table) {
  wg_tensor *tensor = &table->tensor;
  wg_stored_array *zeros = &table->zero_point;
  const int last = tensor->shape.rank - 1;
  WG_REQUIRE(bits == 2 || bits == 4 || bits == 8, WG_UNSUPPORTED_TYPE,
             "it is not supported: uint%d", bits);
  WG_REQUIRE(tensor->quant.axis == last && last > 0, WG_UNSUPPORTED_TYPE,
             "its blocks are not along its rows");
  if (!zeros->count) *zeros = wg_implied_zero_point(1 << (bits - 1));
  if (bits == 8) return WG_OK;
  tensor->dtype = bits == 4 ? WG_UINT4 : WG_UINT2;
  tensor->shape.dims[last] *= 8 / bits;
  WG_TRY(wg_tensor_check(tensor));
  WG_REQUIRE(zeros->implied || wg_stored_pack_zero_points(table), WG_UNSUPPORTED_TYPE,
             "its zero points do not fit its scales");
  return WG_OK;
}

// Blocked scales have the table's shape, with the number of blocks on their axis. For 8-bit floats
// they may also be broadcast, which we can follow if they vary along only one axis.
static wg_status fit_blocks(const wg_tensor *scale, wg_tensor *table) {
  WG_TRY(wg_tensor_check(table));
  wg_shape expected = table->shape;
  expected.dims[table->quant.axis] = wg_blocks_on_axis(table);
  if (wg_shape_equal(&scale->shape, &expected)) return WG_OK;
  for (int axis = 0; axis < expected.rank && scale->shape.rank == expected.rank; axis++) {
    const int64_t length = table->shape.dims[axis];
    if (scale->shape.dims[axis] != length || wg_tensor_elements(scale) != length) continue;
    if (axis == table->quant.axis) break;
    table->quant = (wg_quant){.form = WG_QUANT_PER_AXIS, .axis = axis};
    return WG_OK;
  }
  return WG_FAIL(WG_UNSUPPORTED_TYPE, "its scales %s do not fit its shape %s",
                 wg_shape_text(&scale->shape), wg_shape_text(&table->shape));
}

wg_status wg_onnx_describe_decoding(const wg_node *node, wg_stored *table) {
  wg_tensor *tensor = &table->tensor;
  const wg_dtype dtype = tensor->dtype;
  const bool gathers = node->op == WG_OP_EMBEDDING_LOOKUP;
  const int scale_input = 1 + gathers;
  const wg_stored *scale, *zeros;
  WG_TRY(find_constant(node->inputs[scale_input], "scales", &scale));
  table->scale = wg_stored_data(scale);
  WG_REQUIRE(wg_dtypes[table->scale.dtype].kind == WG_KIND_FLOAT, WG_UNSUPPORTED_TYPE,
             "its scales are %s", wg_dtype_name(table->scale.dtype));
  // The zero points of 8-bit floats have to be zeros.
  if (node->input_count > scale_input + 1 && !wg_is_float8(dtype)) {
    WG_TRY(find_constant(node->inputs[scale_input + 1], "zero points", &zeros));
    table->zero_point = wg_stored_data(zeros);
    WG_REQUIRE(zeros->tensor.dtype == dtype, WG_UNSUPPORTED_TYPE,
               "it is %s, and its zero points %s", wg_dtype_name(dtype),
               wg_dtype_name(zeros->tensor.dtype));
  }

  const wg_scale_options *options = &node->scales;
  const bool packed = gathers && dtype == WG_UINT8;
  wg_quant *quant = &tensor->quant;
  if (table->scale.count == 1 && !packed) {
    *quant = (wg_quant){.form = WG_QUANT_PER_TENSOR};
    return WG_OK;
  }
  *quant = (wg_quant){.form = WG_QUANT_PER_AXIS, .axis = options->axis};
  // A block size of 0 means no blocks in DequantizeLinear, and one block in GatherBlockQuantized.
  if (!gathers && !options->block_size) return WG_OK;
  WG_TRY(wg_shape_axis(&tensor->shape, &quant->axis));
  quant->form = WG_QUANT_BLOCKED;
  quant->block_size = options->block_size ? options->block_size : tensor->shape.dims[quant->axis];
  if (packed) WG_TRY(unpack(options->bits, table));
  return fit_blocks(&scale->tensor, tensor);
}
