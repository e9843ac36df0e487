#include "cli/ids.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/input.h"
#include "cli/output.h"
#include "ops/cast.h"
#include "tensor/dtype.h"

enum { CHUNK_BYTES = 64 << 10 };

#define LIST_MARKS "0123456789+-.,;[]() \t\r\n"

static char chunk[CHUNK_BYTES];

// ---- Arrays -------------------------------------------------------------------------------------

// Ids of 64 bits stay where they are, so the list takes over the array's memory.
static wg_status widen(const wg_tensor *array, cli_list *list) {
  const size_t count = (size_t)wg_tensor_elements(array);
  const bool in_place = array->dtype == WG_INT64 || array->dtype == WG_UINT64 || count == 0;
  *list = (cli_list){in_place ? array->data : malloc(count * sizeof(int64_t)), count, count};
  WG_REQUIRE(list->values || count == 0, WG_OUT_OF_MEMORY, "no memory is left for %zu ids", count);
  for (size_t i = 0; i < count; i++) {
    const int64_t id = wg_read_integer(array->dtype, array->data, (int64_t)i);
    // A uint64 that would turn negative is past the end of any axis.
    list->values[i] = array->dtype == WG_UINT64 && id < 0 ? INT64_MAX : id;
  }
  return WG_OK;
}

static wg_status list_weights(const wg_tensor *array, cli_list *list) {
  wg_tensor floats = {WG_FLOAT32, array->shape};
  const bool is_double = array->dtype == WG_FLOAT64;
  if (!is_double) WG_TRY(wg_cast(&cli_arena, array, &floats));
  for (int64_t i = 0, count = wg_tensor_elements(array); i < count; i++) {
    const double value = is_double ? ((double *)array->data)[i] : ((float *)floats.data)[i];
    WG_REQUIRE(isinf(value) || !isinf((float)value), WG_BAD_FILE,
               "weight %lld is too large for float32", (long long)i);
    WG_TRY(cli_list_add(list, cli_weight_bits(value)));
  }
  return WG_OK;
}

// `array` takes the table's memory, which lasts until the command ends.
static wg_status read_array(const wg_file *file, cli_id_rules rules, wg_tensor *array) {
  wg_table *table;
  WG_TRY(wg_table_open(file, NULL, NULL, &table));
  *array = *wg_table_tensor(table);
  const int64_t count = wg_tensor_elements(array);
  const bool is_real = wg_dtypes[array->dtype].kind == WG_KIND_FLOAT;
  // NumPy makes an empty list float64.
  WG_REQUIRE(wg_is_integer(array->dtype) || (rules.weights && is_real) || count == 0,
             WG_UNSUPPORTED_TYPE, "%s, not %s",
             rules.weights ? "weights must be numbers" : "ids must be integers",
             wg_dtype_name(array->dtype));
  WG_REQUIRE(count <= WG_MAX_BYTES / (int64_t)sizeof(int64_t), WG_OUT_OF_MEMORY,
             "%lld ids of 8 bytes are past the limit of 2 GiB", (long long)count);
  WG_REQUIRE(!rules.bags || array->shape.rank == 1 || array->shape.rank == 2, WG_INVALID_ARGUMENT,
             "bags are [bags, length], or [length] for one, not %s", wg_shape_text(&array->shape));
  if (rules.bags) WG_TRY(cli_check_empty_rows(&array->shape, 1));
  WG_TRY(wg_table_load(table));
  *array = *wg_table_tensor(table);
  return WG_OK;
}

// A stream cannot seek, so this reads it whole. Its first `length` bytes are in `chunk`.
static wg_status open_array_stream(const cli_ids *ids, size_t length, wg_file **file) {
  static wg_text bytes;
  WG_TRY(cli_append(&bytes, chunk, length));
  const wg_status status = cli_read_rest(ids->file, &bytes);
  WG_REQUIRE(status != WG_OUT_OF_MEMORY, status, "%s: name the .npy's file", wg_error_message());
  WG_TRY(status);
  return wg_file_open_memory(bytes.bytes, bytes.length, file);
}

