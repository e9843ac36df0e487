// Reading a header from front to back. Like its source, a cursor that cannot read gives neutral
// values, and is asked afterwards whether all went well.
#ifndef WG_FORMATS_CURSOR_H
#define WG_FORMATS_CURSOR_H

#include "formats/source.h"
#include "tensor/text.h"

enum { WG_FIRST_READ_BYTES = 32 << 10, WG_MAX_NESTING = 64 };

typedef struct {
  wg_source *source;
  int64_t at;
  int64_t end;     // of the header, or INT64_MAX where only reading it tells
  bool malformed;  // set by a reader, to stop at `at`
} wg_cursor;

// Whether everything so far could be read and made sense.
bool wg_cursor_good(const wg_cursor *cursor);
wg_status wg_cursor_check(const wg_cursor *cursor);

// The next byte, or WG_NO_BYTE. Taking one that is not there is malformed.
int wg_cursor_peek(wg_cursor *cursor);
int wg_cursor_take(wg_cursor *cursor);

// A little-endian unsigned integer.
uint64_t wg_cursor_unsigned(wg_cursor *cursor, int bytes);

// Whether the header may go on for so many items, within the file and within the limit.
bool wg_cursor_has(wg_cursor *cursor, uint64_t count, unsigned item_bytes);

#endif
