#include "transfer/selection.h"

#include <string.h>

// A walk over the pieces, in the file's order. Offsets count from the start of the array.
typedef struct {
  int64_t line;
  size_t position;  // in the selection's units
  int64_t start;
  int64_t end;
} piece;

size_t wg_count_below(const int64_t *values, size_t count, int64_t value) {
  size_t low = 0;
  while (low < count) {
    const size_t middle = low + (count - low) / 2;
    if (values[middle] < value) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

// The first piece that ends after `offset`, for `locate` to complete.
static piece piece_from(const wg_selection *selection, int64_t offset) {
  const int64_t line_bytes = selection->array.length / selection->lines;
  const int64_t unit = offset % line_bytes / selection->piece_bytes;
  const size_t position =
      selection->units
          ? wg_count_below(selection->units, selection->count, unit)
          : (size_t)wg_least(wg_most(unit - selection->first, 0), (int64_t)selection->count);
  return (piece){.line = offset / line_bytes, .position = position};
}

// Finds where a piece lies. False past the last one.
static bool locate(const wg_selection *selection, piece *at) {
  if (at->position == selection->count) *at = (piece){.line = at->line + 1};
  if (at->line >= selection->lines) return false;
  const int64_t unit =
      selection->units ? selection->units[at->position] : selection->first + (int64_t)at->position;
  at->start =
      at->line * (selection->array.length / selection->lines) + unit * selection->piece_bytes;
  at->end = wg_least(at->start + selection->piece_bytes, selection->array.length);
  return true;
}

// Where in a row-major row the element of a column-major line belongs.
static int64_t place_in_row(const wg_selection *selection, int64_t line) {
  int64_t place = 0;
  for (int axis = 1; selection->columns && axis < selection->columns->rank; axis++) {
    const int64_t length = selection->columns->dims[axis];
    place = place * length + line % length;
    line /= length;
  }
  return place;
}

int64_t wg_selection_bytes(const wg_selection *selection) {
  if (!selection->count) return 0;
  piece last = {.position = selection->count - 1};
  locate(selection, &last);
  return ((int64_t)last.position * selection->piece_bytes + last.end - last.start) *
         selection->lines;
}

bool wg_selection_want(const wg_selection *selection, wg_reads *reads) {
  if (!selection->count) return true;
  for (piece at = {0}; locate(selection, &at); at.position++) {
    const wg_range range = {selection->array.offset + at.start, at.end - at.start};
    if (!selection->known[at.position] && !wg_reads_add(reads, range)) return false;
  }
  memset(selection->known, true, selection->count);
  return true;
}

void wg_selection_put(const wg_selection *selection, wg_range range, const uint8_t *bytes) {
  const int64_t first = range.offset - selection->array.offset;
  const int64_t start = wg_most(first, 0);
  const int64_t end = wg_least(first + range.length, selection->array.length);
  if (!selection->count || start >= end) return;
  for (piece at = piece_from(selection, start); locate(selection, &at) && at.start < end;
       at.position++) {
    const int64_t from = wg_most(at.start, start);
    const int64_t place =
        (int64_t)at.position * selection->lines + place_in_row(selection, at.line);
    memmove(selection->into + place * selection->piece_bytes + (from - at.start),
            bytes + (from - first), (size_t)(wg_least(at.end, end) - from));
  }
}
