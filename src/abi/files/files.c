// Files, and descriptors of their tensors.
#include "abi/files/files.h"

#include <math.h>
#include <string.h>

#include "abi/io.h"
#include "fetch/slices.h"
#include "formats/file.h"
#include "formats/tables.h"
#include "tensor/error.h"
#include "tensor/shape.h"

int64_t wg_io_buffer[4];

WG_GETTER(int64_t *, io_buffer, (void), wg_io_buffer)

// ---- Files --------------------------------------------------------------------------------------

static void free_file(void *file) {
  wg_directory_free(file);
}

// The file's name follows it, in the same allocation.
wg_directory *wg_new_file(int64_t size, const wg_text *name) {
  if (size < 0 || size > WG_MAX_ELEMENTS)
    return wg_no_handle(
        WG_FAIL(WG_INVALID_ARGUMENT, "%lld is not the size of a file", (long long)size));
  const size_t length = name ? name->length : 0;
  wg_directory *file = wg_new_handle(WG_HANDLE_FILE, sizeof *file + length + 1, free_file);
  if (!file) return NULL;
  char *own_name = memset(file + 1, 0, length + 1);
  if (length) memcpy(own_name, name->bytes, length);
  *file = (wg_directory){.source.size = size, .parts.own_name = name ? own_name : NULL};
  return file;
}

WG_EXPORT(wg_directory *, file_new)(int64_t size, const wg_tensor *name) {
  wg_text text;
  if (name) WG_TRY_HANDLE(wg_read_text(name, "name", &text));
  return wg_new_file(size, name ? &text : NULL);
}

WG_EXPORT(void, file_release)(wg_directory *file) {
  WG_HOST_RELEASE(FILE, file);
}

const char *wg_path_of_part(const wg_directory *file, size_t part) {
  if (part > 0 && part <= file->parts.count) return file->parts.items[part - 1].name;
  return wg_no_handle(WG_FAIL(WG_INVALID_ARGUMENT,
                              "part %zu is not among the %zu that the file names", part,
                              file->parts.count));
}

WG_EXPORT(const char *, file_part)(const wg_directory *file, size_t part) {
  WG_TRY_HANDLE(WG_CHECK(FILE, file));
  return wg_path_of_part(file, part);
}

WG_EXPORT(wg_status, file_declare)(wg_directory *file, const wg_tensor *json) {
  wg_text text;
  WG_TRY(WG_CHECK(OPEN_FILE, file));
  WG_TRY(wg_read_text(json, "json", &text));
  return wg_declare_tables(file, text.bytes, text.length);
}

#define FILE_GETTER(type, name, value) \
  WG_HANDLE_GETTER(type, name, OPEN_FILE, wg_directory, file, value)

FILE_GETTER(const char *, file_format, wg_format_name(file->format))
FILE_GETTER(int64_t, file_size, wg_size_with_parts(&file->parts, file->source.size))
FILE_GETTER(const char *, file_metadata, file->metadata.length ? file->metadata.bytes : "{}")
FILE_GETTER(size_t, file_tensor_count, file->count)

// ---- Their tensors ------------------------------------------------------------------------------

static wg_resident *descriptor_for(wg_directory *file, const wg_entry *entry) {
  wg_resident *made = wg_descriptor_new(&entry->stored.tensor, wg_stored_extras(&entry->stored));
  if (!made) return NULL;
  made->file = wg_retain_handle(file);
  made->entry = entry;
  made->parts = &file->parts;
  made->storage = &wg_file_storage;
  return made;
}

WG_EXPORT(wg_resident *, file_tensor)(wg_directory *file, size_t position) {
  WG_TRY_HANDLE(WG_CHECK(OPEN_FILE, file));
  if (position < file->count) return descriptor_for(file, &file->entries[position]);
  return wg_no_handle(
      WG_FAIL(WG_INVALID_ARGUMENT, "there is no tensor %zu among %zu", position, file->count));
}

wg_resident *wg_find_descriptor(wg_directory *file, wg_text name) {
  const wg_entry *entry;
  WG_TRY_HANDLE(wg_directory_find(file, name.bytes, name.length, &entry));
  return descriptor_for(file, entry);
}

WG_EXPORT(wg_resident *, file_find)(wg_directory *file, const wg_tensor *name) {
  wg_text text = {0};
  WG_TRY_HANDLE(WG_CHECK(OPEN_FILE, file));
  if (name) WG_TRY_HANDLE(wg_read_text(name, "name", &text));
  return wg_find_descriptor(file, text);
}

// A tensor that is not a file's has an entry with nothing in it.
static const wg_entry *entry_of(const wg_resident *descriptor) {
  static const wg_entry NONE;
  return descriptor->entry ? descriptor->entry : &NONE;
}

static const char *unsupported_of(const wg_stored *stored) {
  return stored->unsupported[0] ? stored->unsupported : NULL;
}

#define ENTRY_GETTER(type, name, value) \
  WG_HANDLE_GETTER(type, name, TENSOR, wg_resident, descriptor, value)

ENTRY_GETTER(const char *, tensor_name, entry_of(descriptor)->name)
ENTRY_GETTER(size_t, tensor_name_bytes, entry_of(descriptor)->name_length)
ENTRY_GETTER(const char *, tensor_unsupported, unsupported_of(&entry_of(descriptor)->stored))
ENTRY_GETTER(float, tensor_min,
             entry_of(descriptor)->stored.has_min_max ? descriptor->entry->stored.min : NAN)
ENTRY_GETTER(float, tensor_max,
             entry_of(descriptor)->stored.has_min_max ? descriptor->entry->stored.max : NAN)
