// `split`: a model in; the model without its tables out, with the tables and a report.
#include "graph/split.h"

#include <stdio.h>

#include "cli/input.h"
#include "cli/output.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "formats/save.h"
#include "tensor/dtype.h"
#include "tensor/shape.h"

static const char DATA_SUFFIX[] = ".data";

static struct {
  const char *output, *tables;
  cli_words names;
  int64_t min_bytes;
  bool json;
} given = {.min_bytes = WG_SPLIT_MIN_BYTES};

static const cli_option OPTIONS[] = {
    CLI_OUTPUT_OPTION(given.output, true,
                      "where to write the model; any external data goes to FILE.data"),
    {"--tables", "FILE", "where to write the tables, as .safetensors", CLI_OUTPUT, &given.tables,
     .needed = true},
    {"--tensor", "NAME", "take out this table, whatever its size, and none that is not named",
     CLI_WORDS, &given.names},
    {"--min-bytes", "N", "take out tables of at least this size; 1048576 by default", CLI_INT64,
     &given.min_bytes},
    CLI_JSON_OPTION(given.json),
    {0},
};

static wg_status check(void) {
  CLI_USAGE(given.min_bytes >= 0, "--min-bytes cannot be negative");
  const char *ending = strrchr(given.tables, '.');
  CLI_USAGE(!ending || (strcmp(ending, ".gguf") != 0 && strcmp(ending, ".npy") != 0),
            "--tables writes a .safetensors, not a %s; `quantize` converts it", ending);
  return WG_OK;
}

// ---- The report ---------------------------------------------------------------------------------

static size_t count_tables(const wg_split_result *result, bool skipped) {
  size_t count = 0;
  for (const wg_split_table *table = result->tables; table; table = table->next) {
    count += skipped == (table->reason != NULL);
  }
  return count;
}

static void report_text(const wg_split_result *result, int64_t model_bytes) {
  for (const wg_split_table *table = result->tables; table; table = table->next) {
    cli_put_between(table->reason ? "skipped \"" : "split   \"", table->name, "\"");
    if (table->reason) {
      cli_put_between(": ", table->reason, "");
    } else {
      const wg_tensor *tensor = &table->table.tensor;
      cli_print(", %s %s", wg_dtype_name(tensor->dtype), wg_shape_text(&tensor->shape));
    }
    for (const wg_split_input *input = table->inputs; input; input = input->next) {
      cli_put_between("\n        feed its rows at \"", input->ids, "\"");
      cli_put_between(" as \"", input->input, "\"");
    }
    cli_put("\n");
  }
  if (!result->tables) {
    cli_print("no gather reads a table of %lld bytes or more; --min-bytes lowers that\n",
              (long long)given.min_bytes);
  }
  const size_t split = count_tables(result, false);
  cli_print("%zu split, %zu skipped%s", split, count_tables(result, true), split ? "; " : "\n");
  if (!split) return;
  cli_print("the model went from %lld to %lld bytes%s\n", (long long)model_bytes,
            (long long)(result->model.size + result->data.size),
            result->data.first ? ", with its external data" : "");
}

static void report_json(const wg_split_result *result) {
  int count = 0;
  cli_put("{\"split\":[");
  for (const wg_split_table *table = result->tables; table; table = table->next) {
    for (const wg_split_input *input = table->inputs; input; input = input->next) {
      cli_put_json_field(count++ ? ",{" : "{", "table", table->name);
      cli_put_json_field(",", "ids", input->ids);
      cli_put_json_field(",", "input", input->input);
      cli_put("}");
    }
  }
  count = 0;
  cli_put("],\"skipped\":[");
  for (const wg_split_table *table = result->tables; table; table = table->next) {
    if (!table->reason) continue;
    cli_put_json_field(count++ ? ",{" : "{", "table", table->name);
    cli_put_json_field(",", "reason", table->reason);
    cli_put("}");
  }
  cli_put("]}\n");
}

// ---- The files ----------------------------------------------------------------------------------

typedef struct {
  const wg_model_file *model;
  int64_t done, total;
} copier;

static wg_status write_segment(copier *state, cli_file out, const wg_segment *segment,
                               int64_t offset) {
  static uint8_t buffer[CLI_MIB];
  const wg_range whole = segment->range;
  for (int64_t at = 0; at < whole.length; at += CLI_MIB) {
    const wg_range range = {whole.offset + at, wg_min(whole.length - at, CLI_MIB)};
    if (!segment->bytes) WG_TRY(wg_host_read(&state->model->host, range, buffer));
    const uint8_t *bytes = segment->bytes ? segment->bytes + at : buffer;
    WG_TRY(cli_write_at(out, offset + at, bytes, range.length));
    state->done += range.length;
    cli_progress(state->done / CLI_MIB, state->total / CLI_MIB, "MiB written");
  }
  return WG_OK;
}

