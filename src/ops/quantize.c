#include "ops/quantize.h"

#include <math.h>
#include <string.h>

#include "kernels/kernels.h"
#include "ops/execute/rows.h"
#include "ops/row_layout.h"
#include "ops/subnormals.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

static bool has_own_scales(wg_dtype dtype) {
  return dtype == WG_INT8 || dtype == WG_INT4;
}

static wg_status check_options(const wg_quantize_options *options) {
  const wg_dtype dtype = options->dtype;
  WG_TRY(wg_tensor_check(&(wg_tensor){.dtype = dtype, .shape = {1, {256}}}));
  WG_REQUIRE(has_own_scales(dtype) || wg_is_rowwise(dtype) ||
                 (dtype >= WG_Q4_0 && dtype <= WG_Q8_0) || dtype == WG_FLOAT32 ||
                 dtype == WG_FLOAT16 || dtype == WG_BFLOAT16 || dtype == WG_BOOL,
             WG_UNSUPPORTED_TYPE,
             "quantize gives int8, int4, q8_0, q4_0, q4_1, q5_0, q5_1, rowwise8, rowwise4, "
             "float32, float16, bfloat16 or bits, not %s",
             wg_dtype_name(dtype));
  WG_REQUIRE(options->block_size == 0 || has_own_scales(dtype), WG_INVALID_ARGUMENT,
             "blockSize is for int8 and int4");
  // Rows of large values are decoded again, to see whether they overflowed.
  return dtype == WG_BOOL ? WG_OK : wg_check_decodable(&(wg_tensor){.dtype = dtype}, "made");
}

wg_status wg_quantize_result(const wg_tensor *table, const wg_quantize_options *options,
                             wg_tensor *result, size_t *workspace_bytes) {
  WG_TRY(wg_tensor_check(table));
  WG_TRY(check_options(options));
  WG_TRY(wg_check_decodable(table, "quantised"));
  const int last = table->shape.rank - 1;
  WG_REQUIRE(last >= 0, WG_INVALID_ARGUMENT, "quantize needs a tensor with an axis, not a scalar");
  // The workspace holds a row before and after, as float32. Packing int4 borrows the second.
  const wg_tensor rows = {.dtype = WG_FLOAT32, .shape = {2, {2, table->shape.dims[last]}}};
  WG_TRY(wg_tensor_check_fits(&rows));
  *workspace_bytes = (size_t)wg_tensor_bytes(&rows);

  *result = (wg_tensor){.dtype = options->dtype, .shape = table->shape};
  if (options->dtype == WG_BOOL) {
    result->dtype = WG_UINT8;
    result->shape.dims[last] = (result->shape.dims[last] + 7) / 8;
  } else if (has_own_scales(options->dtype) && (options->block_size != 0 || last > 1)) {
    const int64_t block = options->block_size ? options->block_size : wg_line_elements(table);
    result->quant = (wg_quant){WG_QUANT_BLOCKED, last, .block_size = block ? block : 1};
  } else if (has_own_scales(options->dtype)) {
    result->quant.form = last ? WG_QUANT_PER_AXIS : WG_QUANT_PER_TENSOR;
  }
  return wg_tensor_check(result);
}

// ---- Reading ------------------------------------------------------------------------------------

// Here a row is a line of the last axis, whatever the rank. Empty ones, which may be billions, do
// not count.
static int64_t count_rows(const wg_tensor *tensor) {
  return wg_tensor_elements(tensor) / wg_max(wg_line_elements(tensor), 1);
}

// How many neighbours in a row share a scale.
static int64_t group_of(const wg_tensor *tensor) {
  const wg_quant *quant = &tensor->quant;
  const int64_t width = wg_line_elements(tensor);
  const bool on_last_axis = quant->axis == tensor->shape.rank - 1;
  if (quant->form == WG_QUANT_BLOCKED) return on_last_axis ? wg_min(quant->block_size, width) : 1;
  return quant->form == WG_QUANT_PER_AXIS && on_last_axis ? 1 : width;
}

// Gives a row as float32: in place if it is stored so, and otherwise decoded into `spare`.
static const float *read_row(const wg_tensor *tensor, int64_t row, float *spare) {
  const wg_quant *quant = &tensor->quant;
  const int64_t width = wg_line_elements(tensor), first = row * width;
  if (tensor->dtype == WG_FLOAT32) return (const float *)tensor->data + first;
  wg_span span = {tensor->dtype, tensor->data, (uint64_t)first, (size_t)width,
                  .group = (size_t)group_of(tensor)};
  if (quant->form != WG_QUANT_NONE)
    wg_span_scales(&span, quant, (size_t)wg_scale_index(tensor, first));
  wg_decode_span(spare, &span);
  return spare;
}

