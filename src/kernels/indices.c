// Checking indices by their unsigned maximum: a negative index is then a large one.
#include "kernels/kernels.h"
#include "kernels/simd.h"
#include "tensor/dtype.h"

static uint32_t larger(uint32_t a, uint32_t b) {
  return a < b ? b : a;
}

static uint32_t largest_u16(const uint16_t *values, size_t count) {
  u16x8 lanes = {0};
  size_t i = 0;
  for (; i + 8 <= count; i += 8) lanes = max_u16(lanes, (u16x8)load(values + i));
  const u32x4 half = max_u32(low_u16(lanes), high_u16(lanes));
  uint32_t largest = larger(larger(half[0], half[1]), larger(half[2], half[3]));
  for (; i < count; i++) largest = larger(largest, values[i]);
  return largest;
}

// Keeps even and odd words apart, which are the two halves of 64-bit values.
typedef struct {
  uint32_t even, odd;
} word_maxima;

static word_maxima largest_words(const uint32_t *words, size_t count) {
  u32x4 lanes = {0};
  size_t i = 0;
  for (; i + 16 <= count; i += 16) {
    const u32x4 a = max_u32((u32x4)load(words + i), (u32x4)load(words + i + 4));
    const u32x4 b = max_u32((u32x4)load(words + i + 8), (u32x4)load(words + i + 12));
    lanes = max_u32(lanes, max_u32(a, b));
  }
  word_maxima largest = {larger(lanes[0], lanes[2]), larger(lanes[1], lanes[3])};
  for (; i + 2 <= count; i += 2) {
    largest.even = larger(largest.even, words[i]);
    largest.odd = larger(largest.odd, words[i + 1]);
  }
  if (i < count) largest.even = larger(largest.even, words[i]);
  return largest;
}

bool wg_indices_below(wg_dtype dtype, const void *indices, size_t count, int64_t limit) {
  if (count == 0) return true;
  const unsigned bytes = wg_dtypes[dtype].block_bytes;
  if (bytes == 1) {
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) largest = larger(largest, ((const uint8_t *)indices)[i]);
    return (dtype == WG_UINT8 || largest <= INT8_MAX) && largest < limit;
  }
  if (bytes == 2) {
    const uint32_t largest = largest_u16(indices, count);
    return (dtype == WG_UINT16 || largest <= INT16_MAX) && largest < limit;
  }
  const word_maxima words = largest_words(indices, bytes == 8 ? 2 * count : count);
  if (bytes == 8) return words.odd == 0 && words.even < limit;
  const uint32_t largest = larger(words.even, words.odd);
  return (dtype == WG_UINT32 || largest <= INT32_MAX) && largest < limit;
}
