#include "index/checksum.h"

#include "kernels/simd.h"

// Each step can be undone, so a change to any one word changes the result.
static inline uint32_t mix(uint32_t state, uint32_t word) {
  state = (state ^ word) * 0x9E3779B1U;
  return state << 15 | state >> 17;
}

uint32_t wg_checksum(uint32_t seed, const void *bytes, size_t length) {
  const uint8_t *at = bytes;
  uint32_t state = ~seed;
  for (; length >= sizeof state; length -= sizeof state, at += sizeof state) {
    state = mix(state, load_u32(at));
  }
  while (length-- > 0) state = mix(state, *at++);
  return state;
}

uint32_t wg_resident_checksum(const wg_ivf *index) {
  uint32_t state = (uint32_t)index->metric;
  for (wg_ivf_tensor tensor = 0; tensor < WG_IVF_POSITIONS; tensor++) {
    if (tensor == WG_IVF_CHECKSUM) continue;
    state = wg_checksum(state, index->resident[tensor], (size_t)wg_ivf_whole(index, tensor).length);
  }
  return state;
}