// Gives a value before it was rounded to float32. `floats` is its row after that.
static double value_at(const wg_tensor *tensor, int64_t row, const float *floats, size_t column) {
  if (!wg_exceeds_float32(tensor->dtype)) return floats[column];
  double value;
  wg_decode_doubles(tensor, row * wg_line_elements(tensor) + (int64_t)column, 1, &value);
  return value;
}

// ---- Encoding -----------------------------------------------------------------------------------

static void encode_integers(const wg_tensor *out, size_t row, const float *values, size_t width,
                            int8_t *spare) {
  const bool packed = out->dtype == WG_INT4;
  const size_t block = out->quant.form == WG_QUANT_BLOCKED && out->quant.block_size < (int64_t)width
                           ? (size_t)out->quant.block_size
                           : width;
  int8_t *codes = packed ? spare : (int8_t *)out->data + row * width;
  float *scale = out->quant.scale + row * ((width - 1) / block + 1);
  for (size_t at = 0; at < width; at += block) {
    *scale++ = wg_encode_symmetric(codes + at, values + at, width - at < block ? width - at : block,
                                   packed ? 7 : 127);
  }
  if (packed) wg_pack_nibbles(out->data, (uint64_t)row * width, codes, width);
}

static void encode_row(const wg_tensor *out, size_t row, const float *values, size_t width,
                       void *spare) {
  const wg_dtype dtype = out->dtype;
  const size_t row_bytes = (size_t)wg_stored_bytes(out, wg_line_elements(out));
  if (has_own_scales(dtype)) {
    encode_integers(out, row, values, width, spare);
    return;
  }
  uint8_t *to = (uint8_t *)out->data + row * row_bytes;
  if (dtype == WG_FLOAT32) {
    memcpy(to, values, row_bytes);
  } else if (dtype == WG_UINT8) {
    wg_encode_signs(to, values, width);
  } else if (wg_is_rowwise(dtype)) {
    wg_encode_rowwise(to, dtype, values, width, spare);
  } else if (!wg_is_gguf(dtype)) {
    wg_encode_halves((uint16_t *)to, dtype, values, width);
  } else {
    for (size_t at = 0; at < width;
         at += (size_t)wg_block_elements(dtype), to += wg_dtypes[dtype].block_bytes) {
      wg_encode_gguf(to, dtype, values + at);
    }
  }
}

// ---- Values that a dtype cannot hold ------------------------------------------------------------

#define MAX_FLOAT16 65504.0F
#define FLOAT16_OVERFLOW 65520.0F  // the smallest value that rounds to infinity

// The scales and minimums of GGUF's blocks are float16.
static const char *range_of(wg_dtype dtype) {
  switch (dtype) {
    case WG_FLOAT16: return "-65504 to 65504";
    case WG_BFLOAT16: return "-3.389e38 to 3.389e38";
    case WG_Q8_0: return "-8319008 to 8319008";
    case WG_Q5_0: return "-1048064 to 1048064";
    case WG_Q4_0: return "-524032 to 524032";
    case WG_Q5_1: return "-65504 to 65504 for a block's minimum, and up to 2030624 above that";
    case WG_Q4_1: return "-65504 to 65504 for a block's minimum, and up to 982560 above that";
    case WG_ROWWISE4: return "-65504 to 65504 for a row's minimum, and up to 982560 above that";
    case WG_ROWWISE8: return "up to 3.4028e38 above a row's minimum";
    default: return "-3.4028e38 to 3.4028e38";
  }
}

static wg_status refuse(wg_dtype dtype, double value, int64_t row, size_t column) {
  WG_REQUIRE(isfinite(value), WG_INVALID_ARGUMENT,
             "row %lld has %s at column %zu, which cannot be quantised", (long long)row,
             isnan(value) ? "NaN" : "an infinity", column);
  return WG_FAIL(WG_INVALID_ARGUMENT,
                 "row %lld has a value at column %zu outside the range of %s, which is %s",
                 (long long)row, column, wg_dtype_name(dtype), range_of(dtype));
}

