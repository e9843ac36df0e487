// Opening a file from a reader or from memory, and listing its tensors.
#include "files/file.h"

#include <string.h>

#include "ops/subnormals.h"
#include "tensor/error.h"
#include "tensor/shape.h"

static const char *name_of_part(const wg_file *file, size_t part) {
  return part ? file->directory.parts.items[part - 1].name : NULL;
}

static wg_status read_range(void *context, size_t part, wg_range range, void *into) {
  const wg_file *file = context;
  // The formats' readers have checked this. A reader of memory relies on it.
  WG_REQUIRE(part || range.length <= file->reader.size - range.offset, WG_BAD_FILE,
             "the file is cut off or damaged");
  const char *failure = file->reader.read(file->reader.context, name_of_part(file, part), into,
                                          (size_t)range.length, range.offset);
  return failure ? WG_FAIL(WG_IO_ERROR, "%s", failure) : WG_OK;
}

static wg_status measure_part(void *context, size_t part, int64_t *size) {
  const wg_file *file = context;
  const char *failure = file->reader.measure(file->reader.context, name_of_part(file, part), size);
  return failure ? WG_FAIL(WG_IO_ERROR, "%s", failure) : WG_OK;
}

// The file's name follows it, in the same allocation.
wg_status wg_file_new(const wg_reader *reader, wg_file **file) {
  *file = NULL;
  WG_REQUIRE(reader->size >= 0 && reader->size <= WG_MAX_ELEMENTS, WG_INVALID_ARGUMENT,
             "%lld is not the size of a file", (long long)reader->size);
  WG_REQUIRE(reader->read && !reader->measure == !reader->name, WG_INVALID_ARGUMENT,
             "a reader needs `read`, and both or neither of `measure` and `name`");
  const size_t name_bytes = reader->name ? strlen(reader->name) + 1 : 0;
  wg_file *made = wg_allocate(sizeof *made + name_bytes);
  if (!made) return WG_OUT_OF_MEMORY;
  *made = (wg_file){*reader,
                    {read_range, made, measure_part, .parts = &made->directory.parts},
                    {.source.size = reader->size}};
  if (reader->name) made->directory.parts.own_name = memcpy(made + 1, reader->name, name_bytes);
  *file = made;
  return WG_OK;
}

wg_status wg_file_open(const wg_reader *reader, wg_file **file) {
  WG_KEEP_SUBNORMALS;
  WG_TRY(wg_file_new(reader, file));
  const wg_status status = wg_host_open(&(*file)->host, &(*file)->directory);
  if (status == WG_OK) return WG_OK;
  wg_file_close(*file);
  *file = NULL;
  return status;
}

static const char *read_memory(void *bytes, const char *part, void *into, size_t length,
                               int64_t offset) {
  (void)part;
  memcpy(into, (const uint8_t *)bytes + offset, length);
  return NULL;
}

wg_status wg_file_open_memory(const void *bytes, size_t size, wg_file **file) {
  *file = NULL;
  WG_REQUIRE(bytes || size == 0, WG_INVALID_ARGUMENT, "the bytes are NULL");
  WG_TRY(wg_file_open(&(wg_reader){read_memory, (void *)bytes, .size = (int64_t)size}, file));
  (*file)->host.is_memory = true;
  return WG_OK;
}

void wg_file_close(wg_file *file) {
  if (file) wg_directory_free(&file->directory);
  wg_free(file);
}

const char *wg_file_format(const wg_file *file) {
  return wg_format_name(file->directory.format);
}

const char *wg_file_metadata(const wg_file *file) {
  const wg_text *json = &file->directory.metadata;
  return json->length ? json->bytes : "{}";
}

size_t wg_file_tensor_count(const wg_file *file) {
  return file->directory.count;
}

wg_tensor_info wg_file_tensor(const wg_file *file, size_t position) {
  if (position >= file->directory.count) return (wg_tensor_info){0};
  const wg_entry *entry = &file->directory.entries[position];
  const char *reason = entry->stored.unsupported;
  return (wg_tensor_info){entry->name, entry->stored.tensor, *reason ? reason : NULL};
}
