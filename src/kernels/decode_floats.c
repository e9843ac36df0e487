// Decoding floats of every width to float32. Only float64 must be aligned.
#include "kernels/halves.h"
#include "kernels/kernels.h"

void wg_decode_float32(float *out, const wg_span *span) {
  memcpy(out, span->data + span->first * sizeof *out, span->count * sizeof *out);
}

void wg_decode_float64(float *out, const wg_span *span) {
  const double *doubles = (const double *)span->data + span->first;
  size_t i = 0;
  for (f64x4 four; i + 4 <= span->count; i += 4) {
    memcpy(&four, doubles + i, sizeof four);
    store_f32(out + i, __builtin_convertvector(four, f32x4));
  }
  for (; i < span->count; i++) out[i] = (float)doubles[i];
}

WG_INLINE f32x8 widen(wg_dtype dtype, u16x8 halves) {
  return dtype == WG_FLOAT16 ? floats_from_any_f16(halves) : floats_from_bf16(halves);
}

WG_INLINE void store_eight(float *out, f32x8 floats) {
  store_f32(out, floats.low);
  store_f32(out + 4, floats.high);
}

WG_INLINE void decode_halves(wg_dtype dtype, float *out, const wg_span *span) {
  const uint8_t *at = span->data + span->first * sizeof(uint16_t);
  size_t left = span->count;
  for (; dtype == WG_FLOAT16 && left >= 16; left -= 16, at += 2 * VECTOR_BYTES, out += 16) {
    const u16x8 first = (u16x8)load(at), second = (u16x8)load(at + VECTOR_BYTES);
    store_eight(out, floats_from_normal_f16(first));
    store_eight(out + 8, floats_from_normal_f16(second));
    if (!all_normal_f16(first, second)) break;
  }
  for (; left >= 8; left -= 8, at += VECTOR_BYTES, out += 8)
    store_eight(out, widen(dtype, (u16x8)load(at)));
  for (; left > 0; left--, at += sizeof(uint16_t))
    *out++ = dtype == WG_FLOAT16 ? load_half(at) : floats_from_bf16((u16x8){load_u16(at)}).low[0];
}

void wg_decode_float16(float *out, const wg_span *span) {
  decode_halves(WG_FLOAT16, out, span);
}

void wg_decode_bfloat16(float *out, const wg_span *span) {
  decode_halves(WG_BFLOAT16, out, span);
}

// A float8 is widened to bfloat16. The high and the low bytes of sixteen are computed separately.
typedef struct {
  u8x16 subnormal_high, subnormal_low;  // by fraction
  uint8_t fraction_bits;
  uint8_t rebias;                  // of the exponent, in the high byte
  int8_t largest_finite, largest;  // any magnitude above the second is NaN
} float8_kind;

static const float8_kind E4M3FN = {{0, 0x3b, 0x3b, 0x3b, 0x3c, 0x3c, 0x3c, 0x3c},
                                   {0, 0, 0x80, 0xc0, 0, 0x20, 0x40, 0x60},
                                   3,
                                   0x3c,
                                   0x7e,
                                   0x7e};
static const float8_kind E5M2 = {{0, 0x37, 0x38, 0x38}, {0, 0x80, 0, 0x40}, 2, 0x38, 0x7b, 0x7c};

static void decode_sixteens(float *out, const uint8_t *bytes, size_t count,
                            const float8_kind *given) {
  enum { SPECIAL_HIGH = 0x7f, NAN_LOW = 0xc0 };
  const float8_kind kind = *given;
  const int up = 7 - kind.fraction_bits;
  for (size_t at = 0; at < count; at += VECTOR_BYTES, out += VECTOR_BYTES) {
    const u8x16 size = load(bytes + at) & all_u8(INT8_MAX);
    const u8x16 is_normal = (u8x16)((i8x16)size > (int8_t)((1 << kind.fraction_bits) - 1));
    const u8x16 is_nan = (u8x16)((i8x16)size > kind.largest);
    u8x16 high = (bit_field(size, 8 - up, (uint8_t)((1 << up) - 1)) + kind.rebias) & is_normal;
    u8x16 low = (u8x16)((u16x8)size << (uint16_t)up) & (uint8_t)(UINT8_MAX << up) & is_normal;
    high |= look_up(kind.subnormal_high, size) | (load(bytes + at) ^ size);
    high |= (u8x16)((i8x16)size > kind.largest_finite) & all_u8(SPECIAL_HIGH);
    low = ((low | look_up(kind.subnormal_low, size)) & ~is_nan) | (is_nan & all_u8(NAN_LOW));
    store_eight(out, floats_from_bf16((u16x8)interleave_low(low, high)));
    store_eight(out + 8, floats_from_bf16((u16x8)interleave_high(low, high)));
  }
}

void wg_decode_float8(float *out, const wg_span *span) {
  const float8_kind *kind = span->dtype == WG_FLOAT8_E5M2 ? &E5M2 : &E4M3FN;
  const uint8_t *bytes = span->data + span->first;
  const size_t rest = span->count % VECTOR_BYTES;
  const size_t whole = span->count - rest;
  decode_sixteens(out, bytes, whole, kind);
  if (rest > 0 && whole > 0) {
    const size_t last = span->count - VECTOR_BYTES;
    decode_sixteens(out + last, bytes + last, VECTOR_BYTES, kind);
  } else if (rest > 0) {
    uint8_t padded[VECTOR_BYTES] = {0};
    float values[VECTOR_BYTES];
    decode_sixteens(values, memcpy(padded, bytes, rest), VECTOR_BYTES, kind);
    memcpy(out, values, rest * sizeof *out);
  }
  wg_scale_groups(out, span);
}

void wg_decode_values(float *out, wg_dtype dtype, const void *data, size_t count) {
  const wg_span span = {.dtype = dtype, .data = data, .count = count, .group = count};
  if (count == 0) return;
  switch (dtype) {
    case WG_FLOAT32: wg_decode_float32(out, &span); break;
    case WG_FLOAT64: wg_decode_float64(out, &span); break;
    case WG_FLOAT16: wg_decode_float16(out, &span); break;
    case WG_BFLOAT16: wg_decode_bfloat16(out, &span); break;
    default: wg_decode_float8(out, &span);
  }
}
