// 128-bit vectors. Arithmetic is written with C's operators, and the few operations that have none
// are below. Without SIMD128 the compiler takes the same vectors apart into scalars, which is how
// the fuzzers run natively and how the benchmark shows what SIMD gives.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#elif defined(__SSE2__) && !defined(__wasm__)
#include <emmintrin.h>
#endif

// Marks a body that is compiled once for each value of a constant argument.
#define WG_INLINE static inline __attribute__((always_inline))

// Goes before a loop of a constant count, so that the arrays it indexes become registers.
#ifdef __clang__
#define WG_UNROLL _Pragma("clang loop unroll(full)")
#else
#define WG_UNROLL _Pragma("GCC unroll 16")
#endif

#define WG_LIKELY(condition) __builtin_expect(!!(condition), 1)

// Adding it changes no value, not even a zero's sign, so the compiler drops the addition.
#define NO_BIAS (-0.0F)

enum { VECTOR_BYTES = 16, CACHE_LINE_BYTES = 64 };

typedef int8_t i8x16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint8_t u8x16 __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t i16x8 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t u16x8 __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t i32x4 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t u32x4 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t u64x2 __attribute__((vector_size(VECTOR_BYTES)));
typedef float f32x4 __attribute__((vector_size(VECTOR_BYTES)));
typedef double f64x4 __attribute__((vector_size(2 * VECTOR_BYTES)));

// Sixteen floats: what one vector of bytes widens to.
typedef struct {
  f32x4 quarter[4];
} f32x16;

// Loads and stores take any alignment.

WG_INLINE u8x16 load(const void *from) {
  u8x16 vector;
  memcpy(&vector, from, sizeof vector);
  return vector;
}

WG_INLINE uint16_t load_u16(const void *from) {
  uint16_t value;
  memcpy(&value, from, sizeof value);
  return value;
}

WG_INLINE uint32_t load_u32(const void *from) {
  uint32_t value;
  memcpy(&value, from, sizeof value);
  return value;
}

WG_INLINE uint64_t load_u64(const void *from) {
  uint64_t value;
  memcpy(&value, from, sizeof value);
  return value;
}

WG_INLINE float load_float(const void *from) {
  float value;
  memcpy(&value, from, sizeof value);
  return value;
}

WG_INLINE f32x4 load_f32(const float *from) {
  return (f32x4)load(from);
}

WG_INLINE void store(void *to, u8x16 vector) {
  memcpy(to, &vector, sizeof vector);
}

WG_INLINE void store_f32(float *to, f32x4 vector) {
  store(to, (u8x16)vector);
}

WG_INLINE f32x4 splat(float value) {
  return (f32x4){value, value, value, value};
}

#ifdef __wasm_simd128__
// Because it is weak, no optimiser knows that this is 0.
__attribute__((weak)) const uint8_t wg_hidden_zero = 0;
#else
enum { wg_hidden_zero = 0 };
#endif

// Disguises a constant, so that it is kept in a local outside any loop. Otherwise it is written out
// at each use, and newer engines build it there each time, in three instructions.
WG_INLINE u8x16 hoisted(u8x16 constant) {
  return constant | (uint8_t)wg_hidden_zero;
}

// These give a hoisted constant with the same value in every lane.
WG_INLINE u8x16 all_u8(uint8_t value) {
  return hoisted((u8x16){0} + value);
}

WG_INLINE u16x8 all_u16(uint16_t value) {
  return (u16x8)hoisted((u8x16)((u16x8){0} + value));
}

WG_INLINE u32x4 all_u32(uint32_t value) {
  return (u32x4)hoisted((u8x16)((u32x4){0} + value));
}

WG_INLINE f32x4 all_f32(float value) {
  return (f32x4)hoisted((u8x16)splat(value));
}

// a0 b0 a1 b1 ... a7 b7
WG_INLINE u8x16 interleave_low(u8x16 a, u8x16 b) {
  return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

// a8 b8 a9 b9 ... a15 b15
WG_INLINE u8x16 interleave_high(u8x16 a, u8x16 b) {
  return __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15,
                                 31);
}

