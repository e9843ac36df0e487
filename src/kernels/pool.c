// Pooling the rows of a tile. A strip of 16 columns stays in registers while every row is pooled
// into it, so no decoded row is ever stored.
#include <math.h>

#include "kernels/halves.h"
#include "kernels/kernels.h"

enum { STRIP = 16, STRIP_VECTORS = STRIP / 4 };

// What is done to a value besides adding it. Each combination in use is compiled by itself.
enum { BIASES = 1, WEIGHTS = 2, MAX = 4 };

// A float with these top 16 bits is 2^23 plus its low bits. Joining them to an unsigned code widens
// it, and the subtraction that then converts it takes the zero point off too.
enum { FLOAT_TOP = 0x4b00 };
#define FLOAT_BASE 0x1p23F

// A row, with the scale and so on of its current group.
typedef struct {
  const uint8_t *values;
  float weight, scale, bias;
  float base;  // the float that a code which stands for 0 is joined to
} member;

// The rows of a tile. `flip` makes their codes unsigned, by adding `centre` to each.
typedef struct {
  member rows[WG_TILE_ROWS], *end;
  uint8_t flip;
  float centre;
} members;

WG_INLINE void load_group_as(bool halves, members *in, const wg_tile *tile, size_t group) {
  const size_t at = group * tile->scales.step;
  const float base = FLOAT_BASE + in->centre;
  const member *const end = in->end;
  const uint8_t *const *item = tile->scales.rows;
  for (member *row = in->rows; row < end; row++, item++)
    row->scale = halves ? load_half(*item + at) : load_float(*item + at);
  item = tile->biases.rows;
  for (member *row = in->rows; tile->has_biases && row < end; row++, item++)
    row->bias = halves ? load_half(*item + at) : load_float(*item + at);
  item = tile->zero_points.rows;
  for (member *row = in->rows; !halves && tile->has_zero_points && row < end; row++, item++)
    row->base = base + (float)(int32_t)load_u32(*item + at);
}

static void load_group(members *in, const wg_tile *restrict tile, size_t group) {
  if (tile->half_scales) {
    load_group_as(true, in, tile, group);
  } else {
    load_group_as(false, in, tile, group);
  }
}

WG_INLINE f32x16 load_floats(wg_encoding encoding, const uint8_t *row, size_t column) {
  if (encoding == WG_AS_FLOAT32) {
    const float *at = (const float *)row + column;
    return (f32x16){{load_f32(at), load_f32(at + 4), load_f32(at + 8), load_f32(at + 12)}};
  }
  const uint8_t *at = row + column * sizeof(uint16_t);
  const u16x8 first = (u16x8)load(at), second = (u16x8)load(at + VECTOR_BYTES);
  if (encoding == WG_AS_FLOAT16)
    return join_floats(floats_from_any_f16(first), floats_from_any_f16(second));
  return join_floats(floats_from_bf16(first), floats_from_bf16(second));
}

WG_INLINE f32x16 load_codes(wg_encoding encoding, int steps, const member *row, size_t column,
                            u8x16 flip) {
  const u8x16 codes =
      encoding == WG_AS_UINT8
          ? load(row->values + column) ^ flip
          : split_fields((u8x16)(u64x2){load_u64(row->values + column / 2)} ^ flip, 4);
  f32x16 values;
  WG_UNROLL
  for (size_t v = 0; v < STRIP_VECTORS; v++) {
    const u16x8 words = (u16x8)(v < 2 ? interleave_low : interleave_high)(codes, (u8x16){0});
    const f32x4 code = (f32x4)(v % 2 ? join_high : join_low)(words, all_u16(FLOAT_TOP));
    values.quarter[v] = (code - row->base) * row->scale + (steps & BIASES ? row->bias : NO_BIAS);
  }
  return values;
}

WG_INLINE f32x4 take_in(int steps, f32x4 so_far, f32x4 next, const member *row) {
  if (steps & MAX) return max_f32(so_far, next);
  return so_far + (steps & WEIGHTS ? next * row->weight : next);
}

// Adds a strip of float16 rows for as long as all its values are normal. Gives the row after those.
WG_INLINE const member *add_normal_f16(f32x4 *strip, const member *row, const member *end,
                                       size_t column) {
  do {
    const uint8_t *at = row->values + column * sizeof(uint16_t);
    const u16x8 first = (u16x8)load(at), second = (u16x8)load(at + VECTOR_BYTES);
    const f32x16 values =
        join_floats(floats_from_normal_f16(first), floats_from_normal_f16(second));
    if (!all_normal_f16(first, second)) break;
    WG_UNROLL
    for (size_t v = 0; v < STRIP_VECTORS; v++)
      strip[v] = take_in(WEIGHTS, strip[v], values.quarter[v], row);
  } while (++row < end);
  return row;
}

