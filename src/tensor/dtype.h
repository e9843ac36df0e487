// The properties of each element type, from the table in dtypes.def.
#pragma once

#include "wasm_gather.h"

typedef enum {
  WG_KIND_FLOAT,
  WG_KIND_SIGNED,
  WG_KIND_UNSIGNED,
  WG_KIND_GGUF,
  WG_KIND_ROWWISE,
  WG_KIND_OTHER
} wg_kind;

// Elements are stored in blocks. A block is one element of an ordinary type, one byte of a packed
// type such as int4, or 32 or 256 elements of a GGUF type with their scales.
typedef struct {
  char name[14];
  char npy[3], safetensors[8];  // its code in each format, or ""
  int8_t gguf, tflite, onnx;    // likewise, or -1
  uint8_t kind;                 // a wg_kind
  uint8_t block_shift;          // log2 of the elements in a block
  uint8_t block_bytes;
  uint8_t tail_bytes;  // the scale and bias that follow each last-axis row of a row-wise type
} wg_traits;

extern const wg_traits wg_dtypes[WG_DTYPE_COUNT];

static inline bool wg_is_integer(wg_dtype dtype) {
  return wg_dtypes[dtype].kind == WG_KIND_SIGNED || wg_dtypes[dtype].kind == WG_KIND_UNSIGNED;
}

static inline bool wg_holds_integers(wg_dtype dtype) {
  return wg_is_integer(dtype) || dtype == WG_BOOL;
}

static inline bool wg_is_gguf(wg_dtype dtype) {
  return wg_dtypes[dtype].kind == WG_KIND_GGUF;
}

static inline bool wg_is_rowwise(wg_dtype dtype) {
  return wg_dtypes[dtype].kind == WG_KIND_ROWWISE;
}

// Whether the type stores its scales inside its data. The last axis of such a tensor can be cut
// only between blocks.
static inline bool wg_holds_scales(wg_dtype dtype) {
  return wg_is_gguf(dtype) || wg_is_rowwise(dtype);
}

static inline bool wg_is_float8(wg_dtype dtype) {
  return dtype == WG_FLOAT8_E4M3FN || dtype == WG_FLOAT8_E5M2;
}

static inline int64_t wg_block_elements(wg_dtype dtype) {
  return (int64_t)1 << wg_dtypes[dtype].block_shift;
}

// Whether `elements` is a whole number of blocks, and therefore of bytes.
static inline bool wg_fills_blocks(wg_dtype dtype, int64_t elements) {
  return (elements & (wg_block_elements(dtype) - 1)) == 0;
}

// The size of `elements` elements in bytes, rounded up to whole blocks. It leaves out the
// `tail_bytes` of row-wise types, which `wg_stored_bytes` counts.
static inline int64_t wg_bytes_for(wg_dtype dtype, int64_t elements) {
  const wg_traits *traits = &wg_dtypes[dtype];
  return ((elements + wg_block_elements(dtype) - 1) >> traits->block_shift) * traits->block_bytes;
}

// The width of an element of any type but GGUF's.
static inline unsigned wg_element_bits(wg_dtype dtype) {
  return (unsigned)(wg_dtypes[dtype].block_bytes * 8) >> wg_dtypes[dtype].block_shift;
}

// Reads one element of integer or bool data. A uint64 above INT64_MAX comes back negative.
int64_t wg_read_integer(wg_dtype dtype, const void *data, int64_t position);

// Stores the low bits of `value`, and leaves a packed element's neighbours as they are.
void wg_write_integer(wg_dtype dtype, void *data, int64_t position, int64_t value);
