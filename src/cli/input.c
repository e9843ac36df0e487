#include "cli/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/progress.h"
#include "fetch/lookup.h"
#include "fetch/slices.h"
#include "formats/tables.h"
#include "ops/cast.h"

enum { MAX_EMPTY_ROWS = 1 << 24 };

static wg_status open_regular(cli_file *file, int64_t *size) {
  WG_TRY(cli_open(file, size));
  WG_REQUIRE(*size >= 0, WG_IO_ERROR, "cannot read %s: it is not a regular file", file->name);
  return WG_OK;
}

static wg_status open_part(void *context, size_t part, int64_t *size) {
  cli_input *input = context;
  if (input->part_number) close(input->part.fd);
  input->part_number = part;
  sprintf((char *)input->part.name, "%.*s%s", cli_folder_length(input->file.name), input->file.name,
          input->directory.parts.items[part - 1].name);
  return open_regular(&input->part, size);
}

static wg_status check_parts(cli_input *input) {
  const wg_parts *parts = &input->directory.parts;
  for (size_t i = 0; i < parts->count; i++) {
    int64_t size;
    WG_TRY(open_part(input, i + 1, &size));
    WG_TRY(cli_protect(input->part));
    WG_TRY(wg_part_set_size(&parts->items[i], size));
  }
  return WG_OK;
}

static wg_status read_range(void *context, size_t part, wg_range range, void *into) {
  cli_input *input = context;
  if (part > 0 && part != input->part_number) WG_TRY(open_part(input, part, &(int64_t){0}));
  const cli_file file = part > 0 ? input->part : input->file;
  for (int64_t done = 0; done < range.length;) {
    const ssize_t got =
        pread(file.fd, (char *)into + done, (size_t)(range.length - done), range.offset + done);
    if (got < 0) return cli_fail_io("read", file.name);
    WG_REQUIRE(got > 0, WG_IO_ERROR, "cannot read %s: it has shrunk since it was opened",
               file.name);
    done += got;
  }
  if (input->loaded >= input->to_load) return WG_OK;
  cli_progress(input->loaded / CLI_MIB, input->to_load / CLI_MIB, "MiB read");
  input->loaded += range.length;
  return WG_OK;
}

wg_status cli_open_bytes(cli_input *input, const char *path) {
  *input = (cli_input){.file.name = path,
                       .host = {read_range, input, open_part, &input->directory.parts}};
  WG_REQUIRE(!strstr(path, "://"), WG_IO_ERROR, "cannot open %s: the command reads files, not URLs",
             path);
  WG_TAKE(&cli_arena, input->part.name, strlen(path) + WG_PART_NAME_BYTES);
  WG_TRY(open_regular(&input->file, &input->size));
  return cli_protect(input->file);
}

wg_status cli_open_parts(void *input, wg_parts *parts) {
  ((cli_input *)input)->directory.parts = *parts;
  *parts = (wg_parts){0};
  return check_parts(input);
}

wg_status cli_open_directory(cli_input *input, const char *path) {
  WG_TRY(cli_open_bytes(input, path));
  input->directory.source.size = input->size;
  input->directory.parts.own_name = path + cli_folder_length(path);
  WG_TRY(cli_blame_file(wg_host_open(&input->host, &input->directory), path));
  return cli_blame_file(check_parts(input), path);
}

static wg_status find(const cli_input *input, const char *name, const wg_entry **entry) {
  return wg_directory_find(&input->directory, name, name ? strlen(name) : 0, entry);
}

// A zero point may be an integer, if no tensor has that name.
static wg_status declare_array(const cli_input *input, int kind, const char *word,
                               wg_declaration *declared) {
  const wg_status status = find(input, word, &declared->arrays[kind]);
  if (kind != WG_ARRAY_ZERO_POINT || status != WG_INVALID_ARGUMENT) return status;
  char *end;
  declared->zero_point = strtoll(word, &end, 10);
  declared->has_zero_point = end > word && !*end;
  return declared->has_zero_point ? WG_OK : status;
}

static wg_status choose_table(cli_input *input, const cli_table_choice *choice) {
  WG_TRY(find(input, choice->name, &input->entry));
  input->table = &input->entry->stored;
  const size_t length = choice->dtype ? strlen(choice->dtype) : 0;
  CLI_USAGE(!choice->has_scale_block || choice->scale_block > 0, "--scale-block must be above 0");
  wg_declaration declared = {.dtype = {(char *)choice->dtype, length, length},
                             .block_size = choice->scale_block};
  for (int kind = 0; kind < WG_QUANT_ARRAYS; kind++) {
    if (choice->arrays[kind]) WG_TRY(declare_array(input, kind, choice->arrays[kind], &declared));
  }
  return wg_declare(input->entry, &declared);
}

wg_status cli_open_table(cli_input *input, const char *path, const cli_table_choice *choice) {
  WG_TRY(cli_open_directory(input, path));
  return cli_blame_file(choose_table(input, choice), path);
}

wg_status cli_open_decodable(cli_input *input, const char *path, const cli_table_choice *choice) {
  WG_TRY(cli_open_directory(input, path));
  return cli_choose_decodable(input, choice);
}

wg_status cli_choose_decodable(cli_input *input, const cli_table_choice *choice) {
  const char *path = input->file.name;
  WG_TRY(cli_blame_file(choose_table(input, choice), path));
  const wg_status status = wg_stored_check_decodable(input->table);
  if (status != WG_OK) wg_blame_tensor(status, input->entry->name, input->entry->name_length);
  return cli_blame_file(status, path);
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

wg_status cli_load_table(cli_input *input, wg_tensor *table) {
  input->to_load = wg_tensor_bytes(&input->table->tensor);
  return cli_blame_file(wg_host_load(&input->host, input->table, table), input->file.name);
}

wg_status cli_look_up(const cli_input *input, const wg_plan *plan, const wg_operands *in,
                      wg_arena *arena, wg_tensor *result) {
  const wg_outside_table table = wg_stored_table(&input->host, input->table);
  wg_lookup lookup;
  WG_TRY(wg_lookup_begin(&lookup, &table, plan, in));
  WG_TRY(wg_host_run(&input->host, &lookup.job));
  WG_TRY(wg_run_in_arena(arena, &lookup.plan, &lookup.operands, result));
  wg_job_free(&lookup.job);
  return WG_OK;
}

wg_status cli_scan(const cli_input *input, wg_scan_request request) {
  const wg_outside_table table = wg_stored_table(&input->host, input->table);
  wg_scan scan;
  request.slab_bytes = CLI_BATCH_BYTES;
  wg_scan_begin(&scan, &table, request);
  WG_TRY(wg_job_next(&scan.job));
  while (!scan.job.done) {
    cli_progress(scan.visited, scan.request.count, "rows");
    WG_TRY(wg_host_supply(&input->host, &scan.job));
    WG_TRY(wg_job_next(&scan.job));
  }
  wg_job_free(&scan.job);
  return WG_OK;
}
