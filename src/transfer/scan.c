#include "transfer/scan.h"

#include <string.h>

wg_status wg_scan_next(wg_scan *scan, wg_transfer *transfer, wg_candidates *candidates) {
  wg_transfer_init(transfer, scan->stored);
  const int64_t first = scan->next;
  int64_t count = wg_rows_per_slab(scan->stored, scan->slab_bytes);
  // Each chosen row may bring a group of its own.
  if (scan->rows) count = wg_most(count / wg_rows_per_group(scan->stored), 1);
  count = wg_least(count, scan->count - first);
  scan->next += count;
  *candidates = (wg_candidates){.count = (size_t)count, .first_id = first};
  if (!scan->rows) return wg_transfer_range(transfer, first, count);

  int64_t *positions;
  WG_TAKE(&transfer->arena, positions, count);
  candidates->ids = scan->rows + first;
  candidates->rows = memcpy(positions, candidates->ids, (size_t)count * sizeof *positions);
  return wg_transfer_rows(transfer, positions, (size_t)count);
}
