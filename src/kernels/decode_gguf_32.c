// GGUF's blocks of 32 elements to float32.
#include "kernels/gguf_blocks.h"

// d 2 | m 2, if `has_bias` | fifth bits 4, if `has_fifth` | nibbles 16: the low ones come first.
// Without a bias the values are centred on zero.
WG_INLINE void decode_nibbles(float *out, const uint8_t *block, bool has_bias, bool has_fifth) {
  const f32x4 halves = load_halves(block);
  const uint8_t *fifth = block + (has_bias ? 4 : 2);
  const u8x16 nibbles = load(fifth + (has_fifth ? 4 : 0));
  const uint8_t centre = has_bias ? 0 : has_fifth ? 16 : 8;
  WG_UNROLL
  for (int half = 0; half < 2; half++) {
    u8x16 q = bit_field(nibbles, 4 * half, 15);
    if (has_fifth) q |= spread_bits(load_u16(fifth + 2 * half)) & 16;
    store_affine(out + 16 * half, q - centre, halves[0], has_bias ? halves[1] : NO_BIAS);
  }
}

// d 2 | int8 values 32
WG_INLINE void decode_q8_0(float *out, const uint8_t *block) {
  const float d = load_halves(block)[0];
  store_affine(out, load(block + 2), d, NO_BIAS);
  store_affine(out + 16, load(block + 18), d, NO_BIAS);
}

// exponent 1 | nibbles 16, of 4-bit floats. The levels are twice their values, to be integers.
WG_INLINE void decode_mxfp4(float *out, const uint8_t *block) {
  const i8x16 levels = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
  const uint32_t exponent = *block;
  const uint32_t half_scale = exponent < 2 ? 0x200000U << exponent : (exponent - 1) << 23;
  store_levels(out, block + 1, levels, load_float(&half_scale));
}

WG_BLOCK_DECODER(q4_0, decode_nibbles(out, block, false, false))
WG_BLOCK_DECODER(q4_1, decode_nibbles(out, block, true, false))
WG_BLOCK_DECODER(q5_0, decode_nibbles(out, block, false, true))
WG_BLOCK_DECODER(q5_1, decode_nibbles(out, block, true, true))
WG_BLOCK_DECODER(q8_0, decode_q8_0(out, block))
WG_BLOCK_DECODER(mxfp4, decode_mxfp4(out, block))
// d 2 | nibbles 16
WG_BLOCK_DECODER(iq4_nl, store_levels(out, block + 2, IQ4_LEVELS, load_halves(block)[0]))
