// `gather` on an inner axis needs some of every row, so it reads the table in slabs of rows, and
// each slab gives the same rows of the result.
#include "cli/rows.h"
#include "ops/cast.h"
#include "tensor/shape.h"

static cli_rows_request given = {.gives = CLI_STORED_ROWS, .table.options.raw = true};
static int given_axis;

static const cli_option OPTIONS[] = {
    {"--axis", "N", "0 by default; negative counts from the end", CLI_INT, &given_axis},
    {"--batch-dims", "N", "leading axes that the tensor and a .npy of ids share", CLI_INT,
     &given.batch_dims},
    CLI_ROWS_OPTIONS(given),
    {0},
};

typedef struct {
  cli_ids ids;
  cli_result result;
} slab_job;

static wg_status make_plan(const wg_operands *in, wg_plan *plan) {
  return wg_plan_gather(plan, in, given_axis, given.batch_dims, given.bag.policy);
}

static wg_status run_slab(void *context, const wg_tensor *slab, wg_candidates rows) {
  slab_job *job = context;
  wg_tensor indices = job->ids.all, piece;
  // With batch dimensions, each row has indices of its own.
  if (given.batch_dims != 0 && given.batch_dims != -indices.shape.rank) {
    indices.data = (int64_t *)indices.data + rows.first_id * wg_shape_stride(&indices.shape, 0);
    indices.shape.dims[0] = slab->shape.dims[0];
  }
  const wg_operands in = {.params = slab, .indices = &indices};
  wg_plan plan;
  WG_TRY(make_plan(&in, &plan));
  WG_TRY(wg_run_in_arena(&job->result.arena, &plan, &in, &piece));
  return cli_result_put(&job->result, piece);
}

static wg_status run(const char *file) {
  cli_input input;
  WG_TRY(cli_open_table(&input, file, &given.table));
  const wg_tensor *table = wg_table_tensor(input.table);
  int axis = given_axis;
  WG_TRY(wg_shape_axis(&table->shape, &axis));
  if (axis == 0) return cli_select_rows(&given, &input);

  slab_job job;
  const wg_component entries = {.limit = table->shape.dims[axis], .axis = axis};
  const cli_id_rules rules = {
      .axis = &entries, .policy = given.bag.policy, .table = &input.table->entry.stored};
  wg_plan whole;
  WG_TRY(cli_ids_load(&job.ids, given.indices, rules));
  WG_TRY(make_plan(&(wg_operands){.params = table, .indices = &job.ids.all}, &whole));
  WG_TRY(cli_result_begin(&job.result, &whole.result, &input.table->entry, &given.output));
  // An element may bring a scale, a zero point and a bias.
  const int64_t row_bytes = wg_shape_stride(&whole.result.shape, 0) * 4 * (int64_t)sizeof(float);
  const wg_scan_request scan = {.visitor_row_bytes = row_bytes, .visit = run_slab, .context = &job};
  if (whole.result_bytes > 0) WG_TRY(cli_scan(&input, scan));
  return cli_result_end(&job.result, table->shape.dims[0]);
}

const cli_verb cli_gather = {
    .name = "gather",
    .usage = "FILE --indices IDS [--axis N] [--batch-dims N] [-o OUT]",
    .purpose = "Take entries along an axis, as they are stored.",
    .examples =
        "  wasm-gather gather table.npy --indices 2,0\n"
        "  wasm-gather gather table.npy --indices -1 --wrap-negative --axis 1 -o last.npy\n",
    .options = OPTIONS,
    .run = run,
};