// Pools whole strips, from `column` up to `end`.
WG_INLINE void pool_strips(wg_encoding encoding, int steps, float *out, const members *in,
                           size_t column, size_t end) {
  const u8x16 flip = (u8x16){0} + in->flip;
  const member *const last = in->end;
  do {
    f32x4 strip[STRIP_VECTORS];
    WG_UNROLL
    for (size_t v = 0; v < STRIP_VECTORS; v++) strip[v] = load_f32(out + column + 4 * v);
    const member *row = in->rows;
    if (encoding == WG_AS_FLOAT16) row = add_normal_f16(strip, row, last, column);
    for (; row < last; row++) {
      const f32x16 values = wg_is_coded(encoding) ? load_codes(encoding, steps, row, column, flip)
                                                  : load_floats(encoding, row->values, column);
      WG_UNROLL
      for (size_t v = 0; v < STRIP_VECTORS; v++)
        strip[v] = take_in(steps, strip[v], values.quarter[v], row);
    }
    WG_UNROLL
    for (size_t v = 0; v < STRIP_VECTORS; v++) store_f32(out + column + 4 * v, strip[v]);
  } while ((column += STRIP) < end);
}

typedef void strip_kernel(float *out, const members *in, size_t column, size_t end);

#define STRIP_KERNEL(name, encoding, steps)                                    \
  static void name(float *out, const members *in, size_t column, size_t end) { \
    pool_strips(encoding, steps, out, in, column, end);                        \
  }
STRIP_KERNEL(max_float32, WG_AS_FLOAT32, MAX)
STRIP_KERNEL(sum_float32, WG_AS_FLOAT32, WEIGHTS)
STRIP_KERNEL(sum_weighted_float16, WG_AS_FLOAT16, WEIGHTS)
STRIP_KERNEL(sum_bfloat16, WG_AS_BFLOAT16, WEIGHTS)
STRIP_KERNEL(sum_bytes, WG_AS_UINT8, 0)
STRIP_KERNEL(sum_biased_bytes, WG_AS_UINT8, BIASES)
STRIP_KERNEL(sum_weighted_bytes, WG_AS_UINT8, BIASES | WEIGHTS)
STRIP_KERNEL(sum_nibbles, WG_AS_UINT4, 0)
STRIP_KERNEL(sum_biased_nibbles, WG_AS_UINT4, BIASES)
STRIP_KERNEL(sum_weighted_nibbles, WG_AS_UINT4, BIASES | WEIGHTS)

// Moving a float16's bits into place gives 2^-112 times its value, subnormal or not, and sums of
// those round as the true sums do. Only infinity and NaN come out wrong, so their strip is redone.
static void sum_float16(float *out, const members *in, size_t column, size_t end) {
  const member *const last = in->end;
  do {
    f32x4 strip[STRIP_VECTORS];
    WG_UNROLL
    for (size_t v = 0; v < STRIP_VECTORS; v++)
      strip[v] = load_f32(out + column + 4 * v) * all_f32(0x1p-112F);
    u16x8 largest = {0};
    const member *row = in->rows;
    do {
      WG_UNROLL
      for (size_t v = 0; v < STRIP_VECTORS; v += 2) {
        const u16x8 halves = (u16x8)load(row->values + column * sizeof(uint16_t) + 8 * v);
        const f32x8 moved =
            floats_from_halves(halves << 13, (u16x8)((i16x8)halves >> 3) & all_u16(0x8fff));
        strip[v] += moved.low;
        strip[v + 1] += moved.high;
        largest = max_u16(largest, halves + halves);
      }
    } while (++row < last);
    if (any_lane((i32x4)(largest > 2 * F16_LARGEST_FINITE))) {
      sum_weighted_float16(out, in, column, column + STRIP);
      continue;
    }
    WG_UNROLL
    for (size_t v = 0; v < STRIP_VECTORS; v++)
      store_f32(out + column + 4 * v, strip[v] * all_f32(0x1p112F));
  } while ((column += STRIP) < end);
}

static strip_kernel *sum_kernel(const wg_tile *tile, bool weighted) {
  if (tile->encoding == WG_AS_FLOAT32) return sum_float32;
  if (tile->encoding == WG_AS_FLOAT16) return weighted ? sum_weighted_float16 : sum_float16;
  if (tile->encoding == WG_AS_BFLOAT16) return sum_bfloat16;
  const bool nibbles = tile->encoding >= WG_AS_INT4;
  if (weighted) return nibbles ? sum_weighted_nibbles : sum_weighted_bytes;
  if (tile->has_biases) return nibbles ? sum_biased_nibbles : sum_biased_bytes;
  return nibbles ? sum_nibbles : sum_bytes;
}