static wg_status write_segments(copier *state, cli_file out, const wg_segments *segments) {
  int64_t offset = 0;
  for (const wg_segment *segment = segments->first; segment; segment = segment->next) {
    WG_TRY(write_segment(state, out, segment, offset));
    offset += segment->range.length;
  }
  return WG_OK;
}

// The segments are each table's data and then its arrays. The file has its own order, which keeps
// them aligned.
static wg_status write_tables(copier *state, cli_file out, wg_split_result *result, size_t count) {
  wg_entry *entries;
  wg_segments segments = {0};
  WG_TAKE(&result->memory, entries, (int64_t)count);
  wg_entry *entry = entries;
  for (const wg_split_table *table = result->tables; table; table = table->next) {
    if (table->reason) continue;
    *entry = (wg_entry){.name = (char *)table->name, .name_length = strlen(table->name)};
    WG_TRY(wg_table_segments(&result->memory, state->model, &table->table, &entry++->stored,
                             &segments));
  }
  static wg_header header;
  WG_TRY(wg_write_header(WG_SAFETENSORS, entries, count, &header));
  WG_TRY(cli_write(out, header.bytes, header.length));
  state->total += segments.size;

  const wg_segment *segment = segments.first;
  for (entry = entries; entry < entries + count; entry++) {
    const wg_stored *stored = &entry->stored;
    const wg_stored_array arrays[] = {wg_stored_data(stored), stored->scale, stored->zero_point};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
      if (!arrays[i].count) continue;
      // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each such array has a segment
      while (!segment->range.length) segment = segment->next;
      WG_TRY(write_segment(state, out, segment, arrays[i].offset));
      segment = segment->next;
    }
  }
  return WG_OK;
}

static wg_status write_files(const wg_model_file *file, wg_split_result *result, size_t count,
                             const char *data_path) {
  cli_file tables, data = {0}, model;
  // The model appears last, when all that it needs is there.
  WG_TRY(cli_output_begin(given.tables, &tables));
  if (result->data.first) WG_TRY(cli_output_begin(data_path, &data));
  WG_TRY(cli_output_begin(given.output, &model));
  copier state = {file, .total = result->data.size + result->model.size};
  WG_TRY(write_tables(&state, tables, result, count));
  WG_TRY(write_segments(&state, data, &result->data));
  WG_TRY(write_segments(&state, model, &result->model));
  return cli_outputs_commit();
}

static wg_status run(const char *path) {
  cli_input input;
  WG_TRY(cli_open_bytes(&input, path));
  char *data_path;
  WG_TAKE(&cli_arena, data_path, strlen(given.output) + sizeof DATA_SUFFIX);
  sprintf(data_path, "%s%s", given.output, DATA_SUFFIX);

  wg_model_file file;
  wg_model_from_host(&file, &input.opened->host, input.size);
  file.open_parts = cli_open_parts;
  const wg_split_options options = {given.min_bytes, given.names.count > 0,
                                    (const char *const *)given.names.words, given.names.count,
                                    .data_name = data_path + cli_folder_length(data_path)};
  wg_split_result result;
  WG_TRY(cli_blame_file(wg_split(&file, &options, &result), path));
  const size_t count = count_tables(&result, false);
  if (count > 0) WG_TRY(write_files(&file, &result, count, data_path));
  cli_progress_end();

  if (given.json) {
    report_json(&result);
  } else {
    report_text(&result, wg_size_with_parts(input.opened->host.parts, input.size));
  }
  WG_TRY(cli_flush());
  WG_REQUIRE(count > 0, WG_INVALID_ARGUMENT, "no table was taken out, so no file was written");
  return WG_OK;
}

const cli_verb cli_split = {
    .name = "split",
    .usage = "MODEL -o OUT --tables TABLES.safetensors [--tensor NAME]... [--min-bytes N]",
    .purpose = "Take the embedding tables out of an ONNX or .tflite model.",
    .examples = "  wasm-gather split model.onnx -o small.onnx --tables tables.safetensors\n",
    .options = OPTIONS,
    .check = check,
    .run = run,
};
