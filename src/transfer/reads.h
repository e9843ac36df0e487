// The one policy for turning the pieces of a file that are wanted into reads.
#ifndef WG_TRANSFER_READS_H
#define WG_TRANSFER_READS_H

#include "formats/stored.h"

// Pieces this close are read together: a request costs more than the bytes between them.
enum { WG_MAX_GAP_BYTES = 8 << 10 };

typedef struct {
  wg_range *ranges;
  size_t count, room;
  size_t next;
  int64_t least_cut;  // cutting ranges any shorter could make too many reads
} wg_reads;

// Pieces should come in the file's order. False if there is no memory.
bool wg_reads_add(wg_reads *reads, wg_range piece);

// Merges the closest ranges, until there are at most `max_reads`.
void wg_reads_limit(wg_reads *reads, int64_t max_reads);

// The next read, of at most `max_bytes` unless the limit needs longer ones. False after the last.
bool wg_reads_next(wg_reads *reads, int64_t max_bytes, wg_range *range);

void wg_reads_free(wg_reads *reads);

static inline int64_t wg_least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t wg_most(int64_t a, int64_t b) {
  return a > b ? a : b;
}

#endif
