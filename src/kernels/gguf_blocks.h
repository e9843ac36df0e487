// What the unpackers of GGUF blocks share. Each one's comment gives its block's fields, with their
// sizes in bytes; d and m are float16.
#pragma once

#include "kernels/halves.h"
#include "kernels/kernels.h"
#include "tensor/dtype.h"

// Defines a dtype's unpacker from a statement that unpacks one `block` to `out`. A block has
// `elements` in `groups`.
#define WG_UNPACKER(name, dtype, elements, groups, statement)                                      \
  void wg_unpack_##name(const wg_unpacked *to, const uint8_t *const *rows, size_t count,           \
                        size_t row_bytes) {                                                        \
    const size_t block_bytes = wg_dtypes[dtype].block_bytes;                                       \
    wg_unpacked out = *to;                                                                         \
    for (size_t r = 0; r < count; r++) {                                                           \
      const uint8_t *block = rows[r], *end = block + row_bytes;                                    \
      do {                                                                                         \
        statement;                                                                                 \
        out = (wg_unpacked){out.codes + (elements), out.scales + (groups), out.biases + (groups)}; \
      } while ((block += block_bytes) < end);                                                      \
    }                                                                                              \
  }

// Takes bytes `first` and `first + 1` as 16 bits, and gives all ones in each lane whose bit is set.
WG_INLINE u8x16 spread_bits(u8x16 bytes, int first) {
  const u8x16 which = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
  const u8x16 spread = look_up(bytes, which + (uint8_t)first);
  const u8x16 own = hoisted((u8x16){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128});
  return (u8x16)((spread & own) == own);
}

// What each nibble stands for in iq4_nl and iq4_xs.
#define IQ4_LEVELS \
  ((i8x16){-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113})

// Unpacks 32 elements from 16 bytes of nibbles, the low ones first, each of which chooses a level.
WG_INLINE void store_levels(int8_t *out, const uint8_t *nibbles, i8x16 levels) {
  const u8x16 pairs = load(nibbles);
  store(out, look_up(hoisted((u8x16)levels), bit_field(pairs, 0, 15)));
  store(out + 16, look_up(hoisted((u8x16)levels), bit_field(pairs, 4, 15)));
}
