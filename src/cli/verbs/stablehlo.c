// `stablehlo`: only the bytes under the slices are read.
#include "cli/ids.h"
#include "cli/result.h"
#include "tensor/shape.h"

static struct {
  cli_table_choice table;
  const char *indices;
  cli_destination output;
  wg_stablehlo_options numbers;
  bool has_index_vector_dim;
} given = {.table.options.raw = true};

static const cli_option OPTIONS[] = {
    {"--slice-sizes", "LIST", "a slice's length on each axis, such as 2,2", CLI_LIST,
     &given.numbers.slice_sizes, .needed = true},
    {"--start-index-map", "LIST", "the axis that each component of an index vector starts on",
     CLI_LIST, &given.numbers.start_index_map},
    {"--offset-dims", "LIST", "where a slice's axes go in the result", CLI_LIST,
     &given.numbers.offset_dims},
    {"--collapsed-slice-dims", "LIST", "a slice's axes of length 1 that the result leaves out",
     CLI_LIST, &given.numbers.collapsed_slice_dims},
    {"--operand-batching-dims", "LIST", "the tensor's axes that it shares with the ids", CLI_LIST,
     &given.numbers.operand_batching_dims},
    {"--start-indices-batching-dims", "LIST", "the same axes among those of the ids", CLI_LIST,
     &given.numbers.start_indices_batching_dims},
    {"--index-vector-dim", "N", "by default the last axis; text is a series of vectors", CLI_INT64,
     &given.numbers.index_vector_dim, &given.has_index_vector_dim},
    CLI_IDS_OPTION(given.indices),
    CLI_RESULT_OPTIONS(given.output),
    CLI_TABLE_OPTIONS(given.table),
    {0},
};

static wg_status run(const char *file) {
  wg_stablehlo_options *numbers = &given.numbers;
  cli_input input;
  cli_ids ids;
  WG_TRY(cli_open_table(&input, file, &given.table));
  // Text has no shape: it is a series of index vectors, unless it is said to be just one.
  const bool one_vector = given.has_index_vector_dim && numbers->index_vector_dim == 0;
  const size_t length = one_vector ? 0 : numbers->start_index_map.count;
  WG_TRY(cli_ids_load(&ids, given.indices, (cli_id_rules){.vector_length = length}));
  wg_shape *shape = &ids.all.shape;
  if (!ids.is_array && length > 0) *shape = (wg_shape){2, {shape->dims[0] / length, length}};
  if (!given.has_index_vector_dim) numbers->index_vector_dim = wg_max(shape->rank - 1, 0);

  const wg_operands in = {.params = wg_table_tensor(input.table), .indices = &ids.all};
  wg_tensor slices;
  wg_plan plan;
  cli_result result;
  WG_TRY(wg_plan_stablehlo_gather(&plan, &in, numbers));
  WG_TRY(cli_result_begin(&result, &plan.result, &input.table->entry, &given.output));
  WG_TRY(wg_table_run(input.table, &plan, &in, &slices));
  WG_TRY(cli_result_put(&result, slices));
  return cli_result_end(&result, result.shape.dims[0]);
}

const cli_verb cli_stablehlo = {
    .name = "stablehlo",
    .usage = "FILE --indices IDS --slice-sizes LIST [DIMENSIONS] [-o OUT]",
    .purpose = "Take slices, as StableHLO's gather does; starts are clamped.",
    .examples =
        "  wasm-gather stablehlo table.npy --indices 0,1,2,0 --slice-sizes 2,2 \\\n"
        "      --start-index-map 0,1 --offset-dims 1,2\n",
    .options = OPTIONS,
    .run = run,
};
