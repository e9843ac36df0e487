#include "formats/directory.h"

#include <stdlib.h>
#include <string.h>

#include "formats/metadata.h"
#include "tensor/dtype.h"
#include "tensor/error.h"

enum { SUGGESTED_NAMES = 4 };

#define REQUANTIZE "convert it with llama-quantize --allow-requantize --token-embedding-type q8_0"

static int by_name(const void *a, const void *b) {
  const wg_entry *first = *(wg_entry *const *)a;
  const wg_entry *second = *(wg_entry *const *)b;
  if (first->name_length != second->name_length)
    return first->name_length < second->name_length ? -1 : 1;
  return memcmp(first->name, second->name, first->name_length);
}

void wg_directory_sort(wg_directory *file) {
  for (size_t i = 0; i < file->count; i++) file->by_name[i] = &file->entries[i];
  qsort((void *)file->by_name, file->count, sizeof *file->by_name, by_name);
}

const wg_entry *wg_directory_named(const wg_directory *file, const char *name, size_t length,
                                   size_t copy) {
  const wg_entry *wanted = &(wg_entry){.name = (char *)name, .name_length = length};
  wg_entry **sorted = file->by_name;
  size_t low = 0;
  for (size_t high = file->count; low < high;) {
    const size_t middle = (low + high) / 2;
    if (by_name((void *)&sorted[middle], (void *)&wanted) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const size_t at = low + copy;
  return at < file->count && !by_name((void *)&sorted[at], (void *)&wanted) ? sorted[at] : NULL;
}

// Writes the entry's position in brackets after its name. `name_length` is updated later, to keep
// `by_name` sorted. If the new name is taken, adding the count of entries keeps the number unique.
static void add_suffix(const wg_directory *file, const wg_entry *entry) {
  wg_text name = {entry->name, entry->name_length + WG_NAME_SPARE_BYTES, 0};
  int64_t number = entry - file->entries;
  do {
    name.length = entry->name_length;
    wg_text_print(&name, "[%lld]", (long long)number);
    number += (int64_t)file->count;
  } while (wg_directory_named(file, name.bytes, name.length, 0));
  wg_text_put(&name, '\0');
}

wg_status wg_directory_index(wg_directory *file) {
  wg_directory_sort(file);
  wg_entry **sorted = file->by_name;
  bool renamed = false;
  for (size_t i = 1; i < file->count; i++) {
    if (by_name((void *)&sorted[i - 1], (void *)&sorted[i])) continue;
    WG_REQUIRE(wg_formats[file->format].is_model, WG_BAD_FILE,
               "tensor \"%.*s\": the name is used twice", wg_quoted(sorted[i]->name_length),
               sorted[i]->name);
    add_suffix(file, sorted[i - 1]);
    add_suffix(file, sorted[i]);
    renamed = true;
  }
  for (wg_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
    entry->name_length += strlen(entry->name + entry->name_length);
  }
  return renamed ? wg_directory_index(file) : WG_OK;
}

// Suggests the largest tensors' names, since a table is usually among them.
static wg_status suggest_names(const wg_directory *file) {
  const wg_entry *shown[SUGGESTED_NAMES] = {0};
  for (size_t i = 0; i < file->count; i++) {
    const wg_entry *entry = &file->entries[i];
    for (int rank = 0; rank < SUGGESTED_NAMES && entry; rank++) {
      const wg_entry *holder = shown[rank];
      if (holder &&
          wg_tensor_elements(&holder->stored.tensor) >= wg_tensor_elements(&entry->stored.tensor))
        continue;
      shown[rank] = entry;
      entry = holder;
    }
  }
  wg_set_message("%s; the file has %zu", wg_error_message(), file->count);
  for (int rank = 0; rank < SUGGESTED_NAMES && shown[rank]; rank++) {
    wg_set_message("%s%s \"%.*s\"", wg_error_message(), rank ? "," : ":",
                   wg_quoted(shown[rank]->name_length), shown[rank]->name);
  }
  return WG_FAIL(WG_INVALID_ARGUMENT, "%s%s", wg_error_message(),
                 file->count > SUGGESTED_NAMES ? ", ..." : "");
}

static wg_status refuse_unsupported(const wg_directory *file, const wg_entry *entry) {
  const char *reason = entry->stored.unsupported;
  wg_set_message("there is no support for %s", reason);
  if (!memcmp(reason, "type ", strlen("type "))) {
    wg_set_message("%s; from .%s we read", wg_error_message(), wg_format_name(file->format));
    for (wg_dtype dtype = 0; dtype < WG_DTYPE_COUNT; dtype++) {
      if (wg_format_has(file->format, dtype))
        wg_set_message("%s %s", wg_error_message(), wg_dtype_name(dtype));
    }
    wg_set_message("%s: %s", wg_error_message(),
                   file->format == WG_GGUF ? REQUANTIZE : "cast it to one in Python");
  } else if (file->format == WG_ONNX && !strcmp(reason, WG_EXTERNAL_DATA)) {
    wg_refuse_without_parts();
  }
  return wg_blame_tensor(WG_UNSUPPORTED_TYPE, entry->name, entry->name_length);
}

wg_status wg_directory_find(const wg_directory *file, const char *name, size_t length,
                            const wg_entry **found) {
  *found = name               ? wg_directory_named(file, name, length, 0)
           : file->count == 1 ? file->entries
                              : NULL;
  if (*found) return (*found)->stored.unsupported[0] ? refuse_unsupported(file, *found) : WG_OK;
  wg_set_message("name a tensor");
  if (name) wg_set_message("no tensor is named \"%.*s\"", wg_quoted(length), name);
  return suggest_names(file);
}

bool wg_directory_metadata(const wg_directory *file, const char *key, wg_text *value) {
  return wg_metadata_find(file->own_metadata, key, value) ||
         wg_metadata_find(file->metadata, key, value);
}
