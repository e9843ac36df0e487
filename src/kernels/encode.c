// Encoding float32 as the narrower types.
#include <math.h>

#include "kernels/halves.h"
#include "kernels/kernels.h"
#include "kernels/simd.h"

enum { BLOCK = 32 };

// Added to a float of at most 2^22, it leaves the nearest integer, ties to even, in the low bits.
#define ROUNDER 0x1.8p23F

// Loads four values. If fewer are left, the last one fills the other lanes.
WG_INLINE f32x4 load_some(const float *values, size_t left) {
  if (WG_LIKELY(left >= 4)) return load_f32(values);
  const float last = values[left - 1];
  return (f32x4){values[0], values[left > 1], last, last};
}

// Stores the lowest 1 or 2 bytes of each lane, for up to four lanes.
WG_INLINE void store_some(void *out, i32x4 lanes, size_t bytes, size_t left) {
  const u8x16 narrow =
      look_up((u8x16)lanes, bytes == 1 ? (u8x16){0, 4, 8, 12} : (u8x16){0, 1, 4, 5, 8, 9, 12, 13});
  const uint64_t word = ((u64x2)narrow)[0];
  if (WG_LIKELY(left >= 4)) {
    memcpy(out, &word, 4 * bytes);
    return;
  }
  // A call to memcpy here would make the loop around it keep its constants in memory.
  for (size_t i = 0; i < left * bytes; i++) ((uint8_t *)out)[i] = (uint8_t)(word >> 8 * i);
}

WG_INLINE i32x4 choose(i32x4 truths, i32x4 yes, i32x4 no) {
  return (truths & yes) | (~truths & no);
}

wg_extremes wg_find_extremes(const float *values, size_t count) {
  f32x4 min = splat(*values), max = min;
  u32x4 largest = {0};  // as bits, where NaN and infinity are above all else
  size_t i = 0;
  // Four vectors meet before they join the running values, so that the next four need not wait.
  for (; i + 16 <= count; i += 16) {
    const f32x4 a = load_f32(values + i), b = load_f32(values + i + 4);
    const f32x4 c = load_f32(values + i + 8), d = load_f32(values + i + 12);
    min = min_f32(min, min_f32(min_f32(a, b), min_f32(c, d)));
    max = max_f32(max, max_f32(max_f32(a, b), max_f32(c, d)));
    largest = max_u32(largest, max_u32(max_u32((u32x4)magnitudes(a), (u32x4)magnitudes(b)),
                                       max_u32((u32x4)magnitudes(c), (u32x4)magnitudes(d))));
  }
  for (; i < count; i += 4) {
    const f32x4 four = load_some(values + i, count - i);
    min = min_f32(min, four);
    max = max_f32(max, four);
    largest = max_u32(largest, (u32x4)magnitudes(four));
  }
  if (any_lane(~((f32x4)largest < INFINITY))) return (wg_extremes){NAN, NAN};
  wg_extremes found = {min[0], max[0]};
  WG_UNROLL
  for (int lane = 1; lane < 4; lane++) {
    if (min[lane] < found.min) found.min = min[lane];
    if (max[lane] > found.max) found.max = max[lane];
  }
  return found;
}

static float largest_magnitude(wg_extremes range) {
  return fabsf(range.max < -range.min ? range.min : range.max);
}

// Rounds away the lowest bits of floats that are not negative. Ties go to even.
WG_INLINE i32x4 round_off(f32x4 sizes, int bits) {
  const u32x4 word = (u32x4)sizes;
  return (i32x4)((word + all_u32((1U << (bits - 1)) - 1) + (word >> bits & all_u32(1))) >> bits);
}

