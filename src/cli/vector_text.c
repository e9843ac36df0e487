#include "cli/vector_text.h"

#include <string.h>

#include "cli/real.h"
#include "tensor/error.h"

static wg_status begin_item(cli_vector_text *text) {
  WG_REQUIRE(!text->after_item, WG_BAD_FILE, "a comma or a closing bracket is missing");
  text->items[text->depth]++;
  return WG_OK;
}

static wg_status open_list(cli_vector_text *text) {
  wg_shape *shape = &text->shape;
  WG_TRY(begin_item(text));
  const int depth = ++text->depth;
  WG_REQUIRE(depth < shape->rank || !text->has_rank, WG_BAD_FILE,
             "a list stands where those before have a number");
  WG_REQUIRE(depth < WG_MAX_RANK, WG_BAD_FILE, "lists are nested too deeply");
  text->items[depth] = 0;
  if (text->has_rank) return WG_OK;
  shape->rank = depth + 1;
  shape->dims[depth] = -1;
  return WG_OK;
}

static wg_status close_list(cli_vector_text *text) {
  WG_REQUIRE(text->depth > 0, WG_BAD_FILE, "a bracket is closed that was not opened");
  const int64_t items = text->items[text->depth];
  int64_t *length = &text->shape.dims[text->depth];
  WG_REQUIRE(text->after_item || items == 0, WG_BAD_FILE, "a number is missing after a comma");
  WG_REQUIRE(*length < 0 || items == *length, WG_BAD_FILE,
             "a list has %lld values, but those before have %lld", (long long)items,
             (long long)*length);
  *length = items;
  text->has_rank = true;
  // The outermost lists have no commas between them.
  text->after_item = --text->depth > 0;
  return WG_OK;
}

static wg_status take_comma(cli_vector_text *text) {
  WG_REQUIRE(text->depth > 0, WG_BAD_FILE, "a comma stands outside the brackets");
  WG_REQUIRE(text->after_item, WG_BAD_FILE, "a number is missing before a comma");
  text->after_item = false;
  return WG_OK;
}

static wg_status take_number(cli_vector_text *text, const char *word, size_t length) {
  WG_REQUIRE(*word != '{', WG_BAD_FILE,
             "this is an object, and not a list of numbers: take its vector out, as "
             "jq -c .embedding does");
  WG_REQUIRE(text->depth > 0, WG_BAD_FILE,
             "\"%.*s\" stands outside brackets: each vector must be a list, such as [0.5, 1]",
             (int)(length < 40 ? length : 40), word);
  WG_REQUIRE(text->depth == text->shape.rank - 1, WG_BAD_FILE,
             "a number stands where those before have a list");
  double value;
  WG_TRY(cli_read_real(word, length, text->dtype, &value));
  WG_TRY(begin_item(text));
  text->has_rank = text->after_item = true;
  return text->dtype == WG_FLOAT64
             ? cli_append(&text->values, &value, sizeof value)
             : cli_append(&text->values, &(float){(float)value}, sizeof(float));
}

static bool ends_word(char byte) {
  return byte == ',' || byte == ']' || byte == '[' || byte == ' ' || byte == '\t' || !byte;
}

// Moves `*at` past a word, a mark or a space.
static wg_status take_token(cli_vector_text *text, const char **at) {
  const char *start = (*at)++;
  switch (*start) {
    case ' ':
    case '\t': return WG_OK;
    case '[': return open_list(text);
    case ']': return close_list(text);
    case ',': return take_comma(text);
    default:
      while (!ends_word(**at)) ++*at;
      return take_number(text, start, (size_t)(*at - start));
  }
}

wg_status cli_vector_text_line(void *context, const char *line, size_t length, size_t number) {
  cli_vector_text *text = context;
  for (const char *at = line; at < line + length;) {
    if (text->depth == 0) text->first_line = number;
    const wg_status status = take_token(text, &at);
    if (status == WG_OK) continue;
    // A line that was cut short shows only on the next.
    WG_REQUIRE(text->first_line == number, status, "%s, in the list that starts on line %zu",
               wg_error_message(), text->first_line);
    return status;
  }
  return WG_OK;
}

wg_status cli_vector_text_finish(const cli_vector_text *text, wg_tensor *descriptor) {
  WG_REQUIRE(text->depth == 0, WG_BAD_FILE, "line %zu: the text ends before this list does",
             text->first_line);
  WG_REQUIRE(text->items[0] > 0, WG_BAD_FILE, "it is empty");
  wg_shape shape = text->shape;
  shape.dims[0] = text->items[0];
  if (shape.dims[0] == 1 && shape.rank > 2)
    memmove(shape.dims, shape.dims + 1, (size_t)--shape.rank * sizeof *shape.dims);
  *descriptor = (wg_tensor){text->dtype, .shape = shape};
  return WG_OK;
}
