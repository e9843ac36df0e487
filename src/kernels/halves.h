// Widening float16 and bfloat16, for which SIMD128 has no instruction. The two halves of each float
// are built in 16-bit lanes. Nothing here does arithmetic on a subnormal, which is very slow on
// x86.
#pragma once

#include "kernels/simd.h"

enum {
  F16_SMALLEST_NORMAL = 0x400,
  F16_LARGEST_FINITE = 0x7bff,
  F16_HIGH_EXPONENT = 0x7800,    // all of the exponent's bits but the lowest
  F16_REBIAS = (127 - 15) << 7,  // of the exponent, in a float's top half
};

typedef struct {
  f32x4 low, high;
} f32x8;

WG_INLINE f32x16 join_floats(f32x8 first, f32x8 second) {
  return (f32x16){{first.low, first.high, second.low, second.high}};
}

WG_INLINE f32x8 floats_from_halves(u16x8 bottom, u16x8 top) {
  return (f32x8){(f32x4)join_low(bottom, top), (f32x4)join_high(bottom, top)};
}

// A bfloat16 is the top half of a float32.
WG_INLINE f32x8 floats_from_bf16(u16x8 halves) {
  return floats_from_halves((u16x8){0}, halves);
}

// Exact for normal values. Smaller ones come out wrong by up to 2^-15, and those that are not
// finite come out as 2^16 or more.
WG_INLINE f32x8 floats_from_normal_f16(u16x8 halves) {
  return floats_from_halves(halves << 13,
                            ((u16x8)((i16x8)halves >> 3) & all_u16(0x8fff)) + all_u16(F16_REBIAS));
}

// Exact for every float16, NaN payloads included, in twice the work.
WG_INLINE f32x8 floats_from_any_f16(u16x8 halves) {
  const u16x8 magnitude = halves & all_u16(INT16_MAX);
  const u16x8 is_special = (u16x8)((i16x8)magnitude > (i16x8)all_u16(F16_LARGEST_FINITE));
  const u16x8 is_normal = (u16x8)((i16x8)magnitude > (i16x8)all_u16(F16_SMALLEST_NORMAL - 1));
  const u16x8 normal = magnitude & is_normal;
  const u16x8 rebias = (is_normal & all_u16(F16_REBIAS)) + (is_special & all_u16(F16_REBIAS));
  const f32x8 rest =
      floats_from_halves(normal << 13, ((normal >> 3) + rebias) | (halves ^ magnitude));
  const f32x8 fractions = floats_from_halves(magnitude ^ normal, (u16x8){0});
  const f32x4 smallest = all_f32(0x1p-24F);
  return (f32x8){
      (f32x4)((u32x4)rest.low | (u32x4)(floats_from_i32((i32x4)fractions.low) * smallest)),
      (f32x4)((u32x4)rest.high | (u32x4)(floats_from_i32((i32x4)fractions.high) * smallest))};
}

// Says whether no exponent is all zeros or all ones. That holds for long runs of a real table, so
// loops go the quick way until it fails. They then stay on the other, since a table of many zeros
// would make a branch for each vector a matter of chance.
WG_INLINE bool all_normal_f16(u16x8 first, u16x8 second) {
  const u16x8 one = all_u16(F16_SMALLEST_NORMAL), high_bits = all_u16(F16_HIGH_EXPONENT);
  return none_is_zero(min_u16((first + one) & high_bits, (second + one) & high_bits));
}

// Loads one float16, exactly.
WG_INLINE float load_half(const uint8_t *from) {
  const uint16_t half = load_u16(from);
  uint32_t bits = (uint32_t)(int16_t)half << 13 & 0x8fffffff;
  if (WG_LIKELY((half + F16_SMALLEST_NORMAL) & F16_HIGH_EXPONENT)) {
    bits += F16_REBIAS << 16;
  } else if ((half & INT16_MAX) > F16_LARGEST_FINITE) {
    bits += 2 * F16_REBIAS << 16;
  } else {
    return (float)(half & INT16_MAX) * (half > INT16_MAX ? -0x1p-24F : 0x1p-24F);
  }
  return load_float(&bits);
}
