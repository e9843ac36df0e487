// `nearest`: all the queries share one pass over the table, or over the rows that --indices names.
// In an index, each is a search of its own.
#include <stdlib.h>

#include "cli/decimal.h"
#include "cli/ids.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/queries.h"
#include "cli/vectors.h"
#include "index/layout.h"
#include "ops/cast.h"
#include "tensor/shape.h"

static struct {
  cli_table_choice table;
  const char *query, *indices, *effort;
  int64_t row, k;
  bool has_row;
  wg_metric metric;
} given = {.k = 10, .metric = WG_METRIC_UNNAMED};

static const cli_option OPTIONS[] = {
    {"--query", "QUERIES",
     "a vector, or one in each row: a file, JSON lines, or - for standard input", CLI_TEXT,
     &given.query},
    {"--row", "N", "take a row of the table as the query", CLI_INT64, &given.row, &given.has_row},
    {"-k", "N", "how many rows to find; 10 by default", CLI_INT64, &given.k},
    {"--metric", "cosine|dot|l2|hamming", "cosine by default; l2 is squared; hamming is for bits",
     CLI_CHOICE, &given.metric},
    {"--indices", "IDS", "search only these rows: a list, a file, or - for standard input",
     CLI_TEXT, &given.indices},
    {"--effort", "X", "in an index, scales how much is read; 1 by default, and inf for every row",
     CLI_TEXT, &given.effort},
    CLI_TABLE_OPTIONS(given.table),
    {0},
};

// Gives 0 for what is not a number.
static double effort(void) {
  char *end = "";
  const double value = given.effort ? strtod(given.effort, &end) : 1;
  return *end ? 0 : value;
}

static wg_status check(void) {
  CLI_USAGE(!given.query == given.has_row, "nearest needs either --query or --row");
  CLI_USAGE(given.k >= 0, "-k cannot be negative");
  CLI_USAGE(effort() > 0, "--effort must be a number above 0, or inf");
  return WG_OK;
}

static wg_status load_ids(cli_ids *ids, int64_t rows, const wg_stored *table) {
  const cli_id_rules rules = {.axis = &(wg_component){.limit = rows}, .table = table};
  return cli_ids_load(ids, given.indices, rules);
}

static void print_records(const wg_hits *hits) {
  cli_put(",\"records\":[");
  for (size_t i = 0; i < hits->count; i++) {
    if (i) cli_put(",");
    cli_put_json_string(hits->records[i], hits->record_lengths[i]);
  }
  cli_put("]");
}

static void print_hits(const wg_hits *hits) {
  for (size_t query = 0; query < hits->queries; query++) {
    const int32_t *ids = hits->ids + query * hits->count;
    const uint32_t *scores = (const uint32_t *)hits->scores + query * hits->count;
    char text[CLI_NUMBER_BYTES];
    cli_put("{\"ids\":[");
    for (size_t i = 0; i < hits->count; i++) cli_print("%s%d", i ? "," : "", ids[i]);
    cli_put("],\"scores\":[");
    for (size_t i = 0; i < hits->count; i++) {
      if (i) cli_put(",");
      cli_put_bytes(text, cli_spell_float32(text, scores[i]));
    }
    cli_put("]");
    if (hits->records) print_records(hits);
    cli_put("}\n");
  }
}

static wg_tensor id_of(const int64_t *row) {
  return (wg_tensor){WG_INT64, {0}, {0}, (void *)row, sizeof *row};
}

// Checks the queries against a table, and counts them.
static wg_status count_queries(const wg_tensor *table, const wg_tensor *queries, wg_metric metric,
                               int64_t *count) {
  wg_search search;
  WG_TRY(wg_search_plan(&search, table, queries, metric, given.k));
  *count = search.query_count;
  return WG_OK;
}

// ---- In a table ---------------------------------------------------------------------------------

static wg_status look_up_row(const wg_table *table, wg_tensor *query) {
  const wg_tensor id = id_of(&given.row);
  const wg_operands in = {.params = wg_table_tensor(table), .indices = &id};
  wg_plan plan;
  WG_TRY(wg_plan_gather(&plan, &in, 0, 0, (wg_index_policy){0}));
  return wg_table_run(table, &plan, &in, query);
}

