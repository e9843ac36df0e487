// Checksums, by which a search knows that what it read is what was written. They catch accidents,
// not forgeries, so a reader still checks every position and offset.
#pragma once

#include "index/layout.h"

uint32_t wg_checksum(uint32_t seed, const void *bytes, size_t length);

// Covers the resident tensors, but for the checksum itself.
uint32_t wg_resident_checksum(const wg_ivf *index);

// A fuzzer cannot forge checksums, and must reach the checks behind them.
static inline bool wg_checksums_match(uint32_t stored, uint32_t computed) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  computed = stored;
#endif
  return stored == computed;
}