// Gives `width` if every value is finite.
static size_t first_not_finite(const float *values, size_t width) {
  size_t column = 0;
  while (column < width && isfinite(values[column])) column++;
  return column;
}

// Finds the value that made a block's scale or minimum overflow, which spoils the whole block. A
// row-wise row is one block.
static size_t overflow_in_block(wg_dtype dtype, const float *values, size_t width, size_t column) {
  const size_t block = wg_is_rowwise(dtype) ? width : (size_t)wg_block_elements(dtype);
  column -= column % block;
  const wg_extremes range = wg_find_extremes(values + column, block);
  const bool stores_min = dtype == WG_Q4_1 || dtype == WG_Q5_1 || dtype == WG_ROWWISE4;
  const bool is_min = stores_min ? fabsf(range.min) >= FLOAT16_OVERFLOW : -range.min > range.max;
  while (values[column] != (is_min ? range.min : range.max)) column++;
  return column;
}

// ---- Slabs --------------------------------------------------------------------------------------

static wg_status quantize_row(const wg_tensor *in, const wg_tensor *out, int64_t row,
                              int64_t first_row, float *workspace) {
  const size_t width = (size_t)wg_line_elements(in);
  const wg_dtype dtype = out->dtype;
  const bool signs = dtype == WG_UINT8;
  const float *values = read_row(in, row, workspace);
  // A value that is too small or too large for float32 still has a sign.
  for (size_t i = 0; signs && wg_exceeds_float32(in->dtype) && i < width; i++) {
    const double value = value_at(in, row, values, i);
    if (isfinite(value)) workspace[i] = value > 0;
  }
  const wg_extremes range = wg_find_extremes(values, width);
  size_t column = isnan(range.min) ? first_not_finite(values, width) : width;
  if (column < width)
    return refuse(dtype, value_at(in, row, values, column), first_row + row, column);

  encode_row(out, (size_t)row, values, width, workspace + width);
  // Every dtype holds float16's range. Beyond that, decoding shows whether anything overflowed.
  if (signs || (range.min >= -MAX_FLOAT16 && range.max <= MAX_FLOAT16)) return WG_OK;
  column = first_not_finite(read_row(out, row, workspace + width), width);
  if (column == width) return WG_OK;
  if (wg_holds_scales(dtype)) column = overflow_in_block(dtype, values, width, column);
  return refuse(dtype, values[column], first_row + row, column);
}

wg_status wg_quantize_slab(const wg_tensor *slab, int64_t first_row,
                           const wg_quantize_options *options, const wg_tensor *given,
                           void *workspace) {
  wg_tensor out;
  size_t workspace_bytes;
  WG_TRY(wg_quantize_result(slab, options, &out, &workspace_bytes));
  out.data = given->data;
  out.capacity = given->capacity;
  out.quant.scale = given->quant.scale;
  out.quant.capacity = given->quant.capacity;
  WG_TRY(wg_check_memory(slab, "the table"));
  WG_TRY(wg_check_memory(&out, "out"));
  // Empty rows still have a scale each.
  if (wg_line_elements(slab) == 0 && out.quant.capacity > 0)
    memset(out.quant.scale, 0, (size_t)wg_tensor_scales(&out) * sizeof(float));
  for (int64_t row = 0, rows = count_rows(slab); row < rows; row++)
    WG_TRY(quantize_row(slab, &out, row, first_row, workspace));
  return WG_OK;
}

wg_status wg_quantize(const wg_tensor *table, const wg_quantize_options *options,
                      const wg_tensor *out, void *workspace) {
  WG_KEEP_SUBNORMALS;
  return wg_quantize_slab(table, 0, options, out, workspace);
}

void wg_add_loss(wg_quantize_loss *loss, const wg_tensor *slab, const wg_tensor *quantized,
                 void *workspace) {
  const size_t width = (size_t)wg_line_elements(slab);
  wg_quantize_loss sums = *loss;
  for (int64_t row = 0, rows = count_rows(slab); row < rows; row++) {
    const float *given = read_row(slab, row, workspace);
    const float *kept = read_row(quantized, row, (float *)workspace + width);
    for (size_t i = 0; i < width; i++) {
      const double value = value_at(slab, row, given, i);
      const double error = fabs(value - kept[i]);
      sums.squared_error += error * error;
      sums.squared_values += value * value;
      if (error > sums.largest_error) sums.largest_error = error;
    }
  }
  *loss = sums;
}
