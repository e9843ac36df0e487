// The exports for splitting. As with folding, an instance takes one model and is then dropped.
#include "graph/split.h"

#include <stdlib.h>

#include "abi/abi.h"
#include "tensor/error.h"

static const char **names;
static size_t name_count;
static wg_model_file file;
static wg_split_result result;

// `name` is a tensor of UTF-8 bytes that ends with a zero. It must stay until `split`.
WG_EXPORT(wg_status, split_choose)(const wg_tensor *name) {
  const char **longer = (const char **)realloc((void *)names, (name_count + 1) * sizeof *names);
  WG_REQUIRE(longer, WG_OUT_OF_MEMORY, "no memory is left for another name");
  names = longer;
  names[name_count++] = name->data;
  return WG_OK;
}

WG_EXPORT(wg_status, split)(const wg_tensor *model, int64_t min_bytes, int only_chosen) {
  const wg_split_options options = {min_bytes, only_chosen, names, .name_count = name_count};
  wg_arena_free(&result.memory);
  wg_model_from_bytes(&file, model->data, model->capacity);
  WG_TRY(wg_split(&file, &options, &result));
  if (result.model.first->bytes && !result.model.first->next) return WG_OK;
  uint8_t *joined;
  WG_TAKE(&result.memory, joined, result.model.size);
  return wg_segments_join(&file, &result.model, joined);
}

WG_EXPORT(const uint8_t *, split_model)(void) {
  return result.model.first ? result.model.first->bytes : NULL;
}

WG_GETTER(size_t, split_model_bytes, (void), (size_t)result.model.size)

WG_EXPORT(const wg_split_table *, split_next_table)(const wg_split_table *previous) {
  return previous ? previous->next : result.tables;
}

WG_EXPORT(const wg_tensor *, split_table_tensor)(const wg_split_table *table) {
  wg_tensor *tensor = wg_arena_take(&result.memory, 1, sizeof *tensor);
  const wg_status status =
      tensor ? wg_load_split_table(&result.memory, &file, &table->table, tensor) : WG_OUT_OF_MEMORY;
  return wg_handle_if(status, tensor);
}

WG_EXPORT(const float *, split_table_min_max)(const wg_split_table *table) {
  return table->table.has_min_max ? &table->table.min : NULL;
}

WG_EXPORT(const wg_split_input *, split_next_input)(const wg_split_table *table,
                                                    const wg_split_input *previous) {
  return previous ? previous->next : table->inputs;
}

WG_GETTER(const char *, split_table_name, (const wg_split_table *table), table->name)
WG_GETTER(const char *, split_table_reason, (const wg_split_table *table), table->reason)
WG_GETTER(const char *, split_input_ids, (const wg_split_input *input), input->ids)
WG_GETTER(const char *, split_input_name, (const wg_split_input *input), input->input)