WG_INLINE i32x4 halves_from_floats(wg_dtype dtype, f32x4 values) {
  enum { SIGN = 0x8000, INFINITE = 0x7c00, QUIET_NAN = 0x7e00, BRAIN_NAN = 0x7fc0 };
  const f32x4 sizes = magnitudes(values);
  i32x4 bits = round_off(sizes, 16);
  if (dtype == WG_FLOAT16) {
    const i32x4 normal = round_off(sizes, 13) - (i32x4)all_u32((127 - 15) << 10);
    // Adding a half leaves a value's multiple of 2^-24 in the low bits.
    const i32x4 subnormal = (i32x4)(sizes + all_f32(0.5F)) - (i32x4)all_f32(0.5F);
    bits = choose(sizes < all_f32(0x1p-14F), subnormal, min_i32(normal, (i32x4)all_u32(INFINITE)));
  }
  const i32x4 not_a_number = (i32x4)all_u32(dtype == WG_FLOAT16 ? QUIET_NAN : BRAIN_NAN);
  return choose(sizes <= all_f32(INFINITY), bits, not_a_number) |
         (i32x4)((u32x4)values >> 16 & all_u32(SIGN));
}

WG_INLINE void encode_halves(wg_dtype dtype, uint16_t *out, const float *values, size_t count) {
  for (size_t i = 0; i < count; i += 4) {
    store_some(out + i, halves_from_floats(dtype, load_some(values + i, count - i)), 2, count - i);
  }
}

void wg_encode_halves(uint16_t *out, wg_dtype dtype, const float *values, size_t count) {
  if (dtype == WG_FLOAT16) {
    encode_halves(WG_FLOAT16, out, values, count);
  } else {
    encode_halves(WG_BFLOAT16, out, values, count);
  }
}

float wg_encode_symmetric(int8_t *out, const float *values, size_t count, float limit) {
  const float scale = largest_magnitude(wg_find_extremes(values, count)) / limit;
  const float divisor = scale > 0 ? scale : 1;
  for (size_t i = 0; i < count; i += 4) {
    // A scale that is subnormal may have been rounded down by enough to need the limits.
    const f32x4 exact = load_some(values + i, count - i) / divisor;
    const f32x4 within = max_f32(min_f32(exact, splat(limit)), splat(-limit));
    store_some(out + i, (i32x4)(within + all_f32(ROUNDER)), 1, count - i);
  }
  return scale;
}

void wg_pack_nibbles(uint8_t *out, uint64_t first, const int8_t *codes, size_t count) {
  out += first / 2;
  size_t i = first % 2;
  if (i) *out++ |= (uint8_t)((unsigned)codes[0] << 4);
  for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES, out += VECTOR_BYTES / 2) {
    const u16x8 pairs = (u16x8)(load(codes + i) & 15);
    const u8x16 packed = look_up((u8x16)(pairs | pairs >> 4), (u8x16){0, 2, 4, 6, 8, 10, 12, 14});
    memcpy(out, &packed, VECTOR_BYTES / 2);
  }
  for (; i + 2 <= count; i += 2)
    *out++ = (uint8_t)(((unsigned)codes[i] & 15) | (unsigned)codes[i + 1] << 4);
  if (i < count) *out = codes[i] & 15;
}

// Writes each value's distance from `min` in steps of 1 / `inverse`, from 0 to `top`.
static void encode_above(void *out, const float *values, size_t count, float min, float inverse,
                         float top) {
  for (size_t i = 0; i < count; i += 4) {
    const f32x4 exact = (load_some(values + i, count - i) - min) * inverse;
    const f32x4 within = max_f32(min_f32(exact, splat(top)), splat(0));
    store_some((uint8_t *)out + i, (i32x4)(within + all_f32(ROUNDER)), 1, count - i);
  }
}

// Stores a float16, and gives the value that it has.
WG_INLINE float store_half(uint8_t *to, float value) {
  uint16_t half;
  wg_encode_halves(&half, WG_FLOAT16, &value, 1);
  memcpy(to, &half, sizeof half);
  return load_half(to);
}

