// A few rows of a table, as the pooling and scoring kernels read them. Every dtype comes down to
// floats, or to small integer codes with a scale for each group of columns.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensor/config.h"

// How values are stored. No kernel reads the first or the last two in place.
typedef enum {
  WG_AS_OTHER,
  WG_AS_FLOAT32,
  WG_AS_FLOAT16,
  WG_AS_BFLOAT16,
  WG_AS_INT8,
  WG_AS_UINT8,
  WG_AS_INT4,
  WG_AS_UINT4,
  WG_AS_INT2,
  WG_AS_UINT2,
} wg_encoding;

static inline bool wg_is_coded(wg_encoding encoding) {
  return encoding >= WG_AS_INT8;
}

enum {
  WG_TILE_ROWS = WG_BARE_METAL ? 16 : 32,
  WG_MAX_GROUP = 512,  // so that a group's sums fit int32
};

// The item of a row's group g lies at `rows[row] + g * step`.
typedef struct {
  const uint8_t *rows[WG_TILE_ROWS];
  size_t step;
} wg_row_items;

// Rows that are not float32 have at least 16 columns and 16 bytes of values.
typedef struct {
  wg_encoding encoding;
  size_t count, width;
  wg_row_items values;

  // A code c stands for (c - zero_point) * scale + bias. A group is a multiple of 16 bytes of
  // codes, but for a row's last. Missing zero points and biases read as 0.
  size_t group;
  wg_row_items scales, zero_points, biases;
  bool has_zero_points, has_biases;
  bool half_scales;  // scales and biases are float16
  // Byte i of a group has codes i and i + 16, where it would have 2i and 2i + 1, and signed ones
  // are stored with 8 added.
  bool gguf_nibbles;
} wg_tile;
