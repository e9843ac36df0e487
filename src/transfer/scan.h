// Searching a table that stays in its source, a slab at a time. The host plans and starts a search
// on the stored tensor, which has no data. Then, until `scan.next` reaches `scan.count`:
//
//   1. `wg_scan_next` starts the transfer of a slab. Several may be under way.
//   2. The host completes the transfer.
//   3. `wg_search_add` scores the transfer's table, with the candidates that came with it.
#ifndef WG_TRANSFER_SCAN_H
#define WG_TRANSFER_SCAN_H

#include "ops/search.h"
#include "transfer/transfer.h"

typedef struct {
  const wg_stored *stored;
  const int64_t *rows;  // to score, as `wg_distinct_ids` leaves them; NULL for all
  int64_t count;        // of those, or of the table's rows
  int64_t slab_bytes;
  int64_t next;  // how many have been given to transfers
} wg_scan;

// `candidates` last until the transfer is freed.
wg_status wg_scan_next(wg_scan *scan, wg_transfer *transfer, wg_candidates *candidates);

#endif