// Pools float32 rows that are narrower than a strip.
static void pool_narrow(int steps, float *out, const members *in, size_t width) {
  for (size_t column = 0; column < width;) {
    const bool four = column + 4 <= width;
    f32x4 pooled = four ? load_f32(out + column) : splat(out[column]);
    for (const member *row = in->rows; row < in->end; row++) {
      const float *at = (const float *)row->values + column;
      pooled = take_in(steps, pooled, four ? load_f32(at) : splat(*at), row);
    }
    if (four) store_f32(out + column, pooled);
    out[column] = pooled[0];
    column += four ? 4 : 1;
  }
}

// Pools float32 rows without a vector unit, where strips would only spill to the stack.
static void pool_one_by_one(float *out, const wg_tile *tile, bool maxima, const float *weights) {
  const size_t width = tile->width;
  for (size_t r = 0; r < tile->count; r++) {
    const float *row = (const float *)tile->values.rows[r];
    if (maxima) {
      for (size_t i = 0; i < width; i++) out[i] = out[i] < row[i] ? row[i] : out[i];
    } else if (weights) {
      for (size_t i = 0; i < width; i++) out[i] += row[i] * weights[r];
    } else {
      for (size_t i = 0; i < width; i++) out[i] += row[i];
    }
  }
}

void wg_pool(float *out, const wg_tile *tile, bool maxima, const float *weights) {
  if (WG_BARE_METAL) {
    pool_one_by_one(out, tile, maxima, weights);
    return;
  }
  const wg_encoding encoding = tile->encoding;
  const size_t width = tile->width, whole = width - width % STRIP;
  members in;
  in.end = in.rows + tile->count;
  in.flip = encoding == WG_AS_INT8 ? 0x80 : encoding == WG_AS_INT4 ? 0x88 : 0;
  in.centre = encoding == WG_AS_INT4 ? 8 : in.flip;
  for (size_t r = 0; r < tile->count; r++) {
    in.rows[r] = (member){tile->values.rows[r], weights ? weights[r] : 1, 1, NO_BIAS,
                          FLOAT_BASE + in.centre};
  }
  if (width < STRIP) {
    pool_narrow(maxima ? MAX : WEIGHTS, out, &in, width);
    return;
  }
  strip_kernel *const kernel = maxima ? max_float32 : sum_kernel(tile, weights);
  const size_t group = tile->scales.step > 0 ? tile->group : width;
  for (size_t column = 0, g = 0; column < width; column += group, g++) {
    if (wg_is_coded(encoding)) load_group(&in, tile, g);
    if (column < whole) kernel(out, &in, column, whole - column < group ? whole : column + group);
  }
  if (whole == width) return;
  // One more strip ends with the row. The columns that it does again are put back.
  f32x4 done[STRIP_VECTORS];
  WG_UNROLL
  for (size_t v = 0; v < STRIP_VECTORS; v++) done[v] = load_f32(out + whole - STRIP + 4 * v);
  kernel(out, &in, width - STRIP, width);
  WG_UNROLL
  for (size_t v = 0; v < STRIP_VECTORS; v++) store_f32(out + whole - STRIP + 4 * v, done[v]);
}

void wg_add_row(float *sum, const float *row, size_t width) {
  size_t i = 0;
  for (; i + 4 <= width; i += 4) store_f32(sum + i, load_f32(sum + i) + load_f32(row + i));
  for (; i < width; i++) sum[i] += row[i];
}

void wg_divide(float *row, size_t width, float divisor) {
  size_t i = 0;
  for (; i + 4 <= width; i += 4) store_f32(row + i, load_f32(row + i) / divisor);
  for (; i < width; i++) row[i] /= divisor;
}

// This sums in float64, where the square of any float is neither infinite nor zero.
void wg_normalize(float *row, size_t width) {
  const size_t whole = width & ~(size_t)3;
  f64x4 squares = {0};
  for (size_t i = 0; i < whole; i += 4) {
    const f64x4 values = __builtin_convertvector(load_f32(row + i), f64x4);
    squares += values * values;
  }
  double sum = squares[0] + squares[1] + squares[2] + squares[3];
  for (size_t i = whole; i < width; i++) sum += (double)row[i] * row[i];
  if (sum == 0) return;

  const double factor = 1 / sqrt(sum);
  for (size_t i = 0; i < whole; i += 4) {
    const f64x4 values = __builtin_convertvector(load_f32(row + i), f64x4);
    store_f32(row + i, __builtin_convertvector(values * factor, f32x4));
  }
  for (size_t i = whole; i < width; i++) row[i] = (float)(row[i] * factor);
}
