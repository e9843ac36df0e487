// Selecting rows, a batch at a time: take some ids, read the rows that they name, and run the
// operation on those alone.
#include "cli/rows.h"

#include "cli/progress.h"
#include "cli/weights.h"
#include "tensor/dtype.h"
#include "tensor/shape.h"

// Beside its row, an id takes memory in the lists that sort and place it.
enum { BYTES_PER_ID = 128 };

typedef struct {
  const cli_rows_request *request;
  cli_input *input;
  cli_result result;
  int id_rank;
  size_t batch_rows;
  int64_t *starts;      // of the bags of a batch
  float *weights;       // of the ids that are still to be pooled, or NULL
  int64_t done, total;  // count ids, or bags
} selection;

static wg_status make_plan(const cli_rows_request *request, wg_plan *plan, const wg_operands *in,
                           int batch_dims) {
  switch (request->gives) {
    case CLI_POOLED_ROWS: return wg_plan_embedding_bag(plan, in, &request->bag);
    case CLI_DECODED_ROWS: return wg_plan_embedding_lookup(plan, in, true, request->bag.policy);
    default: return wg_plan_gather(plan, in, 0, batch_dims, request->bag.policy);
  }
}

// Plans for no ids at all, which checks the request and describes the result but for its length.
static wg_status plan_request(selection *job, const cli_ids *ids, wg_plan *plan) {
  const cli_rows_request *request = job->request;
  const wg_tensor *table = wg_table_tensor(job->input->table);
  const bool bags = request->gives == CLI_POOLED_ROWS;
  wg_tensor none = cli_id_vector(NULL, 0);
  if (ids->is_array && !bags) none.shape = ids->all.shape;
  none.shape.dims[0] = 0;
  const wg_operands in = {table, &none, bags ? &none : NULL, NULL};
  WG_TRY(make_plan(request, plan, &in, request->batch_dims));
  // No element takes more than 8 bytes, stored or decoded.
  const int64_t element_bytes = wg_dtypes[table->dtype].block_bytes == 8 ? 8 : 4;
  const int64_t row_bytes = wg_shape_stride(&table->shape, 0) * element_bytes + BYTES_PER_ID;
  job->batch_rows = (size_t)(CLI_BATCH_BYTES / row_bytes) + 1;
  WG_TAKE(&cli_arena, job->starts, job->batch_rows);
  return WG_OK;
}

static wg_status run_batch(selection *job, int64_t *ids, size_t count, const wg_tensor *offsets) {
  wg_tensor indices = cli_id_vector(ids, count);
  // The ids' rank decides how a result lays out its scales, and a batch must do as the whole does.
  if (job->id_rank > 1) indices.shape = (wg_shape){2, {(int64_t)count, 1}};
  const wg_tensor weights = {
      WG_FLOAT32, {1, {(int64_t)count}}, {0}, job->weights, count * sizeof(float)};
  const wg_operands in = {wg_table_tensor(job->input->table), &indices, offsets,
                          job->weights ? &weights : NULL};
  wg_plan plan;
  wg_tensor piece;
  cli_progress(job->done, job->total, offsets ? "bags" : "rows");
  WG_TRY(make_plan(job->request, &plan, &in, 0));
  WG_TRY(wg_table_run(job->input->table, &plan, &in, &piece));
  if (job->weights) job->weights += count;
  job->done += offsets ? offsets->shape.dims[0] : (int64_t)count;
  WG_TRY(cli_result_put(&job->result, piece));
  wg_tensor_free(&piece);
  return WG_OK;
}

static wg_status run_ids(selection *job, const cli_id_text *text) {
  const size_t count = cli_ids_before(text, text->ends.count);
  for (size_t first = 0; first < count; first += job->batch_rows) {
    const size_t taken = (size_t)wg_min(count - first, job->batch_rows);
    WG_TRY(run_batch(job, text->ids.values + first, taken, NULL));
  }
  return WG_OK;
}

// A batch is whole bags, so a bag of more ids than a batch has rows makes a larger batch.
static wg_status run_bags(selection *job, const cli_id_text *text) {
  for (size_t line = 0; line < text->ends.count;) {
    const size_t first = cli_ids_before(text, line);
    size_t bags = 0;
    do {
      job->starts[bags++] = (int64_t)(cli_ids_before(text, line++) - first);
    } while (line < text->ends.count && bags < job->batch_rows &&
             cli_ids_before(text, line + 1) - first <= job->batch_rows);
    const wg_tensor offsets = cli_id_vector(job->starts, bags);
    WG_TRY(run_batch(job, text->ids.values + first, cli_ids_before(text, line) - first, &offsets));
  }
  return WG_OK;
}

// A filter answers each line before it waits for the next, and all those before a bad one.
static wg_status stream(selection *job, cli_ids *ids, wg_status read) {
  for (;; read = cli_ids_more(ids)) {
    WG_TRY((ids->text.rules.bags ? run_bags : run_ids)(job, &ids->text));
    if (read != WG_OK || ids->ended) return read;
    cli_id_text_drop(&ids->text);
  }
}

wg_status cli_select_rows(const cli_rows_request *request, cli_input *input) {
  const wg_shape *shape = &wg_table_tensor(input->table)->shape;
  const bool bags = request->gives == CLI_POOLED_ROWS;
  WG_TRY(wg_shape_axis(shape, &(int){0}));
  const wg_component axis = {.limit = shape->dims[0]};
  const cli_id_rules rules = {.bags = bags,
                              .axis = &axis,
                              .policy = request->bag.policy,
                              .table = &input->table->entry.stored};
  selection job = {.request = request, .input = input, .total = CLI_UNKNOWN_LENGTH};
  cli_ids ids;
  const wg_status read =
      (request->weights ? cli_ids_load : cli_ids_open)(&ids, request->indices, rules);
  if (ids.repeatable || ids.is_array || !ids.text.ends.count || request->weights) WG_TRY(read);
  if (request->weights) WG_TRY(cli_load_weights(request->weights, &ids.text, &job.weights));
  wg_plan plan;
  WG_TRY(plan_request(&job, &ids, &plan));

  wg_tensor whole = plan.result;
  // Where a file keeps the scales depends on the result's length, so that must be known first.
  const bool saves_scales = whole.quant.form != WG_QUANT_NONE && !cli_is_plain(&request->output);
  if (ids.repeatable || saves_scales) {
    WG_TRY(read);
    WG_TRY(cli_ids_count(&ids, &job.total));
  }
  job.id_rank = ids.is_array && !bags ? ids.all.shape.rank : 1;
  if (job.id_rank > 0) whole.shape.dims[0] = job.id_rank > 1 ? ids.all.shape.dims[0] : job.total;
  WG_TRY(cli_result_begin(&job.result, &whole, &input->table->entry, &request->output));
  WG_TRY(stream(&job, &ids, read));
  return cli_result_end(&job.result, job.id_rank == 1 ? job.done : job.result.shape.dims[0]);
}
