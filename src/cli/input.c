#include "cli/input.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/progress.h"

enum { MAX_EMPTY_ROWS = 1 << 24 };

static wg_status open_regular(cli_file *file, int64_t *size) {
  WG_TRY(cli_open(file, size));
  WG_REQUIRE(*size >= 0, WG_IO_ERROR, "cannot read %s: it is not a regular file", file->name);
  return WG_OK;
}

// ---- The reader ---------------------------------------------------------------------------------

static wg_status open_part(cli_input *input, const char *part, int64_t *size) {
  if (input->has_part) close(input->part.fd);
  input->has_part = true;
  sprintf((char *)input->part.name, "%.*s%s", cli_folder_length(input->file.name), input->file.name,
          part);
  return open_regular(&input->part, size);
}

static bool is_open(const cli_input *input, const char *part) {
  return input->has_part && !strcmp(input->part.name + cli_folder_length(input->file.name), part);
}

static const char *measure_part(void *context, const char *part, int64_t *size) {
  cli_input *input = context;
  const bool ok = open_part(input, part, size) == WG_OK && cli_protect(input->part) == WG_OK;
  return ok ? NULL : wg_error_message();
}

static wg_status read_exactly(cli_file file, char *into, size_t length, int64_t offset) {
  for (size_t done = 0; done < length;) {
    const ssize_t got = pread(file.fd, into + done, length - done, offset + done);
    if (got < 0) return cli_fail_io("read", file.name);
    WG_REQUIRE(got > 0, WG_IO_ERROR, "cannot read %s: it has shrunk since it was opened",
               file.name);
    done += (size_t)got;
  }
  return WG_OK;
}

static const char *read_range(void *context, const char *part, void *into, size_t length,
                              int64_t offset) {
  cli_input *input = context;
  if (input->loaded < input->to_load) {
    cli_progress(input->loaded / CLI_MIB, input->to_load / CLI_MIB, "MiB read");
    input->loaded += length;
  }
  wg_status status = !part || is_open(input, part) ? WG_OK : open_part(input, part, &(int64_t){0});
  if (status == WG_OK)
    status = read_exactly(part ? input->part : input->file, into, length, offset);
  return status == WG_OK ? NULL : wg_error_message();
}

wg_status cli_open_reader(cli_input *input, const char *path, wg_reader *reader) {
  *input = (cli_input){.file.name = path};
  WG_TAKE(&cli_arena, input->part.name, strlen(path) + WG_PART_NAME_BYTES);
  WG_TRY(open_regular(&input->file, &input->size));
  *reader =
      (wg_reader){read_range, input, input->size, measure_part, path + cli_folder_length(path)};
  return cli_protect(input->file);
}

// ---- Files and tables ---------------------------------------------------------------------------

wg_status cli_open_bytes(cli_input *input, const char *path) {
  wg_reader reader;
  WG_TRY(cli_open_reader(input, path, &reader));
  return wg_file_new(&reader, &input->opened);
}

wg_status cli_open_parts(void *file, wg_parts *parts) {
  wg_file *opened = file;
  wg_parts *own = &opened->directory.parts;
  *own = *parts;
  *parts = (wg_parts){0};
  for (size_t i = 0; i < own->count; i++) {
    int64_t size;
    WG_TRY(opened->host.measure(opened, i + 1, &size));
    WG_TRY(wg_part_set_size(&own->items[i], size));
  }
  return WG_OK;
}

wg_status cli_open_file(cli_input *input, const char *path) {
  wg_reader reader;
  WG_TRY(cli_open_reader(input, path, &reader));
  return cli_blame_file(wg_file_open(&reader, &input->opened), path);
}

wg_status cli_choose_table(cli_input *input, const cli_table_choice *choice) {
  CLI_USAGE(!choice->has_scale_block || choice->options.block_size > 0,
            "--scale-block must be above 0");
  return cli_blame_file(wg_table_open(input->opened, choice->name, &choice->options, &input->table),
                        input->file.name);
}

wg_status cli_open_table(cli_input *input, const char *path, const cli_table_choice *choice) {
  WG_TRY(cli_open_file(input, path));
  return cli_choose_table(input, choice);
}

wg_status cli_check_empty_rows(const wg_shape *shape, int64_t repeats) {
  double rows = (double)repeats;
  for (int axis = 0; axis < shape->rank; axis++) {
    WG_REQUIRE(shape->dims[axis] > 0 || rows <= (double)MAX_EMPTY_ROWS, WG_INVALID_ARGUMENT,
               "shape %s has no values, and the work is past the limit of %d empty rows",
               wg_shape_text(shape), MAX_EMPTY_ROWS);
    rows *= (double)shape->dims[axis];
  }
  return WG_OK;
}

void cli_expect_rows(cli_input *input, int64_t rows) {
  const wg_tensor *table = wg_table_tensor(input->table);
  const int64_t all = table->shape.rank ? table->shape.dims[0] : 0;
  input->loaded = 0;
  input->to_load = rows < all ? wg_tensor_bytes(table) / all * rows : wg_tensor_bytes(table);
}

wg_status cli_load_table(cli_input *input) {
  cli_expect_rows(input, INT64_MAX);
  return cli_blame_file(wg_table_load(input->table), input->file.name);
}

wg_status cli_scan(cli_input *input, wg_scan_request request) {
  cli_expect_rows(input, INT64_MAX);
  return wg_table_scan(input->table, request);
}
