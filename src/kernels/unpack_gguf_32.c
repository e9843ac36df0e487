// GGUF's blocks of 32 elements to int8 codes.
#include "kernels/gguf_blocks.h"

// d 2 | m 2, if `has_bias` | fifth bits 4, if `has_fifth` | nibbles 16: the low ones come first.
// Without a bias the values are centred on zero.
WG_INLINE void unpack_nibbles(wg_unpacked out, const uint8_t *block, bool has_bias,
                              bool has_fifth) {
  const uint8_t *fifth = block + (has_bias ? 4 : 2);
  const u8x16 nibbles = load(fifth + (has_fifth ? 4 : 0));
  const u8x16 fifths = (u8x16)((u32x4){0} + load_u32(fifth));
  const uint8_t centre = has_fifth ? 16 : 8;
  WG_UNROLL
  for (int half = 0; half < 2; half++) {
    u8x16 q = bit_field(nibbles, 4 * half, 15);
    if (has_fifth) q |= spread_bits(fifths, 2 * half) & all_u8(16);
    store(out.codes + 16 * half, has_bias ? q : q - all_u8(centre));
  }
}

// d 2 | int8 values 32
WG_INLINE void unpack_q8_0(wg_unpacked out, const uint8_t *block) {
  store(out.codes, load(block + 2));
  store(out.codes + 16, load(block + 18));
}

// exponent 1 | nibbles 16, of 4-bit floats. The levels are twice their values, to be integers.
WG_INLINE void unpack_mxfp4(wg_unpacked out, const uint8_t *block) {
  const i8x16 levels = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
  const uint32_t exponent = *block;
  const uint32_t half_scale = exponent < 2 ? 0x200000U << exponent : (exponent - 1) << 23;
  store_levels(out.codes, block + 1, levels);
  *out.scales = load_float(&half_scale);
}

WG_UNPACKER(q4_0, WG_Q4_0, 32, 1, unpack_nibbles(out, block, false, false))
WG_UNPACKER(q4_1, WG_Q4_1, 32, 1, unpack_nibbles(out, block, true, false))
WG_UNPACKER(q5_0, WG_Q5_0, 32, 1, unpack_nibbles(out, block, false, true))
WG_UNPACKER(q5_1, WG_Q5_1, 32, 1, unpack_nibbles(out, block, true, true))
WG_UNPACKER(q8_0, WG_Q8_0, 32, 1, unpack_q8_0(out, block))
WG_UNPACKER(mxfp4, WG_MXFP4, 32, 1, unpack_mxfp4(out, block))
// d 2 | nibbles 16
WG_UNPACKER(iq4_nl, WG_IQ4_NL, 32, 1, store_levels(out.codes, block + 2, IQ4_LEVELS))
