// The one iterator over the rows of a table. Decoding, pooling and scoring all take
// their rows from it, a tile at a time:
//
//   for (size_t count; (count = wg_rows_next(&rows, WG_TILE_ROWS)) > 0;) {
//     ...the first `count` of rows.tile...
//   }
#pragma once

#include "kernels/kernels.h"
#include "tensor/dtype.h"

typedef struct {
  const wg_tensor *table;
  const wg_row_layout *layout;
  int64_t tile[WG_TILE_ROWS];  // the latest rows; negative for an id that selects none

  const wg_plan *plan;  // set if its `ids` choose the rows
  const void *ids;
  const int64_t *list;  // otherwise this lists them; with neither, they are 0, 1, 2...
  size_t done, count;
  size_t quarter;  // the rows in each quarter if they are interleaved, and otherwise 0
  bool prefetches;
} wg_rows;

// Starts on the rows that a lookup's or a bag's ids select.
void wg_rows_of_plan(wg_rows *rows, const wg_plan *plan, const wg_operands *in);

// Starts on the rows in `list`, or on the first `count` rows if that is NULL.
void wg_rows_of_list(wg_rows *rows, const wg_tensor *table, const wg_row_layout *layout,
                     const int64_t *list, size_t count);

// Takes a row from each quarter of the list in turn, and the remainder last. A processor prefetches
// four distant streams three times better than four neighbouring rows. Tiles must then be taken
// whole.
static inline void wg_rows_interleave(wg_rows *rows) {
  rows->quarter = rows->count / WG_TILE_ROWS * (WG_TILE_ROWS / 4);
}

// Gives the position in the list of the row that is visited after `done` others.
static inline size_t wg_rows_position(const wg_rows *rows, size_t done) {
  return done < 4 * rows->quarter ? done % 4 * rows->quarter + done / 4 : done;
}

// Puts up to `max` more rows in the tile, prefetches them, and returns how many.
size_t wg_rows_next(wg_rows *rows, size_t max);

// Gives a row's address. Rows must be whole bytes.
static inline const uint8_t *wg_row_bytes(const wg_rows *rows, int64_t row) {
  return (const uint8_t *)rows->table->data + (size_t)row * rows->layout->bytes;
}

// Says whether decoding to float32 may round a value, because the dtype has more digits or range.
static inline bool wg_exceeds_float32(wg_dtype dtype) {
  return dtype == WG_FLOAT64 || (wg_is_integer(dtype) && wg_element_bits(dtype) >= 32);
}

// Decodes elements of such a dtype in float64. They share one scale, if they have any.
void wg_decode_doubles(const wg_tensor *tensor, int64_t first, size_t count, double *out);

void wg_decode_row(const wg_rows *rows, int64_t row, float *out);

// Gives a row as float32: in place if it is stored so, and otherwise decoded into `spare`.
static inline const float *wg_row_floats(const wg_rows *rows, int64_t row, float *spare) {
  if (rows->table->dtype == WG_FLOAT32) return (const float *)wg_row_bytes(rows, row);
  wg_decode_row(rows, row, spare);
  return spare;
}
