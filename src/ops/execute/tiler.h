// Brings rows of any dtype into a form that the pooling and scoring kernels take. It reads them in
// place if it can, or else unpacks them to int8, or else decodes them to float32.
#pragma once

#include "ops/execute/rows.h"

// What the rows are for. Each takes more encodings in place than the one before it.
typedef enum {
  WG_FOR_MAXIMA,        // float32
  WG_FOR_MANY_QUERIES,  // and 8-bit codes; the others are better converted once than for each query
  WG_FOR_SUMS,          // and 16-bit floats and 4-bit codes
  WG_FOR_ONE_QUERY,     // and GGUF blocks of such codes
} wg_purpose;

// Row r has its items from `first + r * row_bytes`.
typedef struct {
  const uint8_t *first;
  size_t row_bytes;
} wg_strided;

typedef struct wg_tiler wg_tiler;
typedef void wg_row_converter(wg_tiler *tiler, const int64_t *rows);

struct wg_tiler {
  wg_tile tile;
  size_t max_rows;  // of a tile; a multiple of four

  const wg_rows *source;
  wg_row_converter *convert;                       // NULL if rows are read in place
  wg_strided values, scales, zero_points, biases;  // those that are read in place
  float *workspace;
};

// The tiler's workspace is this many rows of float32. It needs none for a table of float32.
enum { WG_TILER_ROWS = 6 };

void wg_tiler_start(wg_tiler *tiler, const wg_rows *source, wg_purpose purpose, float *workspace);

// Makes the tile hold these rows, which are at most `max_rows`. The list must extend to a multiple
// of four.
void wg_tiler_take(wg_tiler *tiler, const int64_t *rows, size_t count);
