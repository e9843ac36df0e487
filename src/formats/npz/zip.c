#include "formats/npz/zip.h"

#include <string.h>

#include "formats/cursor.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/shape.h"

#define LOCATOR_MAGIC "PK\6\7"
#define END64_MAGIC "PK\6\6"
#define DAMAGED "the directory of the zip archive is damaged"

enum { MAGIC_BYTES = 4, MAX_COMMENT_BYTES = 0xffff, LOCAL_NAME_LENGTH = 26 };
enum { LOCATOR_END64_OFFSET = 8, LOCATOR_BYTES = 20 };
enum { END64_DIRECTORY_SIZE = 40, END64_DIRECTORY_OFFSET = 48 };
enum { ENTRY_FLAGS = 8, ENTRY_METHOD = 10, ENTRY_STORED_SIZE = 20, ENTRY_FULL_SIZE = 24 };
enum { FLAG_ENCRYPTED = 1, METHOD_STORED = 0, EXTRA_ZIP64 = 1, EXTRA_HEADER_BYTES = 4 };

bool wg_zip_has_magic(wg_source *source, int64_t offset, const char *magic) {
  char found[MAGIC_BYTES];
  return offset >= 0 && offset <= source->size - MAGIC_BYTES &&
         wg_source_copy(source, offset, found, MAGIC_BYTES) && !memcmp(found, magic, MAGIC_BYTES);
}

int64_t wg_zip_find_end(wg_source *source) {
  const int64_t last = source->size - WG_ZIP_END_BYTES;
  const int64_t first = wg_max(last - MAX_COMMENT_BYTES, 0);
  // The same read usually brings the whole directory.
  wg_source_want(source, wg_max(source->size - WG_FIRST_READ_BYTES, 0), WG_FIRST_READ_BYTES);
  if (source->wanting) return -1;
  // Past a long comment, this goes on to request all the bytes that may hold the record.
  for (int64_t end = last; end >= first; end--) {
    if (wg_zip_has_magic(source, end, WG_ZIP_END_MAGIC)) return source->wanting ? -1 : end;
  }
  return -1;
}

bool wg_zip_is_zip64(wg_source *source, int64_t end) {
  return wg_zip_has_magic(source, end - LOCATOR_BYTES, LOCATOR_MAGIC);
}

wg_status wg_zip_directory(wg_source *source, int64_t end, wg_range *directory) {
  directory->offset = wg_source_integer(source, end + WG_ZIP_END_DIRECTORY_OFFSET, WG_UINT32);
  directory->length = wg_source_integer(source, end + WG_ZIP_END_DIRECTORY_SIZE, WG_UINT32);
  if (wg_zip_is_zip64(source, end)) {
    end = wg_source_integer(source, end - LOCATOR_BYTES + LOCATOR_END64_OFFSET, WG_INT64);
    WG_REQUIRE(wg_zip_has_magic(source, end, END64_MAGIC), WG_BAD_FILE, DAMAGED);
    directory->offset = wg_source_integer(source, end + END64_DIRECTORY_OFFSET, WG_INT64);
    directory->length = wg_source_integer(source, end + END64_DIRECTORY_SIZE, WG_INT64);
  }
  // If bytes were added or lost before the record, every offset is wrong.
  WG_REQUIRE(directory->offset >= 0 && directory->length >= 0 &&
                 directory->offset == end - directory->length,
             WG_BAD_FILE, DAMAGED);
  if (!source->wanting) wg_source_want(source, directory->offset, directory->length);
  return wg_source_check(source);
}

// Returns the data of the Zip64 field among an entry's extra fields, or an empty range.
static wg_range find_zip64(wg_source *source, wg_range extra) {
  const int64_t end = extra.offset + extra.length;
  for (int64_t at = extra.offset; at + EXTRA_HEADER_BYTES <= end;) {
    const int64_t kind = wg_source_integer(source, at, WG_UINT16);
    const int64_t length = wg_source_integer(source, at + 2, WG_UINT16);
    at += EXTRA_HEADER_BYTES;
    if (kind == EXTRA_ZIP64) return (wg_range){at, wg_min(length, end - at)};
    at += length;
  }
  return (wg_range){0};
}

