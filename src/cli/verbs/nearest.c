// `nearest`: all the queries share one pass over the table, or over the rows that --indices names.
// In an index, each is a search of its own.
#include <stdlib.h>

#include "cli/decimal.h"
#include "cli/ids.h"
#include "cli/input.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "index/open.h"
#include "index/search.h"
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
    {"--query", "Q.npy", "a vector, or one in each row", CLI_TEXT, &given.query},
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

static wg_status load_queries(wg_tensor *queries) {
  cli_input file;
  WG_TRY(cli_open_decodable(&file, given.query, &(cli_table_choice){0}));
  return cli_load_table(&file, queries);
}

static wg_status load_ids(cli_ids *ids, int64_t rows) {
  return cli_ids_load(ids, given.indices, (cli_id_rules){.axis = &(wg_component){.limit = rows}});
}

// Leaves the object open.
static void print_hits(const int32_t *ids, const float *scores, size_t count) {
  char text[CLI_NUMBER_BYTES];
  cli_put("{\"ids\":[");
  for (size_t i = 0; i < count; i++) cli_print("%s%d", i ? "," : "", ids[i]);
  cli_put("],\"scores\":[");
  for (size_t i = 0; i < count; i++) {
    if (i) cli_put(",");
    cli_put_bytes(text, cli_spell_float32(text, ((const uint32_t *)scores)[i]));
  }
  cli_put("]");
}

// ---- In a table ---------------------------------------------------------------------------------

static wg_status look_up_row(const cli_input *input, wg_tensor *query) {
  const wg_tensor id = {WG_INT64, {0}, {0}, &given.row, sizeof given.row};
  const wg_operands in = {.params = &input->table->tensor, .indices = &id};
  wg_plan plan;
  WG_TRY(wg_plan_gather(&plan, &in, 0, 0, (wg_index_policy){0}));
  return cli_look_up(input, &plan, &in, &cli_arena, query);
}

static wg_status choose_rows(const wg_tensor *table, wg_scan_request *scan) {
  cli_ids ids;
  size_t bytes, count;
  int64_t *rows;
  WG_TRY(load_ids(&ids, table->shape.dims[0]));
  WG_TRY(wg_check_search_ids(&ids.all, &bytes));
  WG_TAKE(&cli_arena, rows, bytes / sizeof *rows);
  WG_TRY(wg_distinct_ids(&ids.all, table->shape.dims[0], rows, &count));
  scan->rows = rows;
  scan->count = count;
  return WG_OK;
}

static wg_status finish(wg_search *search) {
  const wg_shape shape = wg_search_shape(search);
  const size_t found = (size_t)shape.dims[shape.rank - 1];
  int32_t *ids;
  float *scores;
  WG_TAKE(&cli_arena, ids, search->query_count * found);
  WG_TAKE(&cli_arena, scores, search->query_count * found);
  wg_search_finish(search, ids, scores);
  cli_progress_end();
  for (size_t query = 0; query < search->query_count; query++) {
    print_hits(ids + query * found, scores + query * found, found);
    cli_put("}\n");
  }
  return WG_OK;
}

static wg_status search_table(cli_input *input) {
  wg_tensor query;
  wg_search search;
  double *workspace;
  WG_REQUIRE(!given.effort, WG_INVALID_ARGUMENT,
             "--effort is for an index, and %s is searched exactly", input->file.name);
  WG_TRY(cli_choose_decodable(input, &given.table));
  const wg_tensor *table = &input->table->tensor;
  WG_TRY(given.query ? load_queries(&query) : look_up_row(input, &query));
  WG_TRY(wg_search_plan(&search, table, &query, given.metric, given.k));
  // The rows are read even if there is no query.
  WG_TRY(cli_check_empty_rows(&table->shape, wg_max(search.query_count, 1)));
  WG_TAKE(&cli_arena, workspace, search.workspace_bytes / sizeof *workspace + 1);
  wg_search_start(&search, &query, workspace);
  wg_scan_request scan = {.visit = wg_score_slab, .context = &search};
  if (given.indices) WG_TRY(choose_rows(table, &scan));
  WG_TRY(cli_scan(input, scan));
  return finish(&search);
}

// ---- In an index --------------------------------------------------------------------------------