static wg_status search_table(cli_input *input) {
  WG_REQUIRE(!given.effort, WG_INVALID_ARGUMENT,
             "--effort is for an index, and %s is searched exactly", input->file.name);
  WG_TRY(cli_choose_table(input, &given.table));
  const wg_tensor *table = wg_table_tensor(input->table);
  wg_tensor queries;
  int64_t count;
  WG_TRY(given.query ? cli_load_queries(given.query, table, &queries)
                     : look_up_row(input->table, &queries));
  WG_TRY(count_queries(table, &queries, given.metric, &count));
  // The rows are read even if there is no query.
  WG_TRY(cli_check_empty_rows(&table->shape, wg_max(count, 1)));
  cli_ids ids;
  if (given.indices) WG_TRY(load_ids(&ids, table->shape.dims[0], &input->table->entry.stored));
  cli_expect_rows(input, given.indices ? wg_tensor_elements(&ids.all) : INT64_MAX);
  wg_hits hits;
  WG_TRY(wg_table_nearest(input->table, &queries, given.indices ? &ids.all : NULL, given.metric,
                          given.k, &hits));
  cli_progress_end();
  print_hits(&hits);
  return WG_OK;
}

// ---- In an index --------------------------------------------------------------------------------

static wg_status take_query(const wg_tensor *queries, int64_t row, wg_arena *arena,
                            wg_tensor *query) {
  const wg_tensor id = id_of(&row);
  const wg_operands in = {.params = queries, .indices = &id};
  wg_plan plan;
  WG_TRY(wg_plan_gather(&plan, &in, 0, 0, (wg_index_policy){0}));
  return wg_run_in_arena(arena, &plan, &in, query);
}

static wg_status search_index(const wg_file *file, const char *path) {
  wg_index *index;
  WG_TRY(cli_blame_file(wg_index_open(file, &index), path));
  const wg_index_info about = wg_index_describe(index);
  WG_REQUIRE(given.metric == WG_METRIC_UNNAMED || given.metric == about.metric, WG_INVALID_ARGUMENT,
             "%s was built for --metric %s", path, wg_ivf_metrics[about.metric]);
  const wg_tensor table = {WG_FLOAT32, .shape = {2, {0, about.width}}};
  wg_tensor queries;
  int64_t count;
  WG_TRY(given.query ? cli_load_queries(given.query, &table, &queries)
                     : cli_blame_file(wg_index_row(index, given.row, &queries), path));
  WG_TRY(count_queries(&table, &queries, about.metric, &count));
  WG_TRY(cli_check_empty_rows(&queries.shape, wg_max(about.rows, 1)));
  cli_ids ids;
  if (given.indices) WG_TRY(load_ids(&ids, about.rows, NULL));
  for (int64_t i = 0; i < count; i++) {
    wg_arena arena = {.available = INT64_MAX};
    wg_tensor query = queries;
    wg_hits hits;
    if (queries.shape.rank > 1) WG_TRY(take_query(&queries, i, &arena, &query));
    const wg_tensor *allowed = given.indices ? &ids.all : NULL;
    WG_TRY(cli_blame_file(wg_index_search(index, &query, allowed, given.k, effort(), &hits), path));
    print_hits(&hits);
    wg_hits_free(&hits);
    wg_arena_free(&arena);
  }
  return WG_OK;
}

static wg_status run(const char *file) {
  cli_input input;
  WG_TRY(cli_open_vectors(&input, file, WG_FLOAT32));
  const bool is_index = wg_file_is_index(input.opened) && !given.table.name;
  return is_index ? search_index(input.opened, input.file.name) : search_table(&input);
}

const cli_verb cli_nearest = {
    .name = "nearest",
    .usage = "FILE (--query Q | --row N) [-k N] [--metric M] [--indices IDS] [--effort X]",
    .purpose = "Find the rows nearest to each query, in a table or an index.",
    .examples =
        "  wasm-gather nearest vectors.safetensors --query queries.npy -k 5\n"
        "  wasm-gather bag table.npy --indices 2,0 | wasm-gather nearest table.npy --query -\n"
        "  wasm-gather nearest model.gguf --tensor token_embd.weight --row 42 --metric dot\n",
    .options = OPTIONS,
    .check = check,
    .run = run,
    .takes_stdin = true,
};
