#include "index/checksum.h"

#include "kernels/simd.h"

// Each step can be undone, so a change to any one word changes the sum.
static inline u32x4 hash(u32x4 words, u32x4 places) {
  words += places * all_u32(0x9E3779B1);
  words = (words ^ words >> 16) * all_u32(0x85EBCA6B);
  return words ^ words >> 13;
}

uint32_t wg_checksum(uint32_t first, const void *bytes, size_t length) {
  const uint8_t *at = bytes;
  u32x4 sums = {0}, places = (u32x4){0, 1, 2, 3} + first;
  for (; length >= VECTOR_BYTES; length -= VECTOR_BYTES, at += VECTOR_BYTES) {
    sums += hash((u32x4)load(at), places);
    places += all_u32(4);
  }
  uint8_t rest[VECTOR_BYTES] = {0};
  for (size_t i = 0; i < length; i++) rest[i] = at[i];
  sums += hash((u32x4)load(rest), places) & (u32x4)((u32x4){0, 4, 8, 12} < (uint32_t)length);
  return sums[0] + sums[1] + sums[2] + sums[3];
}

uint32_t wg_resident_checksum(const wg_ivf *index) {
  uint32_t state = (uint32_t)index->metric;
  for (wg_ivf_tensor tensor = 0; tensor < WG_IVF_POSITIONS; tensor++) {
    if (tensor == WG_IVF_CHECKSUM) continue;
    state +=
        wg_checksum(state, index->resident[tensor], (size_t)wg_ivf_whole(index, tensor).length);
  }
  return state;
}