// Reads a number of 32 bits. If all are set, the next number of the Zip64 field takes its place.
static int64_t read_wide(wg_source *source, const uint8_t *field, wg_range *zip64) {
  const int64_t narrow = wg_read_integer(WG_UINT32, field, 0), bytes = sizeof(int64_t);
  if (narrow != UINT32_MAX || zip64->length < bytes) return narrow;
  *zip64 = (wg_range){zip64->offset + bytes, zip64->length - bytes};
  return wg_source_integer(source, zip64->offset - bytes, WG_INT64);
}

wg_status wg_zip_next(wg_source *source, wg_range *directory, wg_zip_member *member) {
  uint8_t entry[WG_ZIP_ENTRY_BYTES];
  WG_REQUIRE(directory->length >= WG_ZIP_ENTRY_BYTES &&
                 wg_source_copy(source, directory->offset, entry, sizeof entry) &&
                 !memcmp(entry, WG_ZIP_ENTRY_MAGIC, MAGIC_BYTES),
             WG_BAD_FILE, DAMAGED);
  // Its name, extra fields and comment follow it.
  const uint8_t *lengths = entry + WG_ZIP_ENTRY_NAME_LENGTH;
  const wg_range name = {directory->offset + WG_ZIP_ENTRY_BYTES,
                         wg_read_integer(WG_UINT16, lengths, 0)};
  const wg_range extra = {name.offset + name.length, wg_read_integer(WG_UINT16, lengths, 1)};
  const int64_t next = extra.offset + extra.length + wg_read_integer(WG_UINT16, lengths, 2);
  *directory = (wg_range){next, directory->offset + directory->length - next};
  WG_REQUIRE(directory->length >= 0, WG_BAD_FILE, DAMAGED);

  // The sizes in a local header are not used: a writer that cannot seek leaves them at 0.
  wg_range zip64 = find_zip64(source, extra);
  read_wide(source, entry + ENTRY_FULL_SIZE, &zip64);
  member->bytes = read_wide(source, entry + ENTRY_STORED_SIZE, &zip64);
  member->header = read_wide(source, entry + WG_ZIP_ENTRY_OFFSET, &zip64);
  member->name = name;
  member->compressed = wg_read_integer(WG_UINT16, entry + ENTRY_METHOD, 0) != METHOD_STORED;
  member->encrypted = entry[ENTRY_FLAGS] & FLAG_ENCRYPTED;
  WG_REQUIRE(
      member->header >= 0 && member->bytes >= 0 && member->header <= source->size - member->bytes,
      WG_BAD_FILE, DAMAGED);
  return WG_OK;
}

// Fills `lengths` with those of the name and the extra fields that follow a local header.
static bool read_local(wg_source *source, int64_t header, uint16_t lengths[2]) {
  return header <= source->size - WG_ZIP_LOCAL_BYTES &&
         wg_zip_has_magic(source, header, WG_ZIP_LOCAL_MAGIC) &&
         wg_source_copy(source, header + LOCAL_NAME_LENGTH, lengths, 2 * sizeof *lengths);
}

wg_range wg_zip_first_name(wg_source *source) {
  uint16_t lengths[2];
  const bool whole =
      read_local(source, 0, lengths) && WG_ZIP_LOCAL_BYTES + lengths[0] <= source->size;
  return (wg_range){WG_ZIP_LOCAL_BYTES, whole ? lengths[0] : 0};
}

int64_t wg_zip_data(wg_source *source, const wg_zip_member *member) {
  uint16_t lengths[2];
  if (!read_local(source, member->header, lengths) || lengths[0] != member->name.length) return -1;
  const int64_t name = member->header + WG_ZIP_LOCAL_BYTES;
  for (int64_t i = 0; i < lengths[0]; i++) {
    if (wg_source_byte(source, name + i) != wg_source_byte(source, member->name.offset + i))
      return -1;
  }
  const int64_t data = name + lengths[0] + lengths[1];
  return data <= source->size - member->bytes ? data : -1;
}
