// Ids in text, parsed as the bytes arrive. docs/cli.md lists the forms that are taken.
#pragma once

#include "formats/stored.h"

typedef struct {
  int64_t *values;
  size_t count;
  size_t capacity;
} cli_list;

wg_status cli_list_add(cli_list *list, int64_t value);

typedef union {
  float value;
  int64_t bits;
} cli_weight;

static inline int64_t cli_weight_bits(double value) {
  cli_weight weight = {.bits = 0};
  weight.value = (float)value;
  return weight.bits;
}

// What each line must hold.
typedef struct {
  bool bags;                 // each line is one list, so brackets may not divide or outlast it
  bool weights;              // the values are not ids, but the `bits` of a cli_weight each
  size_t vector_length;      // if above 1, a line holds whole vectors of this length
  const wg_component *axis;  // if not NULL, ids are checked against it under `policy`
  wg_index_policy policy;
  const wg_stored *table;  // optional: the axis is this table's, which a message may name
} cli_id_rules;

// Checks ids against the rules' axis, if they have one.
wg_status cli_check_ids(const cli_id_rules *rules, const wg_tensor *ids);

typedef struct {
  cli_id_rules rules;
  cli_list ids;   // the finished lines' ids, then the unfinished line's
  cli_list ends;  // where each finished line ends in `ids`
  int64_t ids_dropped, lines_dropped;

  char word[48];
  size_t word_length;
  int depth;       // how many brackets are open
  int type_depth;  // within a type such as array(...), one more than the depth outside it
  bool after_return;
  struct {
    bool begun;
    bool after_value;  // an id or a list has come since the latest comma or semicolon
    bool gap;          // a comma or semicolon came with no value before it
    bool opened, closed;
    bool names_dtype;
    char separator;
  } line;
} cli_id_text;

// After a failure, the message names the line, and the finished lines are those before it.
wg_status cli_id_text_feed(cli_id_text *text, const char *bytes, size_t length);
wg_status cli_id_text_finish(cli_id_text *text);

// Counts the ids that the first `lines` finished lines hold.
static inline size_t cli_ids_before(const cli_id_text *text, size_t lines) {
  return lines ? (size_t)text->ends.values[lines - 1] : 0;
}

// It is 0 past the finished lines.
static inline size_t cli_ids_on_line(const cli_id_text *text, size_t line) {
  return line < text->ends.count ? cli_ids_before(text, line + 1) - cli_ids_before(text, line) : 0;
}

// Forgets the finished lines.
void cli_id_text_drop(cli_id_text *text);

void cli_id_text_free(cli_id_text *text);

// Views ids as an int64 tensor.
static inline wg_tensor cli_id_vector(int64_t *values, size_t count) {
  return (wg_tensor){WG_INT64, {1, {(int64_t)count}}, {0}, values, count * sizeof *values};
}
