// Files, and descriptors of their tensors.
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

// The file's name follows it.
WG_EXPORT(wg_directory *, file_new)(int64_t size, const wg_tensor *name) {
  if (size < 0 || size > WG_MAX_ELEMENTS)
    return wg_no_handle(
        WG_FAIL(WG_INVALID_ARGUMENT, "%lld is not the size of a file", (long long)size));
  const size_t length = name ? wg_text_of(name).length : 0;
  wg_directory *file = wg_new_handle(sizeof *file + length + 1);
  if (!file) return NULL;
  char *own_name = memset(file + 1, 0, length + 1);
  if (length) memcpy(own_name, name->data, length);
  *file = (wg_directory){.source.size = size, .parts.own_name = name ? own_name : NULL};
  return file;
}

WG_EXPORT(void, file_release)(wg_directory *file) {
  if (file) wg_directory_free(file);
  wg_free(file);
}

WG_EXPORT(wg_status, file_declare)(wg_directory *file, const wg_tensor *json) {
  return wg_declare_tables(file, wg_text_of(json).bytes, wg_text_of(json).length);
}

WG_GETTER(const char *, file_format, (const wg_directory *file), wg_format_name(file->format))

WG_EXPORT(int64_t, file_size)(const wg_directory *file) {
  return wg_size_with_parts(&file->parts, file->source.size);
}

WG_EXPORT(const char *, file_part)(const wg_directory *file, size_t part) {
  return part > 0 && part <= file->parts.count ? file->parts.items[part - 1].name : NULL;
}

WG_EXPORT(const char *, file_metadata)(const wg_directory *file) {
  return file->metadata.length ? file->metadata.bytes : "{}";
}

WG_GETTER(size_t, file_tensor_count, (const wg_directory *file), file->count)

// ---- Their tensors ------------------------------------------------------------------------------

static wg_resident *descriptor_for(const wg_directory *file, const wg_entry *entry) {
  wg_resident *made = wg_descriptor_new(&entry->stored.tensor, wg_stored_extras(&entry->stored));
  if (!made) return NULL;
  made->entry = entry;
  made->parts = &file->parts;
  made->storage = &wg_file_storage;
  return made;
}

WG_EXPORT(wg_resident *, file_tensor)(const wg_directory *file, size_t position) {
  if (position < file->count) return descriptor_for(file, &file->entries[position]);
  return wg_no_handle(
      WG_FAIL(WG_INVALID_ARGUMENT, "there is no tensor %zu among %zu", position, file->count));
}

WG_EXPORT(wg_resident *, file_find)(const wg_directory *file, const wg_tensor *name) {
  const wg_text text = name ? wg_text_of(name) : (wg_text){0};
  const wg_entry *entry;
  const wg_status status = wg_directory_find(file, text.bytes, text.length, &entry);
  return status == WG_OK ? descriptor_for(file, entry) : wg_no_handle(status);
}

WG_EXPORT(const char *, tensor_name)(const wg_resident *tensor) {
  return tensor->entry ? tensor->entry->name : NULL;
}

WG_EXPORT(size_t, tensor_name_bytes)(const wg_resident *tensor) {
  return tensor->entry ? tensor->entry->name_length : 0;
}

WG_EXPORT(const char *, tensor_unsupported)(const wg_resident *tensor) {
  const wg_entry *entry = tensor->entry;
  return entry && entry->stored.unsupported[0] ? entry->stored.unsupported : NULL;
}

WG_EXPORT(float, tensor_min)(const wg_resident *tensor) {
  return tensor->entry && tensor->entry->stored.has_min_max ? tensor->entry->stored.min : NAN;
}

WG_EXPORT(float, tensor_max)(const wg_resident *tensor) {
  return tensor->entry && tensor->entry->stored.has_min_max ? tensor->entry->stored.max : NAN;
}