// These interleave 16-bit lanes: `low` and `high` become the halves of 32-bit ones.
WG_INLINE u32x4 join_low(u16x8 low, u16x8 high) {
  return (u32x4)__builtin_shufflevector(low, high, 0, 8, 1, 9, 2, 10, 3, 11);
}

WG_INLINE u32x4 join_high(u16x8 low, u16x8 high) {
  return (u32x4)__builtin_shufflevector(low, high, 4, 12, 5, 13, 6, 14, 7, 15);
}

// Gives `byte >> shift & mask` for each byte. x86 cannot shift bytes, so this shifts pairs
// and lets the mask drop what crosses over.
WG_INLINE u8x16 bit_field(u8x16 bytes, int shift, uint8_t mask) {
  return (u8x16)((u16x8)bytes >> (uint16_t)shift) & all_u8(mask);
}

// Lane i is the sum of the lanes of vector i.
#define WG_SUM_EACH(name, type)                                             \
  WG_INLINE type name(const type *four) {                                   \
    const type ab = __builtin_shufflevector(four[0], four[1], 0, 4, 1, 5) + \
                    __builtin_shufflevector(four[0], four[1], 2, 6, 3, 7);  \
    const type cd = __builtin_shufflevector(four[2], four[3], 0, 4, 1, 5) + \
                    __builtin_shufflevector(four[2], four[3], 2, 6, 3, 7);  \
    return __builtin_shufflevector(ab, cd, 0, 1, 4, 5) +                    \
           __builtin_shufflevector(ab, cd, 2, 3, 6, 7);                     \
  }
WG_SUM_EACH(sum_each_i32, i32x4)
WG_SUM_EACH(sum_each_f32, f32x4)

// Splits each of the low eight bytes into two fields of `bits`, the lower first.
WG_INLINE u8x16 split_fields(u8x16 bytes, int bits) {
  const uint8_t mask = (uint8_t)((1 << bits) - 1);
  return interleave_low(bytes, (u8x16)((u16x8)bytes >> (uint16_t)bits)) & all_u8(mask);
}

#ifdef __wasm_simd128__

#define WG_WIDEN(name, wide, narrow, first, intrinsic) \
  WG_INLINE wide name(narrow vector) {                 \
    return (wide)intrinsic((v128_t)vector);            \
  }
#define WG_BINARY(name, result, type, intrinsic, lane_value) \
  WG_INLINE result name(type a, type b) {                    \
    return (result)intrinsic((v128_t)a, (v128_t)b);          \
  }

#else

#define WG_EACH_LANE(vector) for (size_t i = 0; i < sizeof(vector) / sizeof(vector)[0]; i++)
#define WG_WIDEN(name, wide, narrow, first, intrinsic)                                    \
  WG_INLINE wide name(narrow vector) {                                                    \
    typedef __typeof__((wide){0}[0]) both __attribute__((vector_size(2 * VECTOR_BYTES))); \
    const union {                                                                         \
      both all;                                                                           \
      wide halves[2];                                                                     \
    } widened = {__builtin_convertvector(vector, both)};                                  \
    return widened.halves[(first) > 0];                                                   \
  }
#define WG_BINARY(name, result, type, intrinsic, lane_value) \
  WG_INLINE result name(type a, type b) {                    \
    result lanes = {0};                                      \
    WG_EACH_LANE(lanes) lanes[i] = lane_value;               \
    return lanes;                                            \
  }

#endif

// Each gives half of a vector's lanes, at twice the width.
WG_WIDEN(low_i8, i16x8, i8x16, 0, wasm_i16x8_extend_low_i8x16)
WG_WIDEN(high_i8, i16x8, i8x16, 8, wasm_i16x8_extend_high_i8x16)
WG_WIDEN(low_u8, u16x8, u8x16, 0, wasm_u16x8_extend_low_u8x16)
WG_WIDEN(low_i16, i32x4, i16x8, 0, wasm_i32x4_extend_low_i16x8)
WG_WIDEN(high_i16, i32x4, i16x8, 4, wasm_i32x4_extend_high_i16x8)
WG_WIDEN(low_u16, u32x4, u16x8, 0, wasm_u32x4_extend_low_u16x8)
WG_WIDEN(high_u16, u32x4, u16x8, 4, wasm_u32x4_extend_high_u16x8)

