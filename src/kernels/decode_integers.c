// Integers to float32: (q - zero_point) * scale.
//
// Signed and unsigned types share their loops. Flipping an element's top bit turns one into the
// other and moves its value by a fixed shift, which is then added to the zero point.
#include "kernels/kernels.h"
#include "kernels/simd.h"
#include "tensor/dtype.h"

enum { STRIP = 16 };

typedef struct {
  uint16_t flip;  // the top bit of every element in two bytes, or 0
  float shift;
} signedness;

// Whole bytes and pairs are widened as signed, and packed fields as unsigned.
static signedness signedness_of(wg_dtype dtype) {
  switch (dtype) {
    case WG_UINT16: return (signedness){0x8000, -32768};
    case WG_UINT8: return (signedness){0x8080, -128};
    case WG_INT4: return (signedness){0x8888, 8};
    case WG_INT2: return (signedness){0xaaaa, 2};
    default: return (signedness){0, 0};
  }
}

WG_INLINE f32x16 load_strip(unsigned bits, const uint8_t *at, uint16_t flip) {
  const u16x8 flips = (u16x8){0} + flip;
  if (bits == 16) {
    return floats_from_i16((i16x8)((u16x8)load(at) ^ flips), (i16x8)((u16x8)load(at + 16) ^ flips));
  }
  if (bits == 8) return floats_from_i8((i8x16)((u16x8)load(at) ^ flips));
  const u16x8 packed = bits == 4 ? (u16x8)(u64x2){load_u64(at)} : (u16x8)(u32x4){load_u32(at)};
  const u8x16 nibbles = split_fields((u8x16)(packed ^ flips), 4);
  return floats_from_i8((i8x16)(bits == 4 ? nibbles : split_fields(nibbles, 2)));
}

// Decodes whole strips that start on a byte, from `start` of the span and with the scale of
// `group`.
WG_INLINE void decode_strips_of(unsigned bits, float *out, const wg_span *given, size_t start,
                                size_t count, size_t group) {
  const wg_span span = *given;
  const signedness sign = signedness_of(span.dtype);
  const uint8_t *at = span.data + (span.first + start) * bits / 8;
  for (out += start; count > 0; group++) {
    const float zero = wg_zero_point_of(&span, group) + sign.shift, scale = span.scale[group];
    const size_t now = count < span.group ? count : span.group;
    const float *end = out + now;
    do {
      const f32x16 strip = load_strip(bits, at, sign.flip);
      WG_UNROLL
      for (size_t i = 0; i < 4; i++) store_f32(out + 4 * i, (strip.quarter[i] - zero) * scale);
      at += STRIP * bits / 8;
    } while ((out += STRIP) < end);
    count -= now;
  }
}

static void decode_strips(float *out, const wg_span *span, size_t start, size_t count,
                          size_t group) {
  switch (wg_element_bits(span->dtype)) {
    case 2: decode_strips_of(2, out, span, start, count, group); break;
    case 4: decode_strips_of(4, out, span, start, count, group); break;
    case 8: decode_strips_of(8, out, span, start, count, group); break;
    default: decode_strips_of(16, out, span, start, count, group);
  }
}

// Decodes one element or more, which share the scale of `group`. `top` is the sign bit, or 0.
WG_INLINE void decode_elements_of(unsigned bits, int32_t top, float *out, const wg_span *span,
                                  size_t start, size_t end, size_t group) {
  const float zero = wg_zero_point_of(span, group), scale = span->scale[group];
  const uint64_t first_bit = (span->first + start) * bits;
  const uint8_t *at = span->data + first_bit / 8;
  const float *const last = out + end;
  unsigned shift = first_bit % 8;
  out += start;
  do {
    const int32_t stored = bits == 16 ? load_u16(at) : *at >> shift & ((1 << bits) - 1);
    *out = ((float)((stored ^ top) - top) - zero) * scale;
    at += (shift + bits) / 8;
    shift = (shift + bits) % 8;
  } while (++out < last);
}

static void decode_elements(float *out, const wg_span *span, size_t start, size_t end,
                            size_t group) {
  const unsigned bits = wg_element_bits(span->dtype);
  const int32_t top = wg_dtypes[span->dtype].kind == WG_KIND_SIGNED ? 1 << (bits - 1) : 0;
  if (WG_BARE_METAL && span->dtype == WG_INT8) {
    decode_elements_of(8, 0x80, out, span, start, end, group);
  } else {
    decode_elements_of(bits, top, out, span, start, end, group);
  }
}

// Without a vector unit, this takes fewer instructions than strips do.
static void decode_one_by_one(float *out, const wg_span *span) {
  for (size_t start = 0, end, group = 0; start < span->count; start = end, group++) {
    end = span->count - start < span->group ? span->count : start + span->group;
    decode_elements(out, span, start, end, group);
  }
}

// Takes a span that is one group, or whose groups are whole strips that start on a byte.
static void decode_aligned(float *out, const wg_span *span) {
  if (WG_BARE_METAL) {
    decode_one_by_one(out, span);
    return;
  }
  const size_t in_byte = (size_t)wg_block_elements(span->dtype) - 1, count = span->count;
  const size_t start = -span->first & in_byte;
  if (count < start + STRIP) {
    decode_elements(out, span, 0, count, 0);
    return;
  }
  const size_t end = count - ((count - start) & in_byte), rest = (end - start) % STRIP;
  const size_t last_group = count > span->group ? (count - 1) / span->group : 0;
  // The last strip may overlap the one before it, which is therefore decoded later.
  if (rest > 0) decode_strips(out, span, end - STRIP, STRIP, last_group);
  decode_strips(out, span, start, end - start - rest, 0);
  if (start > 0) decode_elements(out, span, 0, start, 0);
  if (end < count) decode_elements(out, span, end, count, last_group);
}

void wg_decode_narrow(float *out, const wg_span *span) {
  static const float ONE = 1;
  const bool whole_strips =
      span->group % STRIP == 0 && wg_fills_blocks(span->dtype, (int64_t)span->first);
  if (span->scale && (span->count <= span->group || whole_strips)) {
    decode_aligned(out, span);
    if (span->bias)
      wg_scale_groups(out,
                      &(wg_span){.count = span->count, .group = span->group, .bias = span->bias});
  } else {
    decode_aligned(out, &(wg_span){span->dtype, span->data, span->first, span->count, span->count,
                                   .scale = &ONE});
    wg_scale_groups(out, span);
  }
}

// 32 and 64 bits do not fit a float, so the zero point is taken off before rounding.
void wg_decode_wide(float *out, const wg_span *given) {
  wg_span span = *given;
  const size_t bytes = wg_dtypes[span.dtype].block_bytes;
  const uint8_t *at = span.data + span.first * bytes;
  const uint32_t flip = span.dtype == WG_UINT32 ? 0x80000000 : 0;
  for (size_t i = 0; i < span.count;) {
    const double zero = span.zero_point ? *span.zero_point++ : 0;
    const size_t end = span.count - i < span.group ? span.count : i + span.group;
    for (; bytes == sizeof(int32_t) && i + 4 <= end; i += 4, at += VECTOR_BYTES) {
      const f64x4 q =
          __builtin_convertvector((i32x4)((u32x4)load(at) ^ flip), f64x4) + (double)flip;
      store_f32(out + i, __builtin_convertvector(q - zero, f32x4));
    }
    for (; i < end; i++, at += bytes) out[i] = (float)(wg_load_wide(span.dtype, at) - zero);
  }
  span.zero_point = NULL;
  wg_scale_groups(out, &span);
}