void wg_encode_rowwise(uint8_t *row, wg_dtype dtype, const float *values, size_t count,
                       int8_t *spare) {
  const wg_extremes range = wg_find_extremes(values, count);
  if (dtype == WG_ROWWISE8) {
    const float span = range.max - range.min, tail[] = {span / 255, range.min};
    encode_above(row, values, count, range.min, 255 / (span + 1e-8F), 255);
    memcpy(row + count, tail, sizeof tail);
    return;
  }
  uint8_t *tail = row + count / 2;
  const float min = store_half(tail + 2, range.min);
  float scale = store_half(tail, (range.max - min) / 15);
  if (scale == 0) scale = store_half(tail, 1);
  encode_above(spare, values, count, min, 1 / scale, 15);
  wg_pack_nibbles(row, 0, spare, count);
}

// ggml multiplies by the inverse of the scale, which it then stores as float16.
static float store_scale(uint8_t *block, float scale) {
  store_half(block, scale);
  return scale == 0 ? 0 : 1 / scale;
}

// Rounds towards zero. A subnormal scale or an overflow can give NaN or infinity, which become 0.
WG_INLINE i32x4 truncate_codes(f32x4 values) {
  return __builtin_convertvector((f32x4)((i32x4)values & (magnitudes(values) < INFINITY)), i32x4);
}

// Ties go away from zero here.
static void encode_q8_0(uint8_t *block, const float *values, wg_extremes range) {
  const float inverse = store_scale(block, largest_magnitude(range) / 127);
  for (size_t i = 0; i < BLOCK; i += 4) {
    const f32x4 exact = load_f32(values + i) * inverse;
    store_some(block + 2 + i, truncate_codes(exact * 2) - truncate_codes(exact), 1, 4);
  }
}

// The layouts are in unpack_gguf_32.c. Without a bias, the scale takes the sign that gives code 0
// to the first value of the largest magnitude.
static void encode_nibbles(uint8_t *block, const float *values, wg_extremes range, bool has_bias,
                           bool has_fifth) {
  const int top = has_fifth ? 31 : 15;
  const float centre = has_bias ? 0 : (float)(top + 1) / 2;
  const float bias = has_bias ? range.min : 0;
  const float *largest = values;
  while (!has_bias && fabsf(*largest) != largest_magnitude(range)) largest++;
  const float inverse =
      store_scale(block, has_bias ? (range.max - bias) / (float)top : *largest / -centre);
  if (has_bias) store_scale(block + 2, bias);
  uint8_t codes[BLOCK];
  for (size_t i = 0; i < BLOCK; i += 4) {
    const i32x4 four = truncate_codes((load_f32(values + i) - bias) * inverse + (centre + 0.5F));
    store_some(codes + i, min_i32(four, (i32x4){0} + top), 1, 4);
  }
  block += has_bias ? 4 : 2;
  if (has_fifth) {
    uint32_t fifth = 0;
    for (int i = 0; i < BLOCK; i++) fifth |= (uint32_t)(codes[i] >> 4) << i;
    memcpy(block, &fifth, sizeof fifth);
    block += sizeof fifth;
  }
  store(block, (load(codes) & 15) | (u8x16)((u16x8)(load(codes + BLOCK / 2) & 15) << 4));
}

void wg_encode_gguf(uint8_t *block, wg_dtype dtype, const float *values) {
  const wg_extremes range = wg_find_extremes(values, BLOCK);
  if (dtype == WG_Q8_0) {
    encode_q8_0(block, values, range);
  } else {
    encode_nibbles(block, values, range, dtype == WG_Q4_1 || dtype == WG_Q5_1,
                   dtype == WG_Q5_0 || dtype == WG_Q5_1);
  }
}

void wg_encode_signs(uint8_t *out, const float *values, size_t count) {
  const i32x4 high = {128, 64, 32, 16}, low = {8, 4, 2, 1};
  size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    const u64x2 bits =
        (u64x2)(((load_f32(values + i) > 0) & high) | ((load_f32(values + i + 4) > 0) & low));
    const uint64_t both = bits[0] | bits[1];
    *out++ = (uint8_t)(both | both >> 32);
  }
  if (i < count) *out = 0;
  for (; i < count; i++) *out |= (uint8_t)((values[i] > 0) << (7 - i % 8));
}
