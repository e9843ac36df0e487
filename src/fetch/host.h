// Doing jobs for a host whose reads block, as `pread` does.
#pragma once

#include "fetch/slices.h"
#include "formats/file.h"

typedef struct {
  // Reads exactly the bytes of a range of one part, or fails with a message.
  wg_status (*read)(void *context, size_t part, wg_range range, void *into);
  void *context;
  // A host that opens parts sets these two.
  wg_status (*measure)(void *context, size_t part, int64_t *size);
  const wg_parts *parts;
  bool is_memory;  // a read costs no more than its bytes, so pieces do not share one
} wg_host;

// Reads a file that is held whole.
wg_host wg_host_of(wg_source *source);

// A tensor of the host's file, as jobs take it.
static inline wg_outside_table wg_stored_table(const wg_host *host, const wg_stored *stored) {
  return (wg_outside_table){*stored, host->parts, &wg_file_storage};
}

// Supplies the pieces of a job's round.
wg_status wg_host_supply(const wg_host *host, wg_job *job);

// Takes a job to its end.
wg_status wg_host_run(const wg_host *host, wg_job *job);

// Reads a range whose offset counts from the start of the first file.
wg_status wg_host_read(const wg_host *host, wg_range range, void *into);

// `file` is as formats/file.h starts it. The caller ends with `wg_directory_free`, also after a
// failure.
wg_status wg_host_open(const wg_host *host, wg_directory *file);

// As `wg_load_begin` takes `into`.
wg_status wg_host_load_into(const wg_host *host, const wg_stored *stored, const wg_tensor *into);

// The caller ends with `wg_tensor_free`, also after a failure.
wg_status wg_host_load(const wg_host *host, const wg_stored *stored, wg_tensor *loaded);
