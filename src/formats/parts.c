#include "formats/parts.h"

#include <stdlib.h>
#include <string.h>

#include "tensor/error.h"
#include "tensor/shape.h"

// A colon may be in a name, as in PyTorch's "onnx::MatMul_1", but not as in "C:" or "https:/".
static bool stays_inside(const char *name, size_t length) {
  const char *segment = name;
  for (const char *at = name; at <= name + length; at++) {
    if (*at == '\\' || (*at == ':' && (at == name + 1 || at[1] == '/'))) return false;
    if (at < name + length && *at != '/') {
      if ((uint8_t)*at < ' ') return false;
      continue;
    }
    if (at == name || (at - segment == 2 && !memcmp(segment, "..", 2))) return false;
    segment = at + 1;
  }
  return true;
}

wg_status wg_parts_add(wg_parts *parts, wg_text *name, wg_file_part **part) {
  wg_text_put(name, '\0');
  WG_REQUIRE(name->length <= name->capacity && stays_inside(name->bytes, name->length - 1),
             WG_BAD_FILE, "it names \"%.*s\", which is not a file inside its own folder", 100,
             name->bytes);
  size_t position = 0;
  for (size_t end = parts->count; position < end;) {
    const size_t middle = (position + end) / 2;
    *part = &parts->items[middle];
    const int order = strcmp(name->bytes, (*part)->name);
    if (!order) return WG_OK;
    if (order > 0) {
      position = middle + 1;
    } else {
      end = middle;
    }
  }
  WG_REQUIRE(parts->count < WG_MAX_PARTS, WG_BAD_FILE, "the file is past the limit of %d parts",
             WG_MAX_PARTS);
  wg_file_part *items = realloc(parts->items, (parts->count + 1) * sizeof *items);
  if (items) parts->items = items;
  char *kept = items ? malloc(name->length) : NULL;
  WG_REQUIRE(kept, WG_OUT_OF_MEMORY, "no memory is left for the header");
  *part = &items[position];
  memmove(*part + 1, *part, (parts->count++ - position) * sizeof *items);
  **part = (wg_file_part){memcpy(kept, name->bytes, name->length), WG_MAX_ELEMENTS,
                          .size = WG_UNKNOWN_SIZE};
  return WG_OK;
}

wg_status wg_parts_lay_out(wg_parts *parts, int64_t size) {
  for (size_t i = 0; i < parts->count; i++) {
    parts->items[i].start = size;
    size += parts->items[i].size;
    // Offsets must be exact as JavaScript numbers.
    WG_REQUIRE(size <= WG_MAX_ELEMENTS, WG_BAD_FILE, "the file is past the limit of 2^53 bytes");
  }
  return WG_OK;
}

int64_t wg_part_of(const wg_parts *parts, wg_range *range) {
  const size_t count = parts ? parts->count : 0;
  size_t part = 0;
  for (size_t end = count; part < end;) {
    const size_t middle = (part + end) / 2;
    if (parts->items[middle].start <= range->offset) {
      part = middle + 1;
    } else {
      end = middle;
    }
  }
  if (part < count) range->length = wg_min(range->length, parts->items[part].start - range->offset);
  if (part > 0) range->offset -= parts->items[part - 1].start;
  return (int64_t)part;
}

wg_status wg_part_set_size(wg_file_part *part, int64_t size) {
  WG_REQUIRE(size >= 0 && size <= WG_MAX_ELEMENTS, WG_INVALID_ARGUMENT,
             "%s: %lld is not the size of a file", part->name, (long long)size);
  if (part->size == WG_UNKNOWN_SIZE) part->size = size;
  WG_REQUIRE(size >= part->size, WG_BAD_FILE,
             "%s: the file is cut off or damaged: it has %lld bytes, and needs %lld", part->name,
             (long long)size, (long long)part->size);
  return WG_OK;
}

int64_t wg_size_with_parts(const wg_parts *parts, int64_t size) {
  for (size_t i = 0; i < parts->count; i++) size += parts->items[i].size;
  return size;
}

wg_status wg_refuse_without_parts(void) {
  return WG_FAIL(
      WG_BAD_FILE,
      "the data is in another file: open the first by path or URL, under its original name. "
      "Outside JavaScript, the host or reader must give that name, and open the others");
}

void wg_parts_free(wg_parts *parts) {
  for (size_t i = 0; i < parts->count; i++) free(parts->items[i].name);
  free(parts->items);
}
