// Bounds-checked reads of a file that is in memory either whole or in chunks.
//
// A read that fails gives zeros and records the failure, so a reader can follow a chain of offsets
// and call `wg_source_check` once at the end. A read of bytes that are not yet in memory adds a
// wanted chunk: the host fetches all of those, and the reader starts again.
#pragma once

#include "formats/stored.h"

#define WG_MAX_HEADER_BYTES (64 << 20)

enum { WG_NO_BYTE = -1 };

typedef struct {
  int64_t offset;
  uint8_t *bytes;  // NULL while the chunk is only wanted
  size_t length;
} wg_chunk;

typedef struct wg_source {
  int64_t size;
  int64_t base;  // the file's offset among its parts or in an archive; chunks' offsets include it
  const uint8_t *whole;  // the file, if all of it is in memory
  wg_chunk *chunks;      // otherwise these, which are sorted and do not overlap
  size_t count;
  size_t capacity;
  size_t allocated;   // no chunk before this position is only wanted
  wg_chunk window;    // the chunk that was read last
  int64_t missed;     // the offset at which `wg_source_byte` last failed
  wg_range bookmark;  // where a reader that needs many passes resumes
  int64_t held;       // bytes in all chunks
  bool wanting;       // the host must fetch some chunk
  wg_status status;   // of the first read that fetching cannot mend
  wg_range outside;   // the range of that read, unless it was past the limit
  // A host whose reads block sets this instead of fetching chunks. It moves the window.
  bool (*move)(struct wg_source *source, int64_t offset);
} wg_source;

// A source of this kind needs no `wg_source_free`.
static inline wg_source wg_source_of(const void *bytes, size_t size) {
  return (wg_source){.size = (int64_t)size, .whole = bytes};
}

// Fails if any read so far did.
wg_status wg_source_check(const wg_source *source);

// Whether a range lies inside the file. If not, the source fails as cut off.
bool wg_source_spans(wg_source *source, int64_t offset, int64_t length);

// Requests the part of a range that is inside the file and not yet in memory.
void wg_source_want(wg_source *source, int64_t offset, int64_t length);

// The same, without widening the range to whole pages.
void wg_source_want_exactly(wg_source *source, int64_t offset, int64_t length);

// Copies a range, or gives zeros and false.
bool wg_source_copy(wg_source *source, int64_t offset, void *into, size_t length);

// Returns a byte that is in memory, or WG_NO_BYTE. It requests nothing.
int wg_source_byte(wg_source *source, int64_t offset);

// A little-endian integer of a type that is whole bytes wide. A uint64 is given as its bits.
int64_t wg_source_integer(wg_source *source, int64_t offset, wg_dtype type);

// Allocates the next wanted chunk, for the host to fill. Returns NULL when none is left.
const wg_chunk *wg_source_next_wanted(wg_source *source);

void wg_source_free(wg_source *source);
