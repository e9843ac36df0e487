// A file of tensors, read from disk as it is needed.
#pragma once

#include "cli/options.h"
#include "cli/system.h"
#include "fetch/host.h"
#include "fetch/scan.h"

// Each batch of work reads about CLI_BATCH_BYTES, and gives about as many.
enum { CLI_MIB = 1 << 20, CLI_BATCH_BYTES = 4 * CLI_MIB };

// Which tensor of a file is the table, and how it is read. All zeros takes the only one, as it is.
typedef struct {
  const char *name;
  const char *dtype;                    // to read it as
  const char *arrays[WG_QUANT_ARRAYS];  // the names of its scales, zero points and biases
  int64_t scale_block;
  bool has_scale_block;
} cli_table_choice;

// clang-format off
#define CLI_TABLE_OPTIONS(choice) \
  {"--tensor", "NAME", "needed if the file has more than one", CLI_TEXT, &(choice).name}, \
  {"--as", "DTYPE", "read each row's bytes as this type", CLI_TEXT, &(choice).dtype}, \
  {"--scale", "NAME", "the tensor that holds its scales", CLI_TEXT, \
   &(choice).arrays[WG_ARRAY_SCALE]}, \
  {"--scale-block", "N", "the columns that share a scale, where the shapes leave doubt", \
   CLI_INT64, &(choice).scale_block, &(choice).has_scale_block}, \
  {"--zero-point", "NAME|N", "the tensor that holds its zero points, or one for all", CLI_TEXT, \
   &(choice).arrays[WG_ARRAY_ZERO_POINT]}, \
  {"--bias", "NAME", "the tensor that holds what is added after scaling", CLI_TEXT, \
   &(choice).arrays[WG_ARRAY_BIAS]}
// clang-format on

// This struct points into itself, so it cannot move. Its files stay open until the command ends.
typedef struct {
  cli_file file;
  int64_t size;  // without its parts
  wg_host host;
  cli_file part;       // only one is open at a time, since a model may have thousands
  size_t part_number;  // 0 while none is open
  wg_directory directory;
  const wg_entry *entry;    // the tensor that `cli_open_table` chose
  const wg_stored *table;   // its `stored`
  int64_t loaded, to_load;  // for progress, while something large is read whole
} cli_input;

// Each does what the one before it does, and more.
wg_status cli_open_bytes(cli_input *input, const char *path);
wg_status cli_open_directory(cli_input *input, const char *path);
wg_status cli_open_table(cli_input *input, const char *path, const cli_table_choice *choice);
wg_status cli_open_decodable(cli_input *input, const char *path, const cli_table_choice *choice);

// Does what `cli_open_decodable` does after `cli_open_directory`.
wg_status cli_choose_decodable(cli_input *input, const cli_table_choice *choice);

// For a reader that finds the parts itself: `input` is open for its bytes, and takes over the list.
wg_status cli_open_parts(void *input, wg_parts *parts);

// A file of a few bytes can give an empty tensor any number of rows, so its size does not bound a
// loop over them. This refuses an empty shape whose rows, visited `repeats` times, are too many.
wg_status cli_check_empty_rows(const wg_shape *shape, int64_t repeats);

wg_status cli_load_table(cli_input *input, wg_tensor *table);

// Runs a plan on the table, of which it reads only what the plan needs.
wg_status cli_look_up(const cli_input *input, const wg_plan *plan, const wg_operands *in,
                      wg_arena *arena, wg_tensor *result);

// Shows the table to a visitor in slabs, whose size this sets.
wg_status cli_scan(const cli_input *input, wg_scan_request request);
