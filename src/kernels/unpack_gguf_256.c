// GGUF's blocks of 256 elements to int8 codes. They have a small integer scale for each group.
#include "kernels/gguf_blocks.h"
#include "kernels/iq3_s_grid.h"

// Stores `factor` times each of 16 signed bytes.
static void store_scaled(float *out, u8x16 bytes, float factor) {
  const f32x16 values = floats_from_i8((i8x16)bytes);
  WG_UNROLL
  for (size_t i = 0; i < 4; i++) store_f32(out + 4 * i, values.quarter[i] * factor);
}

// Gives `(byte >> from & mask) << to` for each byte.
WG_INLINE u8x16 move_bits(u8x16 bytes, int from, uint8_t mask, int to) {
  const u16x8 moved =
      from < to ? (u16x8)bytes << (uint16_t)(to - from) : (u16x8)bytes >> (uint16_t)(from - to);
  return (u8x16)moved & all_u8((uint8_t)(mask << to));
}

// Each half of a block has 32 bytes of 2-bit fields: 32 elements in their lowest two bits, the next
// 32 in the two above, and so on. So vector `v` of those 64 bytes has fields for four vectors of
// codes, and this gives the first element of each.
WG_INLINE int first_element(int v, int field) {
  return v / 2 * 128 + field * 32 + v % 2 * 16;
}

// scale and minimum nibbles 16 | two bits 64 | d 2 | m 2
WG_INLINE void unpack_q2_k(wg_unpacked out, const uint8_t *block) {
  for (int v = 0; v < 4; v++) {
    const u8x16 fields = load(block + 16 + 16 * v);
    WG_UNROLL
    for (int i = 0; i < 4; i++) store(out.codes + first_element(v, i), bit_field(fields, 2 * i, 3));
  }
  store_scaled(out.scales, load(block) & 15, load_half(block + 80));
  store_scaled(out.biases, bit_field(load(block), 4, 15), -load_half(block + 82));
}

// third bits 32 | low two bits 64 | the scales' low nibbles 8 | their top two bits 4 | d 2
WG_INLINE void unpack_q3_k(wg_unpacked out, const uint8_t *block) {
  for (int v = 0; v < 4; v++) {
    const u8x16 thirds = bit_field(load(block + v % 2 * 16), v / 2 * 4, 15);
    const u8x16 fields = load(block + 32 + 16 * v);
    WG_UNROLL
    for (int i = 0; i < 4; i++) {
      const u8x16 q = bit_field(fields, 2 * i, 3) | move_bits(thirds, i, 1, 2);
      store(out.codes + first_element(v, i), q - all_u8(4));
    }
  }
  const uint64_t low = load_u64(block + 96);
  const uint32_t top = load_u32(block + 104);
  const u8x16 tops = move_bits((u8x16)(u32x4){top, top >> 2, top >> 4, top >> 6}, 0, 3, 4);
  const u8x16 scales = ((u8x16)(u64x2){low, low >> 4} & 15) | tops;
  store_scaled(out.scales, scales - 32, load_half(block + 108));
}

// Unpacks eight scales and then eight minimums, of six bits each. The first four of each kind are
// the low bits of four bytes. The others take their top two bits from those same bytes.
WG_INLINE u8x16 six_bits(const uint8_t *packed) {
  const uint32_t scales = load_u32(packed), minimums = load_u32(packed + 4);
  const uint32_t nibbles = load_u32(packed + 8), low = 0x0f0f0f0f, top = 0x30303030;
  return (u8x16)(u32x4){scales, (nibbles & low) | (scales >> 2 & top), minimums,
                        (nibbles >> 4 & low) | (minimums >> 2 & top)} &
         63;
}

