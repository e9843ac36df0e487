// Laying out a file, for a host that does the writing: formats/save.h as exports.
#include "formats/save.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "abi/abi.h"
#include "abi/io.h"
#include "tensor/error.h"

// It retains the tensors that hold its texts.
typedef struct {
  wg_header header;
  wg_resident *metadata, **names;  // the names follow the entries
  size_t count, capacity;
  size_t placed;  // how many of the entries the latest header has
  wg_entry entries[];
} held_layout;

static void free_layout(void *handle) {
  held_layout *layout = handle;
  for (size_t i = 0; i < layout->count; i++) wg_release_handle(layout->names[i]);
  wg_release_handle(layout->metadata);
  free(layout->header.bytes);
}

WG_EXPORT(held_layout *, save_new)(size_t capacity) {
  if (wg_listing_check_count(capacity) != WG_OK) return wg_no_handle(WG_INVALID_ARGUMENT);
  const size_t bytes = sizeof(held_layout) + capacity * (sizeof(wg_entry) + sizeof(wg_resident *));
  held_layout *layout = wg_new_handle(WG_HANDLE_LAYOUT, bytes, free_layout);
  if (!layout) return NULL;
  *layout =
      (held_layout){.names = (wg_resident **)(layout->entries + capacity), .capacity = capacity};
  return layout;
}

WG_EXPORT(wg_status, save_add)(held_layout *layout, wg_tensor *name, const wg_tensor *tensor,
                               unsigned extras, float min, float max) {
  wg_text text;
  WG_TRY(WG_CHECK(LAYOUT, layout));
  WG_REQUIRE(layout->count < layout->capacity, WG_INVALID_ARGUMENT, "the layout is for %zu tensors",
             layout->capacity);
  WG_TRY(wg_read_text(name, "name", &text));
  WG_TRY(WG_CHECK(TENSOR, tensor));
  WG_TRY(wg_check_extras(extras));
  layout->names[layout->count] = wg_retain_handle(name);
  wg_entry *entry = &layout->entries[layout->count++];
  *entry = (wg_entry){text.bytes, text.length, wg_stored_like(tensor)};
  wg_stored *stored = &entry->stored;
  stored->zero_point.count = extras & WG_ZERO_POINTS ? stored->scale.count : 0;
  stored->bias.count = extras & WG_BIASES ? stored->scale.count : 0;
  stored->has_min_max = !isnan(min) || !isnan(max);
  stored->min = min;
  stored->max = max;
  return WG_OK;
}

WG_EXPORT(wg_status, save_metadata)(held_layout *layout, wg_tensor *json) {
  WG_TRY(WG_CHECK(LAYOUT, layout));
  WG_TRY(wg_read_text(json, "json", &layout->header.metadata));
  wg_retain_handle(json);
  wg_release_handle(layout->metadata);
  layout->metadata = (wg_resident *)json;
  return WG_OK;
}

WG_EXPORT(const char *, save_header)(held_layout *layout, const wg_tensor *format_name) {
  wg_text name;
  wg_format format;
  WG_TRY_HANDLE(WG_CHECK(LAYOUT, layout));
  WG_TRY_HANDLE(wg_read_text(format_name, "format", &name));
  WG_TRY_HANDLE(wg_format_to_save(&name, &format));
  layout->placed = 0;
  WG_TRY_HANDLE(wg_write_header(format, layout->entries, layout->count, &layout->header));
  layout->placed = layout->count;
  wg_io_buffer[0] = (int64_t)layout->header.length;
  wg_io_buffer[1] = layout->header.file_bytes;
  return layout->header.bytes;
}

WG_EXPORT(wg_status, save_places)(const held_layout *layout, size_t position) {
  WG_TRY(WG_CHECK(LAYOUT, layout));
  WG_REQUIRE(position < layout->placed, WG_INVALID_ARGUMENT,
             "there is no tensor %zu among the %zu that save_header has placed", position,
             layout->placed);
  const wg_stored *stored = &layout->entries[position].stored;
  const int64_t places[] = {stored->offset, stored->scale.offset, stored->zero_point.offset,
                            stored->bias.offset};
  memcpy(wg_io_buffer, places, sizeof places);
  return WG_OK;
}

WG_EXPORT(void, save_release)(held_layout *layout) {
  WG_HOST_RELEASE(LAYOUT, layout);
}
