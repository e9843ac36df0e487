// Lists the arrays of an .npz, and leaves out any other members.
#include <string.h>

#include "formats/format.h"
#include "formats/npy/npy.h"
#include "formats/npz/npz.h"
#include "formats/npz/zip.h"
#include "tensor/error.h"
#include "tensor/shape.h"

#define SUFFIX ".npy"

// NumPy's own extra fields and header take 148 bytes, unless the type is structured.
enum { SUFFIX_BYTES = sizeof SUFFIX - 1, USUAL_HEADER_BYTES = 256 };

// A directory of this length has about 9,000 members.
enum { LONG_DIRECTORY_BYTES = 512 << 10 };

typedef void requester(wg_source *source, int64_t offset, int64_t length);

static bool names_array(wg_source *source, wg_range name) {
  char end[SUFFIX_BYTES];
  return name.length >= SUFFIX_BYTES &&
         wg_source_copy(source, name.offset + name.length - SUFFIX_BYTES, end, sizeof end) &&
         !memcmp(end, SUFFIX, sizeof end);
}

bool wg_is_npz(wg_source *source) {
  return names_array(source, wg_zip_first_name(source)) ||
         wg_zip_has_magic(source, 0, WG_ZIP_END_MAGIC);
}

// Requests a member's headers, and returns the length of its .npy header once that is known.
static int64_t want_header(wg_source *source, const wg_zip_member *member, requester *want) {
  want(source, member->header, WG_ZIP_LOCAL_BYTES + member->name.length + USUAL_HEADER_BYTES);
  if (wg_source_byte(source, member->header) == WG_NO_BYTE) return 0;
  const int64_t data = wg_zip_data(source, member);
  if (data < 0) return 0;
  const int64_t length = wg_min(wg_npy_header_bytes(source, data), member->bytes);
  want(source, data, length);
  return length;
}

// Requests the headers of all arrays together, so that more of them take no more round trips.
static wg_status want_headers(wg_source *source, wg_range directory) {
  // Whole pages let neighbours share a read, but one for each of so many could pass the limit.
  const bool crowded =
      directory.length > LONG_DIRECTORY_BYTES && source->size > WG_MAX_HEADER_BYTES;
  requester *want = crowded ? wg_source_want_exactly : wg_source_want;
  uint64_t arrays = 0;
  int64_t header_bytes = 0;
  while (directory.length > 0) {
    wg_zip_member member;
    WG_TRY(wg_zip_next(source, &directory, &member));
    if (!names_array(source, member.name)) continue;
    WG_REQUIRE(!member.encrypted, WG_BAD_FILE, "the file is an encrypted zip archive: unzip it");
    WG_REQUIRE(!member.compressed, WG_BAD_FILE,
               "the .npz is compressed, so its rows cannot be read in place: save it again with "
               "numpy.savez(\"new.npz\", **numpy.load(\"old.npz\")), not savez_compressed");
    WG_TRY(wg_listing_check_count(++arrays));
    header_bytes += want_header(source, &member, want);
    // The source counts a header once, however many entries of a bad directory lead to it.
    if (header_bytes > WG_MAX_HEADER_BYTES) source->status = WG_BAD_FILE;
    WG_TRY(wg_source_check(source));
  }
  return WG_OK;
}

static wg_status describe(wg_source *source, const wg_zip_member *member, wg_stored *stored) {
  const int64_t data = wg_zip_data(source, member);
  WG_REQUIRE(data >= 0, WG_BAD_FILE, "its header in the zip archive is damaged");
  WG_REQUIRE(wg_npy_header_bytes(source, data), WG_BAD_FILE, "its member is not a .npy");
  // The member is read as a file of its own.
  const int64_t size = source->size;
  source->base += data;
  source->size = member->bytes;
  const wg_status status = wg_npy_read_header(source, stored);
  source->base -= data;
  source->size = size;
  WG_TRY(status);
  WG_TRY(wg_shape_check(&stored->tensor.shape));
  const int64_t length = member->bytes - stored->offset;
  stored->offset += data;
  return stored->unsupported[0] ? WG_OK : wg_stored_check_length(stored, length, true);
}

static wg_status list_arrays(wg_source *source, wg_range directory, wg_listing *listing) {
  while (directory.length > 0) {
    wg_zip_member member;
    WG_TRY(wg_zip_next(source, &directory, &member));
    if (!names_array(source, member.name)) continue;
    wg_text *name = wg_listing_begin(listing);
    for (int64_t i = 0; i < member.name.length - SUFFIX_BYTES; i++) {
      wg_text_put(name, wg_source_byte(source, member.name.offset + i));
    }
    wg_stored stored = {0};
    WG_TRY(wg_listing_add(listing, &stored, describe(source, &member, &stored)));
  }
  return WG_OK;
}

wg_status wg_list_npz(wg_source *source, wg_listing *listing) {
  const int64_t end = wg_zip_find_end(source);
  WG_REQUIRE(end >= 0, WG_BAD_FILE,
             "the file is cut off or damaged: the .npz has %lld bytes, and no directory at its end",
             (long long)source->size);
  wg_range directory;
  WG_TRY(wg_zip_directory(source, end, &directory));
  if (!source->wanting) WG_TRY(want_headers(source, directory));
  return source->wanting ? WG_OK : list_arrays(source, directory, listing);
}
