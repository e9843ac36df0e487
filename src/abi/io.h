// The buffer for what is passed to or from the host in a single call.
#ifndef WG_ABI_IO_H
#define WG_ABI_IO_H

#include "formats/stored.h"

// How to find the rows of one array of a transfer in memory, for a host that caches them.
typedef struct {
  int64_t bytes;       // of all its units
  int64_t unit_bytes;  // of each but perhaps the last
  int64_t units;       // address of their int64 numbers, or 0 for 0, 1, 2...
  int64_t known;       // address of a byte for each, which the host sets if it has filled it
  int64_t memory;      // address of the first
  int64_t offset;      // of the array in the file
} wg_array_layout;

// How far a search of a file has come.
typedef struct {
  int64_t next, rows;  // the rows given to transfers, and all that are to be scored
  int64_t bytes;       // of all those, without their scales
} wg_scan_state;

typedef union {
  wg_range range;
  wg_array_layout array;
  wg_scan_state scan;
  uint8_t bytes[16 << 10];
} wg_io_buffer;

extern wg_io_buffer wg_io;

#endif
