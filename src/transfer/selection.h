// Some units of an array in a file, on their way to lying back to back in memory.
//
// A unit is a row, or a few rows, or the whole array. In a row-major file it is one piece. A
// column-major file is a series of lines, each with one element of every row, so there a unit has a
// piece on every line.
#ifndef WG_TRANSFER_SELECTION_H
#define WG_TRANSFER_SELECTION_H

#include "transfer/reads.h"

typedef struct {
  wg_range array;
  int64_t piece_bytes;      // the array's last piece may be shorter
  int64_t lines;            // 1 unless column-major
  const wg_shape *columns;  // if column-major: the tensor's shape
  const int64_t *units;     // ascending; NULL for those from `first` on
  int64_t first;
  size_t count;
  uint8_t *known;  // for each unit, whether it needs no reading
  uint8_t *into;
} wg_selection;

// How many of `count` ascending values are below `value`.
size_t wg_count_below(const int64_t *values, size_t count, int64_t value);

// The bytes that its units take in memory.
int64_t wg_selection_bytes(const wg_selection *selection);

// Adds the pieces of each unit that is not known, and marks it known. False if there is no memory.
bool wg_selection_want(const wg_selection *selection, wg_reads *reads);

// Takes what it needs from any stretch of the file.
void wg_selection_put(const wg_selection *selection, wg_range range, const uint8_t *bytes);

#endif