static wg_status take_array(cli_ids *ids, size_t length) {
  cli_id_text *text = &ids->text;
  cli_input input;
  wg_file *file;
  if (ids->repeatable) {
    wg_reader reader;
    WG_TRY(cli_open_reader(&input, ids->file.name, &reader));
    WG_TRY(wg_file_open(&reader, &file));
  } else {
    WG_TRY(open_array_stream(ids, length, &file));
  }
  wg_tensor array;
  WG_TRY(read_array(file, text->rules, &array));
  WG_TRY((text->rules.weights ? list_weights : widen)(&array, &text->ids));
  ids->all = cli_id_vector(text->ids.values, text->ids.count);
  WG_TRY(cli_check_ids(&text->rules, &ids->all));
  ids->all.shape = array.shape;
  if (!text->rules.bags || array.shape.rank == 1) return cli_list_add(&text->ends, text->ids.count);
  for (int64_t bag = 1; bag <= array.shape.dims[0]; bag++) {
    WG_TRY(cli_list_add(&text->ends, bag * array.shape.dims[1]));
  }
  return WG_OK;
}

// ---- Any ids ------------------------------------------------------------------------------------

static wg_status take_more(cli_ids *ids, bool first) {
  cli_id_text *text = &ids->text;
  size_t length = 0;
  if (ids->literal) {
    text->line.begun = !*ids->literal;
    WG_TRY(cli_id_text_feed(text, ids->literal, strlen(ids->literal)));
  } else {
    WG_TRY(cli_read_some(ids->file, chunk, sizeof chunk, &length));
  }
  // No UTF-8 text starts with the first byte of a .npy.
  ids->is_array = first && length > 0 && chunk[0] == '\x93';
  ids->ended = ids->is_array || length == 0;
  if (ids->is_array) return take_array(ids, length);
  return ids->ended ? cli_id_text_finish(text) : cli_id_text_feed(text, chunk, length);
}

wg_status cli_ids_more(cli_ids *ids) {
  return cli_blame_file(take_more(ids, false), ids->file.name);
}

static bool is_literal(const char *argument, bool weights) {
  // As Python shows an array, or a list of NumPy's numbers.
  if (strstr(argument, "array([") == argument || strstr(argument, "tensor([") == argument ||
      strstr(argument, "[np.") == argument) {
    return true;
  }
  const bool has_exponent = strstr(argument, "e+") || (weights && strpbrk(argument, "0123456789"));
  const char *marks = has_exponent ? "eE" LIST_MARKS : LIST_MARKS;
  return !argument[strspn(argument, marks)] && strcmp(argument, ".") != 0 &&
         strcmp(argument, "-") != 0;
}

wg_status cli_ids_open(cli_ids *ids, const char *argument, cli_id_rules rules) {
  *ids = (cli_ids){.file.name = argument, .text.rules = rules};
  if (is_literal(argument, rules.weights)) {
    ids->file.name = rules.weights ? "--weights" : "--indices";
    ids->literal = argument;
    ids->repeatable = true;
  } else {
    int64_t size;
    WG_TRY(cli_open_or_stdin(&ids->file, &size));
    ids->repeatable = size >= 0;
  }
  if (!ids->literal) WG_TRY(cli_protect(ids->file));
  return cli_blame_file(take_more(ids, true), ids->file.name);
}

wg_status cli_ids_count(cli_ids *ids, int64_t *count) {
  cli_id_text *text = &ids->text;
  const bool rereads = ids->repeatable && !ids->ended;
  while (!ids->ended) {
    if (rereads) cli_id_text_drop(text);
    WG_TRY(cli_ids_more(ids));
  }
  *count = text->rules.bags ? text->lines_dropped + text->ends.count
                            : text->ids_dropped + text->ids.count;
  if (!rereads) return WG_OK;
  cli_id_text_free(text);
  ids->ended = false;
  return lseek(ids->file.fd, 0, SEEK_SET) < 0 ? cli_fail_io("read", ids->file.name) : WG_OK;
}

wg_status cli_ids_load(cli_ids *ids, const char *argument, cli_id_rules rules) {
  WG_TRY(cli_ids_open(ids, argument, rules));
  while (!ids->ended) WG_TRY(cli_ids_more(ids));
  if (!ids->is_array) ids->all = cli_id_vector(ids->text.ids.values, ids->text.ids.count);
  return WG_OK;
}
