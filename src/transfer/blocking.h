// file.h and transfer.h, driven for a host whose reads block, as `pread` does. A lookup is:
//
//   wg_read_directory(&source, size, &file);
//   wg_file_find(&file, name, strlen(name), &entry);
//   ...plan `asked` on `entry->stored.tensor` and int64 `ids`...
//   wg_read_lookup(&source, &entry->stored, &asked, &ids, &table);
//   wg_lookup_replan(&plan, &asked, &(wg_operands){&table, &ids});
//   ...run `plan`...
#ifndef WG_TRANSFER_BLOCKING_H
#define WG_TRANSFER_BLOCKING_H

#include "formats/file.h"
#include "transfer/lookup.h"
#include "transfer/scan.h"

typedef struct {
  // Reads exactly `length` bytes, or fails with a message.
  wg_status (*read)(void *context, int64_t offset, void *into, size_t length);
  void *context;
} wg_blocking_source;

// The caller ends with `wg_file_free`, also after a failure.
wg_status wg_read_directory(const wg_blocking_source *source, int64_t size, wg_file *file);

// Fills every stretch that a reader has asked `into` for.
wg_status wg_read_wanted(const wg_blocking_source *source, wg_source *into);

// For a host that opens parts: parses a file until it is complete, or `wants_sizes`.
wg_status wg_read_on(const wg_blocking_source *source, wg_file *file);

// These do a whole transfer, with the arguments that transfer.h and lookup.h describe. They
// allocate `result`, and the caller ends with `wg_free_read_tensor`, also after a failure.
wg_status wg_read_tensor(const wg_blocking_source *source, const wg_stored *stored,
                         wg_tensor *result);
wg_status wg_read_rows(const wg_blocking_source *source, const wg_stored *stored, int64_t *rows,
                       size_t count, wg_tensor *result);
wg_status wg_read_range(const wg_blocking_source *source, const wg_stored *stored, int64_t first,
                        int64_t count, wg_tensor *result);
// The ids are int64, and are overwritten with their positions in `result`.
wg_status wg_read_lookup(const wg_blocking_source *source, const wg_stored *stored,
                         const wg_plan *asked, const wg_tensor *ids, wg_tensor *result);

void wg_free_read_tensor(wg_tensor *tensor);

// Reads and scores a scan's next slab.
wg_status wg_search_next_slab(const wg_blocking_source *source, wg_scan *scan, wg_search *search);

// Reads a file that is held whole.
wg_blocking_source wg_blocking_source_of(wg_source *source);

#endif