static wg_status run_search(const cli_input *input, const wg_ivf *index, wg_ivf_request request,
                            wg_ivf_search *search) {
  request.round_bytes = CLI_BATCH_BYTES;
  WG_TRY(wg_ivf_search_begin(search, index, &request));
  return cli_blame_file(wg_host_run(&input->host, &search->job), input->file.name);
}

// A search that may find only one row reads just that one.
static wg_status read_stored_row(const cli_input *input, const wg_ivf *index, wg_tensor *row) {
  const wg_tensor id = {WG_INT64, {1, {1}}, {0}, &given.row, sizeof given.row};
  wg_ivf_search search;
  *row = (wg_tensor){WG_FLOAT32, .shape = {1, {(int64_t)index->width}}};
  WG_TRY(wg_take_data(&cli_arena, row));
  WG_TRY(run_search(input, index, (wg_ivf_request){row, &id, .k = 1, .effort = 1}, &search));
  row->data = search.row;
  return WG_OK;
}

static wg_status take_query(const wg_tensor *queries, int64_t row, wg_arena *arena,
                            wg_tensor *query) {
  const wg_tensor id = {WG_INT64, {0}, {0}, &row, sizeof row};
  const wg_operands in = {.params = queries, .indices = &id};
  wg_plan plan;
  WG_TRY(wg_plan_gather(&plan, &in, 0, 0, (wg_index_policy){0}));
  return wg_run_in_arena(arena, &plan, &in, query);
}

static void print_records(const wg_ivf_search *search) {
  cli_put(",\"records\":[");
  for (size_t i = 0, start = 0; i < search->count; start = search->record_ends[i++]) {
    if (i) cli_put(",");
    cli_put_json_string((const char *)search->records + start, search->record_ends[i] - start);
  }
  cli_put("]");
}

static wg_status search_index(const cli_input *input) {
  wg_ivf_open open;
  const wg_ivf *index = &open.index;
  WG_TRY(cli_blame_file(wg_ivf_open_begin(&open, &input->directory), input->file.name));
  WG_TRY(cli_blame_file(wg_host_run(&input->host, &open.job), input->file.name));
  WG_REQUIRE(given.metric == WG_METRIC_UNNAMED || given.metric == index->metric,
             WG_INVALID_ARGUMENT, "%s was built for --metric %s", input->file.name,
             wg_ivf_metrics[index->metric]);
  wg_tensor queries;
  wg_search all;
  cli_ids ids;
  WG_TRY(given.query ? load_queries(&queries) : read_stored_row(input, index, &queries));
  const wg_tensor table = {WG_FLOAT32, .shape = {2, {0, (int64_t)index->width}}};
  WG_TRY(wg_search_plan(&all, &table, &queries, index->metric, given.k));
  WG_TRY(cli_check_empty_rows(&queries.shape, wg_max(index->row_count, 1)));
  if (given.indices) WG_TRY(load_ids(&ids, index->row_count));
  for (int64_t i = 0; i < (int64_t)all.query_count; i++) {
    wg_arena arena = {.available = INT64_MAX};
    wg_tensor query = queries;
    if (!all.one_vector) WG_TRY(take_query(&queries, i, &arena, &query));
    wg_ivf_search search;
    const wg_ivf_request request = {&query, given.indices ? &ids.all : NULL, given.k, effort()};
    WG_TRY(run_search(input, index, request, &search));
    print_hits(search.ids, search.scores, search.count);
    if (index->has_records) print_records(&search);
    cli_put("}\n");
    wg_job_free(&search.job);
    wg_arena_free(&arena);
  }
  return WG_OK;
}

static wg_status run(const char *file) {
  cli_input input;
  WG_TRY(cli_open_directory(&input, file));
  const bool is_index = wg_is_ivf(&input.directory) && !given.table.name;
  return is_index ? search_index(&input) : search_table(&input);
}

const cli_verb cli_nearest = {
    .name = "nearest",
    .usage = "FILE (--query Q.npy | --row N) [-k N] [--metric M] [--indices IDS] [--effort X]",
    .purpose = "Find the rows nearest to each query, in a table or an index.",
    .examples =
        "  wasm-gather nearest vectors.safetensors --query queries.npy -k 5\n"
        "  wasm-gather nearest model.gguf --tensor token_embd.weight --row 42 --metric dot\n",
    .options = OPTIONS,
    .check = check,
    .run = run,
};
