// A file of tensors, read from disk as it is needed.
#pragma once

#include "cli/options.h"
#include "cli/system.h"
#include "files/file.h"

// Each batch of work reads about CLI_BATCH_BYTES, and gives about as many.
enum { CLI_MIB = 1 << 20, CLI_BATCH_BYTES = 4 * CLI_MIB };

// Which tensor of a file is the table, and how it is read. All zeros takes the only one, as it is.
typedef struct {
  const char *name;
  wg_table_options options;
  bool has_scale_block;
} cli_table_choice;

// clang-format off
#define CLI_TABLE_OPTIONS(choice) \
  {"--tensor", "NAME", "needed if the file has more than one", CLI_TEXT, &(choice).name}, \
  {"--as", "DTYPE", "read each row's bytes as this type", CLI_TEXT, &(choice).options.dtype}, \
  {"--scale", "NAME", "the tensor that holds its scales", CLI_TEXT, &(choice).options.scale}, \
  {"--scale-block", "N", "the columns that share a scale, where the shapes leave doubt", \
   CLI_INT64, &(choice).options.block_size, &(choice).has_scale_block}, \
  {"--zero-point", "NAME|N", "the tensor that holds its zero points, or one for all", CLI_TEXT, \
   &(choice).options.zero_point}, \
  {"--bias", "NAME", "the tensor that holds what is added after scaling", CLI_TEXT, \
   &(choice).options.bias}
// clang-format on

// The library reads through this struct, so it cannot move. Its files stay open until the command
// ends.
typedef struct {
  cli_file file;
  int64_t size;   // without its parts
  cli_file part;  // only one is open at a time, since a model may have thousands
  bool has_part;
  wg_file *opened;
  bool is_json;             // the file is JSON lines, and `opened` a copy of its values
  wg_table *table;          // the tensor that was chosen
  int64_t loaded, to_load;  // for progress, while much is read
} cli_input;

// Opens a regular file, and gives the library's reader of it.
wg_status cli_open_reader(cli_input *input, const char *path, wg_reader *reader);

// Both set `opened`. The first reads no header, so that only its host is of use.
wg_status cli_open_bytes(cli_input *input, const char *path);
wg_status cli_open_file(cli_input *input, const char *path);

// Sets `table`.
wg_status cli_choose_table(cli_input *input, const cli_table_choice *choice);

// Opens the file and chooses the table.
wg_status cli_open_table(cli_input *input, const char *path, const cli_table_choice *choice);

// For a reader that finds the parts itself. `file` is the `opened` of `cli_open_bytes`, and takes
// over the list.
wg_status cli_open_parts(void *file, wg_parts *parts);

// A file of a few bytes can give an empty tensor any number of rows, so its size does not bound a
// loop over them. This refuses an empty shape whose rows, visited `repeats` times, are too many.
wg_status cli_check_empty_rows(const wg_shape *shape, int64_t repeats);

// Shows the progress of reading so many of the table's rows, from now on.
void cli_expect_rows(cli_input *input, int64_t rows);

// Afterwards the table's tensor has data.
wg_status cli_load_table(cli_input *input);

// Shows all of the table to a visitor, in slabs.
wg_status cli_scan(cli_input *input, wg_scan_request request);
