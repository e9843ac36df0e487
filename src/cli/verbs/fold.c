// `fold`: the model in, the model out, and a report of what became of each gather.
#include "graph/fold.h"

#include <stdlib.h>
#include <string.h>

#include "cli/input.h"
#include "cli/output.h"
#include "cli/print.h"
#include "cli/progress.h"

enum { MAX_PINS = 64 };

static struct {
  cli_words inputs;
  const char *output;
  bool allow_growth, json;
} given;

static const cli_option OPTIONS[] = {
    {"--input", "NAME=VALUE.npy", "pin an input, named as in a signature or by its tensor",
     CLI_WORDS, &given.inputs},
    {"--allow-growth", NULL, "fold even where the model becomes much larger", CLI_FLAG,
     &given.allow_growth},
    CLI_JSON_OPTION(given.json),
    CLI_OUTPUT_OPTION(given.output, true, "where to write the model"),
    {0},
};

static wg_pin pins[MAX_PINS];
static const char *pin_paths[MAX_PINS];

static wg_status check(void) {
  CLI_USAGE(given.inputs.count <= MAX_PINS, "at most %d inputs can be pinned", MAX_PINS);
  for (size_t i = 0; i < given.inputs.count; i++) {
    char *word = given.inputs.words[i], *equals = strchr(word, '=');
    CLI_USAGE(equals && equals[1], "--input takes NAME=VALUE.npy, not \"%s\"", word);
    *equals = '\0';
    pins[i].name = word;
    pin_paths[i] = equals + 1;
  }
  return WG_OK;
}

static void report_text(const wg_fold_result *result) {
  size_t folded = 0;
  for (size_t i = 0; i < result->entry_count; i++) {
    const wg_fold_entry *entry = &result->entries[i];
    folded += !entry->reason;
    cli_print("%s %s at %d:%d", entry->reason ? "skipped" : "folded ", entry->kind, entry->subgraph,
              entry->position);
    cli_put_between(", \"", entry->result, entry->reason ? "\"" : "\"\n");
    if (entry->reason) cli_put_between(": ", entry->reason, "\n");
  }
  cli_print("%zu folded, %zu skipped; %lld bytes %s (%lld to %zu)\n", folded,
            result->entry_count - folded, llabs(result->bytes_saved),
            result->bytes_saved < 0 ? "added" : "saved",
            (long long)result->size + result->bytes_saved, result->size);
}

static void put_entries(const char *before, const wg_fold_result *result, bool skipped) {
  cli_put(before);
  for (size_t i = 0, count = 0; i < result->entry_count; i++) {
    const wg_fold_entry *entry = &result->entries[i];
    if (skipped != (entry->reason != NULL)) continue;
    cli_print("%s{\"operator\":\"%s\",\"subgraph\":%d,\"position\":%d", count++ ? "," : "",
              entry->kind, entry->subgraph, entry->position);
    cli_put_json_field(",", "result", entry->result);
    if (skipped) cli_put_json_field(",", "reason", entry->reason);
    cli_put("}");
  }
}

static void report_json(const wg_fold_result *result) {
  put_entries("{\"folded\":[", result, false);
  put_entries("],\"skipped\":[", result, true);
  cli_print("],\"bytesSaved\":%lld}\n", (long long)result->bytes_saved);
}

static wg_status run(const char *file) {
  cli_input input;
  cli_file out;
  static uint8_t *model;
  WG_TRY(cli_open_bytes(&input, file));
  cli_allow_replacing(input.file);
  for (size_t i = 0; i < given.inputs.count; i++) {
    cli_input value;
    WG_TRY(cli_open_table(&value, pin_paths[i], &(cli_table_choice){.options.raw = true}));
    WG_TRY(cli_load_table(&value));
    pins[i].tensor = *wg_table_tensor(value.table);
  }
  WG_TRY(cli_output_begin(given.output, &out));
  model = input.size < WG_MAX_BYTES ? malloc((size_t)input.size + 1) : NULL;
  WG_REQUIRE(
      model, WG_OUT_OF_MEMORY,
      "%s: its %lld bytes do not fit in memory, where a file must be under 2 GiB, less 128 KiB",
      file, (long long)input.size);
  input.to_load = input.size;
  WG_TRY(wg_host_read(&input.opened->host, (wg_range){0, input.size}, model));

  const wg_fold_options how = {pins, given.inputs.count, given.allow_growth};
  wg_fold_result result;
  WG_TRY(cli_blame_file(wg_fold(model, (size_t)input.size, &how, &result), file));
  WG_TRY(cli_write(out, result.model, result.size));
  WG_TRY(cli_outputs_commit());
  cli_progress_end();
  (given.json ? report_json : report_text)(&result);
  return WG_OK;
}

const cli_verb cli_fold = {
    .name = "fold",
    .usage = "MODEL.tflite [--input NAME=VALUE.npy]... -o OUT.tflite",
    .purpose = "Replace a model's constant gathers with their results.",
    .examples =
        "  wasm-gather fold model.tflite --input position_ids=positions.npy -o small.tflite\n",
    .options = OPTIONS,
    .check = check,
    .run = run,
};
