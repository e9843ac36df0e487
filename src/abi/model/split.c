// The exports for splitting. As with folding, an instance takes one model and is then dropped.
#include "graph/split.h"

#include <stdlib.h>

#include "abi/io.h"
#include "abi/model/names.h"

static const char **names;
static size_t name_count;
static wg_arena memory = {.available = INT64_MAX};

// The handle of a table, or of one of its inputs. No export releases it.
typedef struct split_item {
  struct held_model *model;
  const wg_split_table *table;
  const wg_split_input *input;
  struct split_item *inputs, *next;
} split_item;

// A model, and what splitting made of it. It is never freed, so that its handles stay valid.
typedef struct held_model {
  wg_model_file file;
  wg_split_result result;
  split_item *tables;
} held_model;

static held_model no_model, *latest = &no_model;

WG_EXPORT(wg_status, split_choose)(const wg_tensor *name) {
  const char *copy;
  WG_TRY(wg_read_name(name, &memory, &copy));
  const char **longer = (const char **)realloc((void *)names, (name_count + 1) * sizeof *names);
  WG_REQUIRE(longer, WG_OUT_OF_MEMORY, "no memory is left for another name");
  names = longer;
  names[name_count++] = copy;
  return WG_OK;
}

static split_item *new_item(wg_handle_kind kind, split_item item) {
  split_item *made = wg_new_handle(kind, sizeof *made, NULL);
  if (made) *made = item;
  return made;
}

static wg_status make_handles(held_model *model) {
  split_item **last = &model->tables;
  for (const wg_split_table *table = model->result.tables; table; table = table->next) {
    *last = new_item(WG_HANDLE_SPLIT_TABLE, (split_item){model, .table = table});
    if (!*last) return WG_OUT_OF_MEMORY;
    split_item **last_input = &(*last)->inputs;
    for (const wg_split_input *input = table->inputs; input; input = input->next) {
      *last_input = new_item(WG_HANDLE_SPLIT_INPUT, (split_item){.input = input});
      if (!*last_input) return WG_OUT_OF_MEMORY;
      last_input = &(*last_input)->next;
    }
    last = &(*last)->next;
  }
  return WG_OK;
}

static wg_status split_and_join(held_model *model, const wg_split_options *options) {
  wg_segments *segments = &model->result.model;
  WG_TRY(wg_split(&model->file, options, &model->result));
  if (segments->first->bytes && !segments->first->next) return WG_OK;
  uint8_t *joined;
  WG_TAKE(&model->result.memory, joined, segments->size);
  return wg_segments_join(&model->file, segments, joined);
}

WG_EXPORT(wg_status, split)(wg_tensor *model, int64_t min_bytes, int only_chosen) {
  wg_text bytes;
  held_model *made;
  WG_TRY(wg_read_text(model, "model", &bytes));
  WG_TRY(wg_check_not_negative(min_bytes, "min_bytes"));
  WG_TAKE(&memory, made, 1);
  wg_model_from_bytes(&made->file, (const uint8_t *)bytes.bytes, bytes.length);
  const wg_split_options options = {min_bytes, only_chosen, names, .name_count = name_count};
  wg_status status = split_and_join(made, &options);
  if (status == WG_OK) status = make_handles(made);
  if (status != WG_OK) {
    wg_arena_free(&made->result.memory);
    return status;
  }
  wg_retain_handle(model);
  latest = made;
  return WG_OK;
}

WG_EXPORT(const uint8_t *, split_model)(void) {
  return latest->result.model.first ? latest->result.model.first->bytes : NULL;
}

WG_GETTER(size_t, split_model_bytes, (void), (size_t)latest->result.model.size)

// ---- Tables and their inputs --------------------------------------------------------------------

WG_EXPORT(split_item *, split_next_table)(const split_item *previous) {
  WG_TRY_HANDLE(WG_CHECK_OPTIONAL(SPLIT_TABLE, previous));
  return previous ? previous->next : latest->tables;
}

WG_EXPORT(split_item *, split_next_input)(const split_item *table, const split_item *previous) {
  WG_TRY_HANDLE(WG_CHECK(SPLIT_TABLE, table));
  WG_TRY_HANDLE(WG_CHECK_OPTIONAL(SPLIT_INPUT, previous));
  return previous ? previous->next : table->inputs;
}

// The tensor owns neither its data nor its scales, so it is only a view.
WG_EXPORT(const wg_tensor *, split_table_tensor)(const split_item *table) {
  WG_TRY_HANDLE(WG_CHECK(SPLIT_TABLE, table));
  if (table->table->reason)
    return wg_no_handle(
        WG_FAIL(WG_INVALID_ARGUMENT, "the table was skipped: %s", table->table->reason));
  held_model *model = table->model;
  wg_tensor loaded = {0};
  WG_TRY_HANDLE(
      wg_load_split_table(&model->result.memory, &model->file, &table->table->table, &loaded));
  wg_tensor *view = wg_new_handle(WG_HANDLE_VIEW, sizeof *view, NULL);
  if (view) *view = loaded;
  return view;
}

#define TABLE_GETTER(type, name, value) \
  WG_HANDLE_GETTER(type, name, SPLIT_TABLE, split_item, table, value)
#define INPUT_GETTER(type, name, value) \
  WG_HANDLE_GETTER(type, name, SPLIT_INPUT, split_item, input, value)

TABLE_GETTER(const char *, split_table_name, table->table->name)
TABLE_GETTER(const char *, split_table_reason, table->table->reason)
TABLE_GETTER(const float *, split_table_min_max,
             table->table->table.has_min_max ? &table->table->table.min : NULL)
INPUT_GETTER(const char *, split_input_ids, input->input->ids)
INPUT_GETTER(const char *, split_input_name, input->input->input)
