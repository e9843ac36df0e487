// Packed 4- and 2-bit integers to int8 codes.
#include "kernels/kernels.h"
#include "kernels/simd.h"

// Flipping a signed field's top bit makes it unsigned, and adds `top` to its value.
WG_INLINE void unpack_sixteen(int bits, u8x16 top, int8_t *out, const uint8_t *bytes) {
  const u8x16 packed =
      bits == 4 ? (u8x16)(u64x2){load_u64(bytes)} : (u8x16)(u32x4){load_u32(bytes)};
  const u8x16 nibbles = split_fields(packed, 4);
  store(out, ((bits == 4 ? nibbles : split_fields(nibbles, 2)) ^ top) - top);
}

WG_INLINE void unpack(int bits, wg_tile *tile, int8_t *out, const wg_fields *from,
                      const int64_t *rows) {
  const size_t per_byte = 8 / (size_t)bits, step = VECTOR_BYTES / per_byte;
  const size_t width = tile->width, count = tile->count;
  const bool is_signed = from->encoding == WG_AS_INT4 || from->encoding == WG_AS_INT2;
  const u8x16 top = all_u8((uint8_t)(is_signed ? 1 << (bits - 1) : 0));
  for (size_t r = 0; r < count; r++) {
    // Whole bytes are unpacked, so a row may bring a few of its neighbours' fields.
    const uint64_t first = (uint64_t)rows[r] * from->stride;
    const size_t foreign = first % per_byte, bytes = (foreign + width + per_byte - 1) / per_byte;
    const uint8_t *at = from->data + first / per_byte, *last = at + bytes - step;
    tile->values.rows[r] = (const uint8_t *)out + foreign;
    for (int8_t *to = out; at < last; at += step, to += VECTOR_BYTES)
      unpack_sixteen(bits, top, to, at);
    out += bytes * per_byte;
    unpack_sixteen(bits, top, out - VECTOR_BYTES, last);
  }
}

void wg_unpack_fields(wg_tile *tile, int8_t *out, const wg_fields *from, const int64_t *rows) {
  if (from->encoding >= WG_AS_INT2) {
    unpack(2, tile, out, from, rows);
  } else {
    unpack(4, tile, out, from, rows);
  }
}
