// What a format's reader adds its tensors to.
//
// While `source->wanting`, a reader's status and its listing mean nothing.
//
// A reader runs at least twice. While `entries` is NULL the listing only counts, so a header that
// is bad or past a limit allocates nothing; the last run fills memory of exactly the right size.
#pragma once

#include "formats/cursor.h"
#include "formats/parts.h"

// The spare bytes hold a terminator, and the number in brackets that makes a name unique.
enum { WG_MAX_TENSORS = 250000, WG_NAME_SPARE_BYTES = 14 };

// The place of a part in a split GGUF. A key that the header lacks is 0.
typedef struct {
  int64_t position;  // from 0
  int64_t count;
  int64_t tensors;  // in all parts
} wg_shard_keys;

typedef struct {
  wg_entry *entries;
  size_t count;
  char *names;
  size_t names_bytes;
  wg_text name;          // of the tensor being read
  char name_start[100];  // where that goes while counting
  wg_text tables;        // the declarations that the file itself makes, for tables.h
  wg_text metadata;      // these two are as in wg_directory
  wg_text own_metadata;
  wg_parts *parts;      // for the other files that this one names; NULL if none can be opened
  bool sharded;         // the parts have headers, with more tensors
  bool has_metadata;    // as in wg_directory
  wg_shard_keys shard;  // what the shard being read must say of itself
} wg_listing;

// Starts a tensor, and gives the text to put its name in.
wg_text *wg_listing_begin(wg_listing *listing);

// Ends it. `described` is how reading it went: a failure is passed on with the tensor's name.
wg_status wg_listing_add(wg_listing *listing, const wg_stored *stored, wg_status described);

wg_status wg_listing_check_count(uint64_t tensors);
