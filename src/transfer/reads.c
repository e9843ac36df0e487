#include "transfer/reads.h"

#include <stdlib.h>

static int64_t end_of(const wg_range *range) {
  return range->offset + range->length;
}

// Two arrays of a tensor may be the same bytes, so ranges may overlap or be out of order.
static int64_t gap_between(const wg_range *a, const wg_range *b) {
  return wg_most(wg_most(b->offset - end_of(a), a->offset - end_of(b)), 0);
}

static void merge(wg_range *into, const wg_range *other) {
  const int64_t end = wg_most(end_of(into), end_of(other));
  into->offset = wg_least(into->offset, other->offset);
  into->length = end - into->offset;
}

bool wg_reads_add(wg_reads *reads, wg_range piece) {
  if (reads->count && gap_between(&reads->ranges[reads->count - 1], &piece) <= WG_MAX_GAP_BYTES) {
    merge(&reads->ranges[reads->count - 1], &piece);
    return true;
  }
  if (reads->count == reads->room) {
    const size_t room = 2 * reads->room + 16;
    wg_range *ranges =
        room < WG_MAX_BYTES / sizeof piece ? realloc(reads->ranges, room * sizeof piece) : NULL;
    if (!ranges) return false;
    reads->ranges = ranges;
    reads->room = room;
  }
  reads->ranges[reads->count++] = piece;
  return true;
}

static size_t gaps_below(const wg_reads *reads, int64_t width) {
  size_t count = 0;
  for (size_t i = 1; i < reads->count; i++) {
    count += gap_between(&reads->ranges[i - 1], &reads->ranges[i]) < width;
  }
  return count;
}

static void close_narrowest_gaps(wg_reads *reads, size_t count) {
  int64_t widest = 0;  // of those to close, found a bit at a time
  for (int64_t bit = (int64_t)1 << 61; bit; bit >>= 1) {
    if (gaps_below(reads, widest + bit) < count) widest += bit;
  }
  // Of the gaps that are just that wide, those that close are spread evenly. Otherwise evenly
  // spaced rows would become one huge read and a few tiny ones.
  const size_t closable = gaps_below(reads, widest + 1);
  const size_t tied_ranges = closable - gaps_below(reads, widest) + 1;
  const size_t tied_reads = closable - count + 1;
  size_t credit = 0;
  wg_range *last = reads->ranges;
  wg_range before = *last;
  for (size_t i = 1; i < reads->count; i++) {
    const wg_range range = reads->ranges[i];
    const int64_t gap = gap_between(&before, &range);
    if (gap == widest) credit += tied_reads;
    if (gap > widest || credit >= tied_ranges) {
      credit %= tied_ranges;
      *++last = range;
    } else {
      merge(last, &range);
    }
    before = range;
  }
  reads->count -= count;
}

void wg_reads_limit(wg_reads *reads, int64_t max_reads) {
  if ((int64_t)reads->count > max_reads)
    close_narrowest_gaps(reads, reads->count - (size_t)max_reads);
  int64_t bytes = 0;
  for (size_t i = 0; i < reads->count; i++) bytes += reads->ranges[i].length;
  const int64_t spare = max_reads - (int64_t)reads->count;
  reads->least_cut = (bytes + spare) / (spare + 1);
}

bool wg_reads_next(wg_reads *reads, int64_t max_bytes, wg_range *range) {
  if (reads->next == reads->count) return false;
  wg_range *rest = &reads->ranges[reads->next];
  *range = (wg_range){rest->offset, wg_least(rest->length, wg_most(max_bytes, reads->least_cut))};
  rest->offset += range->length;
  rest->length -= range->length;
  reads->next += rest->length == 0;
  return true;
}

void wg_reads_free(wg_reads *reads) {
  free(reads->ranges);
  *reads = (wg_reads){0};
}
