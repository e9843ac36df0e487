// Bringing a file's tensor, or only some of its rows, into memory. Nothing here does I/O:
//
//   1. After `wg_transfer_init`, one of `wg_transfer_whole`, `wg_transfer_range` and
//      `wg_transfer_rows` describes the tensor that will result.
//   2. `wg_transfer_start` is given the memory for it.
//   3. `wg_transfer_plan_reads` fills `reads`. The host reads each range of `wg_reads_next`, and
//      hands the bytes to `wg_transfer_put`, in any order and in chunks of any size.
//   4. `wg_transfer_finish` leaves an ordinary little-endian, row-major tensor.
//
// Rows arrive as a compact table that holds each of them once, with its scales. The usual
// operations then run on that, with ids that point into it.
#ifndef WG_TRANSFER_TRANSFER_H
#define WG_TRANSFER_TRANSFER_H

#include "tensor/arena.h"
#include "transfer/selection.h"

// The arrays that a stored tensor consists of.
enum { WG_DATA, WG_SCALE, WG_ZERO_POINT, WG_BIAS, WG_ARRAYS };

// It points into itself, so it stays where it is.
typedef struct {
  wg_stored stored;
  wg_tensor tensor;  // the result; it has zero points and biases if `stored` does
  wg_selection selections[WG_ARRAYS];
  wg_reads reads;
  int64_t group_rows;  // 0 for the whole tensor
  int64_t *groups;     // to read, ascending; NULL for those from `first_group` on
  int64_t first_group;
  size_t group_count;
  wg_arena arena;
} wg_transfer;

// The fewest rows that can be read apart from the rest: 1, unless rows end mid-byte or share their
// scales. The tensor has rank 1 or more.
int64_t wg_rows_per_group(const wg_stored *stored);

// How many rows a transfer can take within `max_bytes` of memory: whole groups, and at least one.
int64_t wg_rows_per_slab(const wg_stored *stored, int64_t max_bytes);

void wg_transfer_init(wg_transfer *transfer, const wg_stored *stored);

wg_status wg_transfer_whole(const wg_transfer *transfer);

// `count` rows from the row `first` on, or as many as are left. Both are whole groups, unless the
// range reaches the end.
wg_status wg_transfer_range(wg_transfer *transfer, int64_t first, int64_t count);

// Each of `rows` is a position on axis 0, or -1 for none. Positions become those in the compact
// table, and -1 stays: use them as ids under WG_BOUNDS_ZERO, without `wrap_negative`.
wg_status wg_transfer_rows(wg_transfer *transfer, int64_t *rows, size_t count);

// `into` has room for `transfer->tensor`. If it has no `data`, only the scales are brought.
wg_status wg_transfer_start(wg_transfer *transfer, const wg_tensor *into);

// Plans at most `max_reads` reads, or with 0 any number, for the units that are not `known`. A host
// that has some of them elsewhere marks those first, and may unmark some and plan again.
wg_status wg_transfer_plan_reads(wg_transfer *transfer, int64_t max_reads);

void wg_transfer_put(const wg_transfer *transfer, wg_range range, const void *bytes);

wg_status wg_transfer_finish(wg_transfer *transfer);

// After `wg_transfer_init`, whatever has followed. The result's memory stays the caller's.
void wg_transfer_free(wg_transfer *transfer);

#endif
