// `lookup`, `bag`, and `gather` on axis 0: the ids name rows, and only those are read.
#pragma once

#include "cli/ids.h"
#include "cli/result.h"

typedef struct {
  enum { CLI_STORED_ROWS, CLI_DECODED_ROWS, CLI_POOLED_ROWS } gives;
  cli_table_choice table;
  const char *indices, *weights;
  cli_destination output;
  int batch_dims;
  wg_bag_options bag;  // its policy holds without bags too
} cli_rows_request;

// The options that fill the parts of a request that all three verbs have.
// clang-format off
#define CLI_ROWS_OPTIONS(request) \
  CLI_IDS_OPTION((request).indices), \
  CLI_RESULT_OPTIONS((request).output), \
  {"--wrap-negative", NULL, "count negative ids from the end", CLI_FLAG, \
   &(request).bag.policy.wrap_negative}, \
  {"--out-of-bounds", "error|clamp|zero", "error by default", CLI_CHOICE, \
   &(request).bag.policy.out_of_bounds}, \
  CLI_TABLE_OPTIONS((request).table)
// clang-format on

wg_status cli_select_rows(const cli_rows_request *request, cli_input *input);
