// The literals of a text header: JSON in a .safetensors, and Python's in a .npy.
#pragma once

#include "formats/cursor.h"

typedef struct {
  wg_cursor cursor;
  bool python;  // also allows tuples, single quotes and a last comma
} wg_literal;

// Starts on the JSON that is all of a source.
static inline wg_literal wg_json_of(wg_source *source) {
  return (wg_literal){.cursor = {.source = source, .end = source->size}};
}

static inline bool wg_is_space(int byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

// The next byte after any white space.
int wg_literal_peek(wg_literal *in);

// Moves to item `position` of a list, tuple or map, or past its end and returns false:
//
//   for (int i = 0; wg_literal_item(in, "[]", i); i++) ...read the item...
bool wg_literal_item(wg_literal *in, const char *brackets, int position);

// The same for a map. It also replaces `key` with the item's key, which leaves the value to read.
bool wg_literal_member(wg_literal *in, wg_text *key, int position);

// Appends a string, with JSON's escapes decoded to UTF-8. A key is followed by its colon.
void wg_literal_string(wg_literal *in, wg_text *text);
void wg_literal_key(wg_literal *in, wg_text *text);

// Appends a number or a bare word, such as `True`.
void wg_literal_word(wg_literal *in, wg_text *text);

// A whole number from 0 to 2^62.
int64_t wg_literal_count(wg_literal *in);

// Sets a tensor's shape from a JSON list or a Python tuple.
void wg_literal_shape(wg_literal *in, wg_stored *stored);

// Skips a value of any kind.
void wg_literal_skip(wg_literal *in);

// Fails if anything was malformed, or if more than white space is left.
wg_status wg_literal_finish(wg_literal *in);
