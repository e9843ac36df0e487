// The zip archive of labels and vocabularies that may follow a model.
//
// An archive ends with a directory of its files and then an end record. Only those two hold
// offsets. The directory lies just before the record, which shows by how much they are off.
#include "formats/npz/zip.h"

#include "graph/tflite/writer.h"
#include "tensor/dtype.h"
#include "tensor/error.h"

static int64_t word_at(const uint8_t *at) {
  return wg_read_integer(WG_UINT32, at, 0);
}

static wg_status rebase_directory(wg_source *archive, uint8_t *bytes, int64_t start,
                                  int64_t record) {
  const int64_t directory = record - word_at(bytes + record + WG_ZIP_END_DIRECTORY_SIZE);
  const int64_t shift = directory - word_at(bytes + record + WG_ZIP_END_DIRECTORY_OFFSET);
  WG_REQUIRE(directory >= 0, WG_BAD_FILE, "the zip archive after the model is damaged");
  wg_write_integer(WG_UINT32, bytes + record + WG_ZIP_END_DIRECTORY_OFFSET, 0, start + directory);
  for (int64_t at = directory; at < record;) {
    uint8_t *entry = bytes + at;
    const bool whole =
        at + WG_ZIP_ENTRY_BYTES <= record && wg_zip_has_magic(archive, at, WG_ZIP_ENTRY_MAGIC);
    const int64_t header = whole ? word_at(entry + WG_ZIP_ENTRY_OFFSET) + shift : -1;
    WG_REQUIRE(header < directory && wg_zip_has_magic(archive, header, WG_ZIP_LOCAL_MAGIC),
               WG_BAD_FILE, "the zip archive after the model is damaged");
    wg_write_integer(WG_UINT32, entry + WG_ZIP_ENTRY_OFFSET, 0, start + header);
    at += WG_ZIP_ENTRY_BYTES;
    // Its name, extra field and comment follow it.
    for (int i = 0; i < 3; i++)
      at += wg_read_integer(WG_UINT16, entry + WG_ZIP_ENTRY_NAME_LENGTH, i);
  }
  return WG_OK;
}

wg_status wg_zip_rebase(uint8_t *bytes, int64_t length, int64_t start) {
  wg_source archive = wg_source_of(bytes, (size_t)length);
  const int64_t record = wg_zip_find_end(&archive);
  if (record < 0) return WG_OK;
  WG_REQUIRE(start + record <= UINT32_MAX && !wg_zip_is_zip64(&archive, record),
             WG_UNSUPPORTED_TYPE,
             "the model cannot be kept whole: the archive after it is a Zip64 one");
  return rebase_directory(&archive, bytes, start, record);
}