// Each is one instruction. The last argument defines lane i for builds without SIMD128.
WG_BINARY(max_u16, u16x8, u16x8, wasm_u16x8_max, a[i] < b[i] ? b[i] : a[i])
WG_BINARY(min_u16, u16x8, u16x8, wasm_u16x8_min, b[i] < a[i] ? b[i] : a[i])
WG_BINARY(max_u32, u32x4, u32x4, wasm_u32x4_max, a[i] < b[i] ? b[i] : a[i])
WG_BINARY(min_i32, i32x4, i32x4, wasm_i32x4_min, b[i] < a[i] ? b[i] : a[i])
WG_BINARY(max_f32, f32x4, f32x4, wasm_f32x4_pmax, a[i] < b[i] ? b[i] : a[i])
WG_BINARY(min_f32, f32x4, f32x4, wasm_f32x4_pmin, b[i] < a[i] ? b[i] : a[i])
WG_BINARY(look_up, u8x16, u8x16, wasm_i8x16_swizzle, b[i] < 16 ? a[b[i]] : 0)

// Compilers for x86 do not find this instruction, on which a search of integer codes rests.
#if defined(__SSE2__) && !defined(__wasm__)
WG_INLINE i32x4 dot_pairs(i16x8 a, i16x8 b) {
  return (i32x4)_mm_madd_epi16((__m128i)a, (__m128i)b);
}
#else
WG_BINARY(dot_pairs, i32x4, i16x8, wasm_i32x4_dot_i16x8,
          a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1])
#endif

WG_INLINE i32x4 sum_pairs(i16x8 lanes) {
  return dot_pairs(lanes, (i16x8)all_u16(1));
}

// Whether any lane of a comparison's result is true.
WG_INLINE bool any_lane(i32x4 truths) {
#ifdef __wasm_simd128__
  return wasm_v128_any_true((v128_t)truths);
#else
  return (((u64x2)truths)[0] | ((u64x2)truths)[1]) != 0;
#endif
}

WG_INLINE bool none_is_zero(u16x8 lanes) {
#ifdef __wasm_simd128__
  return wasm_i16x8_all_true((v128_t)lanes);
#else
  return !any_lane((i32x4)(lanes == 0));
#endif
}

WG_INLINE f32x4 magnitudes(f32x4 values) {
  return (f32x4)((u32x4)values & all_u32(INT32_MAX));
}

WG_INLINE f32x4 square_roots(f32x4 values) {
#ifdef __wasm_simd128__
  return (f32x4)wasm_f32x4_sqrt((v128_t)values);
#else
  WG_EACH_LANE(values) values[i] = __builtin_sqrtf(values[i]);
  return values;
#endif
}

WG_INLINE f32x4 floats_from_i32(i32x4 values) {
  return __builtin_convertvector(values, f32x4);
}

WG_INLINE f32x16 floats_from_i16(i16x8 low, i16x8 high) {
  return (f32x16){{floats_from_i32(low_i16(low)), floats_from_i32(high_i16(low)),
                   floats_from_i32(low_i16(high)), floats_from_i32(high_i16(high))}};
}

WG_INLINE f32x16 floats_from_i8(i8x16 values) {
  return floats_from_i16(low_i8(values), high_i8(values));
}

// Has all ones in the last `count` bytes. A row's last vector is loaded so that it ends with the
// row, and this picks the part that the vector before it did not have.
WG_INLINE u8x16 last_bytes(size_t count) {
  const i8x16 from_end = {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
  return hoisted((u8x16)(from_end < (int8_t)count));
}
