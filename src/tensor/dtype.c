#include "tensor/dtype.h"

#include <string.h>

const wg_traits wg_dtypes[WG_DTYPE_COUNT] = {
#define WG_DTYPE(dtype, name, kind, shift, bytes, tail, kernels, npy, safetensors, gguf, tflite, \
                 onnx)                                                                           \
  [dtype] = {name, npy, safetensors, gguf, tflite, onnx, WG_KIND_##kind, shift, bytes, tail},
#include "tensor/dtypes.def"
};

enum {
#define WG_DTYPE(dtype, ...) ROW_OF_##dtype,
#include "tensor/dtypes.def"
  ROWS
};
_Static_assert(ROWS - WG_DTYPE_COUNT == 0, "every dtype needs a row in dtypes.def");

int64_t wg_read_integer(wg_dtype dtype, const void *data, int64_t position) {
  const unsigned bits = wg_element_bits(dtype);
  const uint64_t first_bit = (uint64_t)position * bits;
  uint64_t word = 0;
  memcpy(&word, (const uint8_t *)data + first_bit / 8, wg_dtypes[dtype].block_bytes);
  const unsigned unused = 64 - bits;
  const uint64_t at_top = word >> first_bit % 8 << unused;
  if (wg_dtypes[dtype].kind == WG_KIND_SIGNED) return (int64_t)at_top >> unused;
  return (int64_t)(at_top >> unused);
}

void wg_write_integer(wg_dtype dtype, void *data, int64_t position, int64_t value) {
  const unsigned bits = wg_element_bits(dtype);
  const uint64_t first_bit = (uint64_t)position * bits;
  uint8_t *bytes = (uint8_t *)data + first_bit / 8;
  if (bits >= 8) {
    memcpy(bytes, &value, bits / 8);
    return;
  }
  const unsigned mask = ((1U << bits) - 1) << first_bit % 8;
  *bytes = (uint8_t)((*bytes & ~mask) | ((unsigned)value << first_bit % 8 & mask));
}

const char *wg_dtype_name(wg_dtype dtype) {
  return (unsigned)dtype < WG_DTYPE_COUNT ? wg_dtypes[dtype].name : "unknown";
}