// d 2 | m 2 | scales and minimums 12 | fifth bits 32, if `has_fifth` | nibbles 128.
// Eight groups of 32; a pair shares 32 bytes of nibbles.
WG_INLINE void unpack_q4_k_or_q5_k(wg_unpacked out, const uint8_t *block, bool has_fifth) {
  const uint8_t *nibbles = block + (has_fifth ? 48 : 16);
  for (int at = 0; at < 32; at += 16) {
    const u8x16 fifths = load(block + 16 + at);
    WG_UNROLL
    for (int group = 0; group < 8; group += 2) {
      const u8x16 pairs = load(nibbles + 16 * group + at);
      WG_UNROLL
      for (int i = 0; i < 2; i++) {
        const u8x16 fifth = has_fifth ? move_bits(fifths, group + i, 1, 4) : (u8x16){0};
        store(out.codes + 32 * (group + i) + at, bit_field(pairs, 4 * i, 15) | fifth);
      }
    }
  }
  const f32x16 small = floats_from_i8((i8x16)six_bits(block + 4));
  const float d = load_half(block), m = load_half(block + 2);
  WG_UNROLL
  for (size_t i = 0; i < 2; i++) {
    store_f32(out.scales + 4 * i, small.quarter[i] * d);
    store_f32(out.biases + 4 * i, small.quarter[2 + i] * -m);
  }
}

// nibbles 128 | top two bits 64 | int8 scales 16 | d 2.
// Each half of 128 has 64 bytes of nibbles, of which the low ones come first.
WG_INLINE void unpack_q6_k(wg_unpacked out, const uint8_t *block) {
  for (int v = 0; v < 4; v++) {
    const uint8_t *nibbles = block + v / 2 * 64 + v % 2 * 16;
    const u8x16 pairs[] = {load(nibbles), load(nibbles + 32)};
    const u8x16 tops = load(block + 128 + 16 * v);
    WG_UNROLL
    for (int i = 0; i < 4; i++) {
      const u8x16 q = bit_field(pairs[i % 2], i / 2 * 4, 15) | move_bits(tops, 2 * i, 3, 4);
      store(out.codes + first_element(v, i), q - all_u8(32));
    }
  }
  store_scaled(out.scales, load(block + 192), load_half(block + 208));
}

// d 2 | grid points, low bytes 64 | their ninth bits 8 | signs 32 | scale nibbles 4, each for 32
WG_INLINE void unpack_iq3_s(wg_unpacked out, const uint8_t *block) {
  const float d = load_half(block);
  for (int v = 0; v < 16; v++) {
    const int ninth_bits = block[66 + v / 2] >> v % 2 * 4;
    u16x8 points = {0};
    WG_UNROLL
    for (int i = 0; i < 4; i++) {
      points[i] = IQ3_S_GRID[block[2 + 4 * v + i] | (ninth_bits >> i & 1) << 8];
    }
    const u8x16 nibbles = split_fields((u8x16)points, 4);
    const u8x16 negative = spread_bits((u8x16)((u16x8){0} + load_u16(block + 74 + 2 * v)), 0);
    store(out.codes + 16 * v, ((nibbles + nibbles + 1) ^ negative) - negative);
  }
  for (int group = 0; group < 8; group++)
    out.scales[group] = d * (float)(2 * (block[106 + group / 2] >> group % 2 * 4 & 15) + 1);
}

// d 2 | the scales' top two bits 2 | their low nibbles 4 | nibbles 128, in groups of 32
WG_INLINE void unpack_iq4_xs(wg_unpacked out, const uint8_t *block) {
  const float d = load_half(block);
  uint32_t tops = load_u16(block + 2), lows = load_u32(block + 4);
  for (int group = 0; group < 8; group++, tops >>= 2, lows >>= 4) {
    store_levels(out.codes + 32 * group, block + 8 + 16 * group, IQ4_LEVELS);
    out.scales[group] = d * (float)((int)((lows & 15) | (tops & 3) << 4) - 32);
  }
}

WG_UNPACKER(q2_k, WG_Q2_K, 256, 16, unpack_q2_k(out, block))
WG_UNPACKER(q3_k, WG_Q3_K, 256, 16, unpack_q3_k(out, block))
WG_UNPACKER(q4_k, WG_Q4_K, 256, 8, unpack_q4_k_or_q5_k(out, block, false))
WG_UNPACKER(q5_k, WG_Q5_K, 256, 8, unpack_q4_k_or_q5_k(out, block, true))
WG_UNPACKER(q6_k, WG_Q6_K, 256, 16, unpack_q6_k(out, block))
WG_UNPACKER(iq3_s, WG_IQ3_S, 256, 8, unpack_iq3_s(out, block))
WG_UNPACKER(iq4_xs, WG_IQ4_XS, 256, 8, unpack_iq4_xs(out, block))
