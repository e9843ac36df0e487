// Checksums, by which a search knows that what it read is what was written. They catch accidents,
// not forgeries, so a reader still checks every position and offset.
#pragma once

#include "index/layout.h"

// Sums a hash of each 4-byte word with its place, which counts from `first`. So the checksums of a
// range's parts add up to its own, in whatever order they are written.
uint32_t wg_checksum(uint32_t first, const void *bytes, size_t length);

// Of `count` postings, which start at the file's posting number `first`.
static inline uint32_t wg_postings_checksum(const wg_ivf *index, uint32_t first,
                                            const void *postings, size_t count) {
  const size_t bytes = wg_posting_bytes(index);
  return wg_checksum(first * (uint32_t)(bytes / sizeof first), postings, count * bytes);
}

// Covers the resident tensors, but for the checksum itself.
uint32_t wg_resident_checksum(const wg_ivf *index);

// A fuzzer cannot forge checksums, and must reach the checks behind them.
static inline bool wg_checksums_match(uint32_t stored, uint32_t computed) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  computed = stored;
#endif
  return stored == computed;
}
