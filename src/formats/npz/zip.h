// The directory of a zip archive, as PKWARE's APPNOTE describes it.
//
// Each member is a local header and its data. After them come the directory, with an entry for each
// member, and an end record. Zip64 adds fields of 64 bits for the numbers that do not fit.
#pragma once

#include "formats/source.h"

#define WG_ZIP_LOCAL_MAGIC "PK\3\4"
#define WG_ZIP_ENTRY_MAGIC "PK\1\2"
#define WG_ZIP_END_MAGIC "PK\5\6"

// Where the fields of the records lie, and how long their fixed parts are.
enum { WG_ZIP_LOCAL_BYTES = 30 };
enum { WG_ZIP_ENTRY_NAME_LENGTH = 28, WG_ZIP_ENTRY_OFFSET = 42, WG_ZIP_ENTRY_BYTES = 46 };
enum { WG_ZIP_END_DIRECTORY_SIZE = 12, WG_ZIP_END_DIRECTORY_OFFSET = 16, WG_ZIP_END_BYTES = 22 };

typedef struct {
  wg_range name;   // in the directory
  int64_t header;  // the offset of its local header
  int64_t bytes;   // of its data, as stored
  bool compressed;
  bool encrypted;
} wg_zip_member;

bool wg_zip_has_magic(wg_source *source, int64_t offset, const char *magic);

// Returns the offset of the end record, or -1 if there is none or the source wants bytes.
int64_t wg_zip_find_end(wg_source *source);

// Whether the end record at `end` has a Zip64 one before it.
bool wg_zip_is_zip64(wg_source *source, int64_t end);

// Finds the directory from the end record, and requests it.
wg_status wg_zip_directory(wg_source *source, int64_t end, wg_range *directory);

// Takes the first entry off a directory that is in memory.
wg_status wg_zip_next(wg_source *source, wg_range *directory, wg_zip_member *member);

// Where the file's first member has its name, or an empty range if the file starts with no member.
wg_range wg_zip_first_name(wg_source *source);

// Returns where a member's data starts, or -1 if its local header is wrong or not yet in memory.
int64_t wg_zip_data(wg_source *source, const wg_zip_member *member);
