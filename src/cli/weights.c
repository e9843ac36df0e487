#include "cli/weights.h"

// Gives the first line from `line` on that has a value, or else the count of lines.
static size_t skip_empty(const cli_id_text *text, size_t line) {
  while (line < text->ends.count && cli_ids_on_line(text, line) == 0) line++;
  return line;
}

// Whether they are one line, or one column.
static bool is_one_list(const cli_id_text *weights) {
  size_t lines = 0;
  for (size_t line = 0; line < weights->ends.count; line++)
    lines += cli_ids_on_line(weights, line) > 0;
  return lines == 1 || lines == weights->ids.count;
}

static wg_status check_counts(const cli_id_text *weights, const cli_id_text *ids) {
  if (is_one_list(weights)) {
    WG_REQUIRE(weights->ids.count == ids->ids.count, WG_INVALID_ARGUMENT,
               "there are %zu weights for %zu ids", weights->ids.count, ids->ids.count);
    return WG_OK;
  }
  size_t line = skip_empty(weights, 0);
  for (size_t bag = skip_empty(ids, 0); bag < ids->ends.count; bag = skip_empty(ids, bag + 1)) {
    const size_t given = cli_ids_on_line(weights, line), needed = cli_ids_on_line(ids, bag);
    WG_REQUIRE(given == needed, WG_INVALID_ARGUMENT,
               "line %zu: there are %zu weights for the %zu ids of bag %zu", line + 1, given,
               needed, bag + 1);
    line = skip_empty(weights, line + 1);
  }
  WG_REQUIRE(line == weights->ends.count, WG_INVALID_ARGUMENT,
             "line %zu: there are more lines of weights than bags", line + 1);
  return WG_OK;
}

wg_status cli_load_weights(const char *argument, const cli_id_text *ids, float **weights) {
  cli_ids read;
  WG_TRY(cli_ids_load(&read, argument, (cli_id_rules){.bags = true, .weights = true}));
  WG_TRY(cli_blame_file(check_counts(&read.text, ids), read.file.name));
  WG_TAKE(&cli_arena, *weights, read.text.ids.count);
  for (size_t i = 0; i < read.text.ids.count; i++)
    (*weights)[i] = (cli_weight){.bits = read.text.ids.values[i]}.value;
  return WG_OK;
}
