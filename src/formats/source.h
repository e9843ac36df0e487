// The bytes of a file, held whole or only in stretches, behind reads that cannot go astray.
//
// A read that cannot be served gives zeros and leaves a mark on the source, so a reader follows a
// chain of offsets with no check at each step and asks `wg_source_check` before it trusts the
// result. Bytes that are merely not at hand become wanted stretches: the host fetches those, and
// the reader starts again. One pass can so ask for many stretches.
#ifndef WG_FORMATS_SOURCE_H
#define WG_FORMATS_SOURCE_H

#include "formats/stored.h"

#define WG_MAX_HEADER_BYTES (64 << 20)

enum { WG_NO_BYTE = -1 };

typedef struct {
  int64_t offset;
  uint8_t *bytes;  // NULL while the stretch is only wanted
  size_t length;
} wg_stretch;

typedef struct wg_source {
  int64_t size;
  int64_t base;  // where the file starts among its parts: stretches count from the first of those
  const uint8_t *whole;   // the file, if all of it is in memory
  wg_stretch *stretches;  // otherwise: in order, and apart
  size_t count;
  size_t room;
  wg_stretch window;  // the one last looked at
  int64_t missed;     // the latest single byte that was not at hand
  wg_range bookmark;  // where a reader that needs many passes may go on
  int64_t held;       // bytes in all stretches
  bool wanting;       // some stretch is wanted
  wg_status status;   // of the first read that failed for good
  wg_range outside;   // the range of that read, unless it was past the limit
  // For a host whose reads block, in place of stretches: moves the window onto an offset.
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

// Asks ahead for whatever part of a range is inside the file and not at hand.
void wg_source_want(wg_source *source, int64_t offset, int64_t length);

// Copies a range, or gives zeros and false.
bool wg_source_copy(wg_source *source, int64_t offset, void *into, size_t length);

// A byte that is at hand, or WG_NO_BYTE. It leaves to the caller what to ask for, and how much.
int wg_source_byte(wg_source *source, int64_t offset);

// A little-endian integer of a type that is whole bytes wide. A uint64 is given as its bits.
int64_t wg_source_integer(wg_source *source, int64_t offset, wg_dtype type);

// Gives the next wanted stretch its memory, for the host to fill. NULL when there is none left.
const wg_stretch *wg_source_next_wanted(wg_source *source);

void wg_source_free(wg_source *source);

#endif
