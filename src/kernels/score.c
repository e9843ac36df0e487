// Scoring rows of floats or of bits against a query. Four rows share each load of the query.
#include "kernels/halves.h"
#include "kernels/kernels.h"

enum { ROWS = WG_SCORED_ROWS, STEP = 8 };

// Loads eight columns. `kept` has all ones in the 16-bit lane of each that counts.
WG_INLINE f32x8 load_eight(wg_encoding encoding, const uint8_t *row, size_t column, bool masked,
                           u16x8 kept) {
  f32x8 values;
  if (encoding == WG_AS_FLOAT32) {
    values =
        (f32x8){load_f32((const float *)row + column), load_f32((const float *)row + column + 4)};
  } else {
    const u16x8 halves = (u16x8)load(row + column * sizeof(uint16_t));
    values = encoding == WG_AS_FLOAT16 ? floats_from_normal_f16(halves) : floats_from_bf16(halves);
  }
  if (!masked) return values;
  return (f32x8){(f32x4)((u32x4)values.low & join_low(kept, kept)),
                 (f32x4)((u32x4)values.high & join_high(kept, kept))};
}

typedef struct {
  const uint8_t *rows[ROWS];
  f32x4 dots[ROWS], squares[ROWS];
} float_sums;

WG_INLINE void add_eight(wg_encoding encoding, float_sums *sums, const float *query, size_t column,
                         bool masked, u16x8 kept) {
  const f32x4 first = load_f32(query + column), second = load_f32(query + column + 4);
  WG_UNROLL
  for (size_t r = 0; r < ROWS; r++) {
    const f32x8 row = load_eight(encoding, sums->rows[r], column, masked, kept);
    sums->dots[r] += row.low * first + row.high * second;
    sums->squares[r] += row.low * row.low + row.high * row.high;
  }
}

// Only float32 rows may be narrower than a step.
WG_INLINE void estimate(wg_encoding encoding, bool with_lengths, wg_estimates *out,
                        const wg_tile *tile, const float *query) {
  const size_t width = tile->width;
  const u16x8 tail = (u16x8)last_bytes(width % STEP * sizeof(uint16_t));
  for (size_t first = 0; first < tile->count; first += ROWS) {
    const uint8_t *const *rows = tile->values.rows + first;
    float_sums sums = {.rows = {rows[0], rows[1], rows[2], rows[3]}};
    size_t at = 0;
    for (; at + STEP <= width; at += STEP) add_eight(encoding, &sums, query, at, false, tail);
    if (at > 0 && at < width) add_eight(encoding, &sums, query, width - STEP, true, tail);
    f32x4 dots = sum_each_f32(sums.dots), squares = sum_each_f32(sums.squares);
    for (; encoding == WG_AS_FLOAT32 && width < STEP && at < width; at++) {
      f32x4 column = {0};
      WG_UNROLL
      for (size_t r = 0; r < ROWS; r++) column[r] = ((const float *)rows[r])[at];
      dots += column * query[at];
      squares += column * column;
    }
    store_f32(out->dots[0] + first, dots);
    if (!with_lengths) continue;
    // An infinity or a NaN of float16 was read as 2^16 or more.
    if (encoding == WG_AS_FLOAT16) squares = (f32x4)((i32x4)squares | (squares >= 0x1p32F));
    store_f32(out->squares + first, squares);
    store_f32(out->sizes + first, squares);
  }
}

void wg_estimate_floats(wg_estimates *out, const wg_tile *tile, const float *query,
                        wg_estimate_mode mode) {
  const wg_encoding encoding = WG_BARE_METAL ? WG_AS_FLOAT32 : tile->encoding;
  // clang-format off
  if (mode == WG_ESTIMATE_DOTS)        estimate(WG_AS_FLOAT32, false, out, tile, query);
  else if (encoding == WG_AS_FLOAT16)  estimate(WG_AS_FLOAT16, true, out, tile, query);
  else if (encoding == WG_AS_BFLOAT16) estimate(WG_AS_BFLOAT16, true, out, tile, query);
  else                                 estimate(WG_AS_FLOAT32, true, out, tile, query);
  // clang-format on
}

WG_INLINE void load_four(f64x4 *out, wg_vector vector, size_t at) {
  if (vector.doubles) {
    memcpy(out, vector.doubles + at, sizeof *out);
  } else {
    *out = __builtin_convertvector(load_f32(vector.floats + at), f64x4);
  }
}

wg_exact_sums wg_sum_exactly(wg_vector a, wg_vector b, size_t width) {
  f64x4 dots = {0}, squares = {0}, distances = {0};
  size_t at = 0;
  for (; at + 4 <= width; at += 4) {
    f64x4 x, y;
    load_four(&x, a, at);
    load_four(&y, b, at);
    dots += x * y;
    squares += x * x;
    distances += (x - y) * (x - y);
  }
  wg_exact_sums sums = {dots[0] + dots[1] + dots[2] + dots[3],
                        squares[0] + squares[1] + squares[2] + squares[3],
                        distances[0] + distances[1] + distances[2] + distances[3]};
  for (; at < width; at++) {
    const double x = a.doubles ? a.doubles[at] : a.floats[at];
    const double y = b.doubles ? b.doubles[at] : b.floats[at];
    sums.dot += x * y;
    sums.squares += x * x;
    sums.distance += (x - y) * (x - y);
  }
  return sums;
}

// This counts 64-bit words, because engines emulate SIMD128's popcount with slower byte shuffles.
uint32_t wg_count_differing_bits(uint32_t *out, const uint8_t *table, const int64_t *rows,
                                 size_t count, const uint8_t *query, size_t row_bytes) {
  uint32_t min = UINT32_MAX;
  for (const uint32_t *end = out + count; out < end; out += ROWS, rows += ROWS) {
    const uint8_t *starts[ROWS];
    uint64_t counts[ROWS] = {0};
    WG_UNROLL
    for (size_t r = 0; r < ROWS; r++) starts[r] = table + (size_t)rows[r] * row_bytes;
    size_t at = 0;
    for (; at + sizeof(uint64_t) <= row_bytes; at += sizeof(uint64_t)) {
      const uint64_t word = load_u64(query + at);
      WG_UNROLL
      for (size_t r = 0; r < ROWS; r++)
        counts[r] += (uint64_t)__builtin_popcountll(load_u64(starts[r] + at) ^ word);
    }
    for (; at < row_bytes; at++) {
      WG_UNROLL
      for (size_t r = 0; r < ROWS; r++)
        counts[r] += (uint64_t)__builtin_popcount(starts[r][at] ^ query[at]);
    }
    WG_UNROLL
    for (size_t r = 0; r < ROWS; r++) {
      out[r] = (uint32_t)counts[r];
      if (out[r] < min) min = out[r];
    }
  }
  return min;
}
