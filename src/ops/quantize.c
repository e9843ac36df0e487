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
  WG_REQUIRE(has_own_scales(dtype) || (dtype >= WG_Q4_0 && dtype <= WG_Q8_0) ||
                 dtype == WG_FLOAT32 || dtype == WG_FLOAT16 || dtype == WG_BFLOAT16 ||
                 dtype == WG_BOOL,
             WG_UNSUPPORTED_TYPE,
             "quantize gives int8, int4, q8_0, q4_0, q4_1, q5_0, q5_1, float32, float16, bfloat16 "
             "or bits, not %s",
             wg_dtype_name(dtype));
  WG_REQUIRE(options->block_size == 0 || has_own_scales(dtype), WG_INVALID_ARGUMENT,
             "blockSize is for int8 and int4");
  return WG_OK;
}

wg_status wg_quantize_result(const wg_tensor *table, const wg_quantize_options *options,
                             wg_tensor *result, size_t *workspace_bytes) {
  WG_TRY(wg_tensor_check(table));
  WG_TRY(check_options(options));
  WG_TRY(wg_check_decodable(table, "quantised"));
  const int last = table->shape.rank - 1;
  WG_REQUIRE(last == 0 || last == 1, WG_INVALID_ARGUMENT,
             "quantize takes a vector or a table of rank 2, not shape %s",
             wg_shape_text(&table->shape));
  // The workspace holds a row before and after, as float32. Packing int4 borrows the second.
  const wg_tensor rows = {.dtype = WG_FLOAT32, .shape = {2, {2, table->shape.dims[last]}}};
  WG_TRY(wg_tensor_check_fits(&rows));
  *workspace_bytes = (size_t)wg_tensor_bytes(&rows);

  *result = (wg_tensor){.dtype = options->dtype, .shape = table->shape};
  if (options->dtype == WG_BOOL) {
    result->dtype = WG_UINT8;
    result->shape.dims[last] = (result->shape.dims[last] + 7) / 8;
  } else if (options->block_size != 0) {
    result->quant =
        (wg_quant){.form = WG_QUANT_BLOCKED, .axis = last, .block_size = options->block_size};
  } else if (has_own_scales(options->dtype)) {
    result->quant.form = last ? WG_QUANT_PER_AXIS : WG_QUANT_PER_TENSOR;
  }
  return wg_tensor_check(result);
}

// A table or a vector, with an iterator over all its rows. It skips empty rows, which may be
// billions.
typedef struct {
  wg_tensor table;
  wg_row_layout layout;
  wg_rows rows;
} whole_table;

static void open_rows(whole_table *whole, const wg_tensor *tensor) {
  whole->table = tensor->shape.rank == 1 ? wg_as_one_row(tensor) : *tensor;
  whole->layout = wg_row_layout_of(&whole->table);
  const size_t count = whole->layout.width ? (size_t)whole->table.shape.dims[0] : 0;
  wg_rows_of_list(&whole->rows, &whole->table, &whole->layout, NULL, count);
}

// Gives a value before it was rounded to float32. `floats` is its row after that.
static double value_at(const whole_table *whole, int64_t row, const float *floats, size_t column) {
  if (!wg_exceeds_float32(whole->table.dtype)) return floats[column];
  double value;
  wg_decode_doubles(&whole->table, row * (int64_t)whole->layout.width + (int64_t)column, 1, &value);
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
  const size_t row_bytes = (size_t)wg_bytes_for(dtype, wg_line_elements(out));
  if (has_own_scales(dtype)) {
    encode_integers(out, row, values, width, spare);
    return;
  }
  uint8_t *to = (uint8_t *)out->data + row * row_bytes;
  if (dtype == WG_FLOAT32) {
    memcpy(to, values, row_bytes);
  } else if (dtype == WG_UINT8) {
    wg_encode_signs(to, values, width);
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

// Finds the value that made a GGUF block's scale or minimum overflow, which spoils the whole block.
static size_t overflow_in_block(wg_dtype dtype, const float *values, size_t column) {
  const size_t block = (size_t)wg_block_elements(dtype);
  column -= column % block;
  const wg_extremes range = wg_find_extremes(values + column, block);
  const bool stores_min = dtype == WG_Q4_1 || dtype == WG_Q5_1;
  const bool is_min = stores_min ? fabsf(range.min) >= FLOAT16_OVERFLOW : -range.min > range.max;
  while (values[column] != (is_min ? range.min : range.max)) column++;
  return column;
}

// ---- Slabs --------------------------------------------------------------------------------------

static wg_status quantize_row(const whole_table *in, const whole_table *out, int64_t first_row,
                              float *workspace) {
  const int64_t row = in->rows.tile[0];
  const size_t width = in->layout.width;
  const wg_dtype dtype = out->table.dtype;
  const bool signs = dtype == WG_UINT8;
  const float *values = wg_row_floats(&in->rows, row, workspace);
  // A value that is too small or too large for float32 still has a sign.
  for (size_t i = 0; signs && wg_exceeds_float32(in->table.dtype) && i < width; i++) {
    const double value = value_at(in, row, values, i);
    if (isfinite(value)) workspace[i] = value > 0;
  }
  const wg_extremes range = wg_find_extremes(values, width);
  size_t column = isnan(range.min) ? first_not_finite(values, width) : width;
  if (column < width)
    return refuse(dtype, value_at(in, row, values, column), first_row + row, column);

  encode_row(&out->table, (size_t)row, values, width, workspace + width);
  // Every dtype holds float16's range. Beyond that, decoding shows whether anything overflowed.
  if (signs || (range.min >= -MAX_FLOAT16 && range.max <= MAX_FLOAT16)) return WG_OK;
  column = first_not_finite(wg_row_floats(&out->rows, row, workspace + width), width);
  if (column == width) return WG_OK;
  if (wg_is_gguf(dtype)) column = overflow_in_block(dtype, values, column);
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
  whole_table before, after;
  open_rows(&before, slab);
  open_rows(&after, &out);
  // Empty rows still have a scale each.
  if (before.layout.width == 0 && out.quant.capacity > 0)
    memset(out.quant.scale, 0, (size_t)wg_tensor_scales(&out) * sizeof(float));
  while (wg_rows_next(&before.rows, 1) > 0)
    WG_TRY(quantize_row(&before, &after, first_row, workspace));
  return WG_OK;
}

wg_status wg_quantize(const wg_tensor *table, const wg_quantize_options *options,
                      const wg_tensor *out, void *workspace) {
  WG_KEEP_SUBNORMALS;
  return wg_quantize_slab(table, 0, options, out, workspace);
}

void wg_add_loss(wg_quantize_loss *loss, const wg_tensor *slab, const wg_tensor *quantized,
                 void *workspace) {
  whole_table before, after;
  open_rows(&before, slab);
  open_rows(&after, quantized);
  const size_t width = before.layout.width;
  wg_quantize_loss sums = *loss;
  while (wg_rows_next(&before.rows, 1) > 0) {
    const int64_t row = before.rows.tile[0];
    const float *given = wg_row_floats(&before.rows, row, workspace);
    const float *kept = wg_row_floats(&after.rows, row, (float *)workspace + width);
    for (size_t i = 0; i < width; i++) {
      const double value = value_at(&before, row, given, i);
      const double error = fabs(value - kept[i]);
      sums.squared_error += error * error;
      sums.squared_values += value * value;
      if (error > sums.largest_error) sums.largest_error = error;
    }
  }
  *loss = sums;
}
