// The decoding and pooling kernels against scalar arithmetic, around every tile size.
#include <math.h>

#include "check.h"
#include "kernels/kernels.h"
#include "tensor/dtype.h"

static float *random_floats(size_t count) {
  float *values = random_bytes(count * sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = (float)random_below(2001) / 1000 - 1;
  return values;
}

static uint32_t bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static void check_integers(wg_dtype dtype, size_t first, size_t count, size_t group,
                           bool has_zeros) {
  const size_t groups = (count + group - 1) / group;
  uint8_t *data = random_bytes((size_t)wg_bytes_for(dtype, (int64_t)first + count));
  float *scales = random_floats(groups);
  int32_t *zeros = random_bytes(groups * sizeof *zeros);
  for (size_t i = 0; i < groups; i++) zeros[i] = has_zeros ? (int32_t)random_below(256) - 128 : 0;
  float *biases = random_below(4) ? NULL : random_floats(groups);
  float *out = random_floats(count);

  wg_decode_span(
      out, &(wg_span){dtype, data, first, count, group, scales, has_zeros ? zeros : NULL, biases});
  for (size_t i = 0; i < count; i++) {
    const int64_t q = wg_read_integer(dtype, data, (int64_t)first + i);
    const size_t own = i / group;
    const float scaled = (float)(q - zeros[own]) * scales[own];
    CHECK(bits_of(out[i]) == bits_of(biases ? scaled + biases[own] : scaled));
  }
  free(data);
  free(scales);
  free(zeros);
  free(biases);
  free(out);
}

static void test_integers(void) {
  static const wg_dtype types[] = {WG_INT2,  WG_UINT2, WG_INT4,   WG_UINT4, WG_INT8,
                                   WG_UINT8, WG_INT16, WG_UINT16, WG_INT32};
  static const size_t groups[] = {1, 3, 15, 16, 17, 32, 33, 100};
  static const size_t counts[] = {1, 15, 16, 17, 19, 31, 32, 33, 35, 64, 67};
  for (size_t t = 0; t < COUNT(types); t++) {
    for (size_t first = 0; first < 17; first++) {
      for (size_t i = 0; i < COUNT(groups) * COUNT(counts); i++) {
        const size_t count = counts[i / COUNT(groups)];
        check_integers(types[t], first, count, groups[i % COUNT(groups)], random_below(2));
      }
    }
  }
}

// From the definition of binary16.
static uint32_t float16_bits(uint16_t half) {
  const uint32_t sign = (uint32_t)(half >> 15) << 31;
  const int exponent = half >> 10 & 31;
  const uint32_t fraction = half & 1023U;
  if (exponent == 31) return sign | 0x7f800000U | fraction << 13;
  if (exponent == 0) return sign | bits_of(ldexpf((float)fraction, -24));
  return sign | bits_of(ldexpf((float)(fraction + 1024), exponent - 25));
}

static void check_halves(const uint16_t *halves, size_t first, size_t count) {
  float *out = random_floats(count);
  wg_span span = {
      .dtype = WG_FLOAT16, .data = (const uint8_t *)halves, .first = first, .count = count};
  wg_decode_span(out, &span);
  for (size_t i = 0; i < count; i++) CHECK(bits_of(out[i]) == float16_bits(halves[first + i]));
  span.dtype = WG_BFLOAT16;
  wg_decode_span(out, &span);
  for (size_t i = 0; i < count; i++) CHECK(bits_of(out[i]) == (uint32_t)halves[first + i] << 16);
  free(out);
}

static void test_halves(void) {
  static uint16_t every[UINT16_MAX + 1];
  for (size_t i = 0; i < COUNT(every); i++) every[i] = (uint16_t)i;
  check_halves(every, 0, COUNT(every));
  for (size_t first = 0; first < 8; first++) {
    for (size_t count = 0; count <= 17; count++) {
      uint16_t *halves = random_bytes(2 * (first + count));
      check_halves(halves, first, count);
      free(halves);
    }
  }
}

// Values are compared with gguf's own in goldens.test.mjs. Here: that a block decodes the same
// alone and among others, wherever it lies, and without a step outside.
static void check_blocks(wg_dtype dtype, size_t alignment) {
  const size_t elements = (size_t)wg_block_elements(dtype);
  const size_t bytes = wg_dtypes[dtype].block_bytes;
  uint8_t *three = random_bytes(alignment + 3 * bytes);
  for (size_t i = 0; i < alignment + 3 * bytes; i++) three[i] &= 0xbf;  // no NaN among the scales
  uint8_t *alone = memcpy(random_bytes(bytes), three + alignment + 2 * bytes, bytes);
  float *last_two = random_floats(2 * elements);
  float *last = random_floats(elements);
  wg_decode_span(
      last_two,
      &(wg_span){
          .dtype = dtype, .data = three + alignment, .first = elements, .count = 2 * elements});
  wg_decode_span(last, &(wg_span){.dtype = dtype, .data = alone, .count = elements});
  for (size_t i = 0; i < elements; i++) CHECK(last[i] == last_two[elements + i]);
  free(three);
  free(alone);
  free(last_two);
  free(last);
}

static void test_blocks(void) {
  for (int dtype = WG_Q4_0; dtype <= WG_MXFP4; dtype++) {
    for (size_t alignment = 0; alignment < 16; alignment++)
      check_blocks((wg_dtype)dtype, alignment);
  }
}

static void check_pooling(size_t width, size_t count) {
  float *table = random_floats(count * width);
  float *weights = random_floats(count);
  float *start = random_floats(width);
  wg_tile tile = {WG_AS_FLOAT32, .count = count, .width = width};
  for (size_t r = 0; r < count; r++) tile.values.rows[r] = (uint8_t *)(table + r * width);
  float *sum = memcpy(random_floats(width), start, width * sizeof *start);
  float *weighted = memcpy(random_floats(width), start, width * sizeof *start);
  float *max = memcpy(random_floats(width), start, width * sizeof *start);

  wg_pool(sum, &tile, false, NULL);
  wg_divide(sum, width, 3);
  wg_pool(weighted, &tile, false, weights);
  wg_pool(max, &tile, true, NULL);
  for (size_t i = 0; i < width; i++) {
    float expected[] = {start[i], start[i], start[i]};
    for (size_t r = 0; r < count; r++) {
      expected[0] += table[r * width + i];
      expected[1] += table[r * width + i] * weights[r];
      expected[2] = fmaxf(expected[2], table[r * width + i]);
    }
    CHECK(sum[i] == expected[0] / 3 && weighted[i] == expected[1] && max[i] == expected[2]);
  }
  float *const all[] = {table, weights, start, sum, weighted, max};
  for (size_t i = 0; i < COUNT(all); i++) free(all[i]);
}

// `value` is every element; its square is outside float32's range for the extremes.
static void check_normalize(size_t width, float value) {
  float *row = random_floats(width);
  for (size_t i = 0; i < width; i++) row[i] = value;
  wg_normalize(row, width);
  const float expected = value == 0 ? 0 : 1 / sqrtf((float)width);
  for (size_t i = 0; i < width; i++) CHECK(fabsf(row[i] - expected) < 1e-6F);
  free(row);
}

static void test_pooling(void) {
  static const float sizes[] = {0, 1e-30F, 3, 1e30F};
  for (size_t width = 0; width <= 70; width++) {
    for (size_t count = 1; count <= 4; count++) check_pooling(width, count);
    for (size_t i = 0; i < COUNT(sizes); i++) check_normalize(width, sizes[i]);
  }
}

int main(void) {
  test_integers();
  test_halves();
  test_blocks();
  test_pooling();
  return 0;
}
