// `index`: a table in, and an index of it out.
#include <string.h>

#include "cli/lines.h"
#include "cli/output.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/saved.h"
#include "cli/vectors.h"
#include "index/build.h"

static struct {
  cli_table_choice table;
  const char *output, *records, *metadata;
  wg_metric metric;
  bool json;
} given;

static const cli_option OPTIONS[] = {
    {"--metric", "cosine|dot|l2", "cosine by default; the index remembers it", CLI_CHOICE,
     &given.metric},
    {"--records", "LINES.txt", "a line for each row, which comes back with its hits", CLI_TEXT,
     &given.records},
    {"--metadata", "JSON", "strings by name, as in '{\"model\":\"mine\"}'", CLI_TEXT,
     &given.metadata},
    CLI_OUTPUT_OPTION(given.output, true, "the index, a .safetensors"),
    CLI_JSON_OPTION(given.json),
    CLI_TABLE_OPTIONS(given.table),
    {0},
};

static wg_status check(void) {
  CLI_USAGE(cli_format_of(given.output) == WG_SAFETENSORS, "an index is saved as .safetensors");
  return WG_OK;
}

static wg_status write_all(cli_file out, const wg_pieces *writes) {
  for (const wg_piece *write = writes->items; write < writes->items + writes->count; write++) {
    WG_TRY(cli_write_at(out, write->offset, wg_piece_memory(write), write->length));
  }
  return WG_OK;
}

static wg_status build_into(cli_file out, const cli_input *input, wg_ivf_build *build) {
  for (wg_job *job = &build->scan.job;;) {
    WG_TRY(cli_blame_file(wg_job_next(job), input->file.name));
    if (job->done) return WG_OK;
    cli_progress((int64_t)(100 * wg_ivf_build_progress(build)), 0, "percent");
    WG_TRY(write_all(out, build->writer.writes));
    WG_TRY(cli_blame_file(wg_host_supply(&input->opened->host, job), input->file.name));
  }
}

static void report(const wg_ivf_build *build) {
  const long long rows = build->index.row_count, bytes = build->header.file_bytes;
  const size_t lists = build->index.list_count;
  if (given.json) {
    cli_print("{\"rows\":%lld,\"lists\":%zu,\"bytes\":%lld}\n", rows, lists, bytes);
  } else {
    cli_print("%lld rows in %zu lists, %lld bytes\n", rows, lists, bytes);
  }
}

static wg_status run(const char *file) {
  cli_input input;
  wg_tensor text, ends;
  wg_ivf_options options = {.metric = given.metric};
  const size_t length = given.metadata ? strlen(given.metadata) : 0;
  options.metadata = (wg_text){(char *)given.metadata, length, length};
  WG_TRY(wg_check_metadata(options.metadata));
  WG_TRY(cli_open_vectors(&input, file, WG_FLOAT32));
  WG_TRY(cli_choose_table(&input, &given.table));
  if (given.records) {
    WG_TRY(cli_read_lines(given.records, &text, &ends));
    options.records = (wg_records){&text, &ends};
  }
  const wg_outside_table table = wg_stored_table(&input.opened->host, &input.table->entry.stored);
  wg_ivf_build build;
  cli_file out;
  WG_TRY(cli_blame_file(wg_ivf_build_begin(&build, &table, &options), input.file.name));
  WG_TRY(cli_output_begin(given.output, &out));
  WG_TRY(build_into(out, &input, &build));
  WG_TRY(cli_outputs_commit());
  cli_progress_end();
  report(&build);
  return WG_OK;
}

const cli_verb cli_index = {
    .name = "index",
    .usage = "FILE [--tensor NAME] [--metric M] [--records LINES.txt] -o OUT.safetensors",
    .purpose = "Build an index, of which nearest reads only a small part. It is approximate.",
    .examples =
        "  wasm-gather index vectors.npy --records texts.txt -o index.safetensors\n"
        "  wasm-gather index vectors.jsonl --metric dot -o index.safetensors\n",
    .options = OPTIONS,
    .check = check,
    .run = run,
    .takes_stdin = true,
};
