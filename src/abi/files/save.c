// Laying out a file, for a host that does the writing: formats/save.h as exports.
#include "formats/save.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "abi/io.h"
#include "tensor/error.h"

typedef struct {
  wg_header header;
  size_t count, capacity;
  wg_entry entries[];
} layout;

WG_EXPORT(layout *, save_new)(size_t capacity) {
  if (wg_listing_check_count(capacity) != WG_OK) return wg_no_handle(WG_INVALID_ARGUMENT);
  layout *file = wg_new_handle(sizeof *file + capacity * sizeof *file->entries);
  if (!file) return NULL;
  *file = (layout){.capacity = capacity};
  return file;
}

WG_EXPORT(wg_status, save_add)(layout *file, const wg_tensor *name, const wg_tensor *tensor,
                               unsigned extras, float min, float max) {
  WG_REQUIRE(file->count < file->capacity, WG_INVALID_ARGUMENT, "the layout is for %zu tensors",
             file->capacity);
  const wg_text text = wg_text_of(name);
  wg_entry *entry = &file->entries[file->count++];
  *entry = (wg_entry){text.bytes, text.length, wg_stored_like(tensor)};
  wg_stored *stored = &entry->stored;
  stored->zero_point.count = extras & WG_ZERO_POINTS ? stored->scale.count : 0;
  stored->bias.count = extras & WG_BIASES ? stored->scale.count : 0;
  stored->has_min_max = !isnan(min) || !isnan(max);
  stored->min = min;
  stored->max = max;
  return WG_OK;
}

WG_EXPORT(void, save_metadata)(layout *file, const wg_tensor *json) {
  file->header.metadata = wg_text_of(json);
}

WG_EXPORT(const char *, save_header)(layout *file, const wg_tensor *format_name) {
  const wg_text name = wg_text_of(format_name);
  wg_format format;
  WG_TRY_HANDLE(wg_format_to_save(&name, &format));
  WG_TRY_HANDLE(wg_write_header(format, file->entries, file->count, &file->header));
  wg_io_buffer[0] = (int64_t)file->header.length;
  wg_io_buffer[1] = file->header.file_bytes;
  return file->header.bytes;
}

WG_EXPORT(wg_status, save_places)(const layout *file, size_t position) {
  WG_REQUIRE(position < file->count, WG_INVALID_ARGUMENT, "there is no tensor %zu among %zu",
             position, file->count);
  const wg_stored *stored = &file->entries[position].stored;
  const int64_t places[] = {stored->offset, stored->scale.offset, stored->zero_point.offset,
                            stored->bias.offset};
  memcpy(wg_io_buffer, places, sizeof places);
  return WG_OK;
}

WG_EXPORT(void, save_release)(layout *file) {
  if (file) free(file->header.bytes);
  wg_free(file);
}
