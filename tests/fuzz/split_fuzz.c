// Splits a model twice: held whole, and through reads, with external data that is all zeros. Then
// lists an ONNX model's gathers.
#include <stdlib.h>

#include "graph/gathers.h"
#include "graph/split.h"
#include "tensor/error.h"

enum { MAX_EXTERNAL_BYTES = 1 << 20 };

typedef struct {
  const uint8_t *bytes;
  int64_t size;
  wg_parts parts;
} host;

// Part 0 is the model, and the others are its external data.
static wg_status read_range(void *context, size_t part, wg_range range, void *into) {
  const host *from = context;
  if (part > from->parts.count) abort();
  const int64_t size = part ? from->parts.items[part - 1].size : from->size;
  if (range.offset < 0 || range.offset + range.length > size) abort();
  if (part) {
    memset(into, 0, (size_t)range.length);
  } else {
    memcpy(into, from->bytes + range.offset, (size_t)range.length);
  }
  return WG_OK;
}

static wg_status open_parts(void *context, wg_parts *parts) {
  host *from = context;
  from->parts = *parts;
  *parts = (wg_parts){0};
  WG_REQUIRE(wg_size_with_parts(&from->parts, from->size) - from->size <= MAX_EXTERNAL_BYTES,
             WG_IO_ERROR, "it is cut off");
  return WG_OK;
}

static bool join(const wg_model_file *file, wg_arena *arena, wg_segments *segments) {
  uint8_t *bytes = wg_arena_take(arena, segments->size, 1);
  return bytes && wg_segments_join(file, segments, bytes) == WG_OK;
}

static void read_tables(const wg_model_file *file, bool in_memory, wg_split_result *result) {
  for (const wg_split_table *table = result->tables; table; table = table->next) {
    if (table->reason) continue;
    if (!table->inputs) abort();
    wg_tensor tensor;
    if (in_memory) wg_load_split_table(&result->memory, file, &table->table, &tensor);
    wg_stored saved;
    wg_segments segments = {0};
    if (wg_table_segments(&result->memory, file, &table->table, &saved, &segments) != WG_OK)
      continue;
    if (wg_tensor_check(&saved.tensor) != WG_OK) abort();
    join(file, &result->memory, &segments);
  }
}

// What was written must be a model that can be read again.
static void read_again(const wg_segment *model) {
  wg_model_file file;
  wg_model_from_bytes(&file, model->bytes, (size_t)model->range.length);
  wg_split_result result;
  if (wg_split(&file, &(wg_split_options){.only_named = true}, &result) == WG_BAD_FILE) abort();
  wg_arena_free(&result.memory);
}

static void split(wg_model_file *file) {
  const bool in_memory = file->source.whole;
  wg_split_result result;
  if (wg_split(file, &(wg_split_options){.data_name = "data"}, &result) == WG_OK) {
    read_tables(file, in_memory, &result);
    join(file, &result.memory, &result.data);
    if (join(file, &result.memory, &result.model)) read_again(result.model.first);
  }
  wg_arena_free(&result.memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  wg_model_file file;
  wg_model_from_bytes(&file, bytes, size);
  split(&file);

  host from = {.bytes = bytes, .size = (int64_t)size};
  wg_model_from_host(&file, &(wg_host){read_range, &from, .parts = &from.parts}, from.size);
  wg_gather_list list;
  wg_list_gathers(WG_ONNX, &file.host, file.size, &list);
  wg_arena_free(&list.memory);
  file.open_parts = open_parts;
  split(&file);
  wg_parts_free(&from.parts);
  return 0;
}
