#include "fetch/lookup.h"

#include "ops/execute/walk.h"
#include "ops/indices.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/memory.h"
#include "tensor/tensor.h"

// ---- Planning -----------------------------------------------------------------------------------

static int64_t count_runs(const wg_plan *plan) {
  int64_t runs = plan->result_bytes > 0 && !plan->blank;
  for (int i = 0; i < plan->loop_count; i++) runs *= plan->loops[i].extent;
  return runs;
}

// What a host spends on a piece, in the bytes that one large copy moves in that time. It loops over
// a narrow piece, and makes a call for a wide one.
static int64_t cost_of_piece(int64_t bytes) {
  return bytes + (bytes < 64 ? 48 + 8 * bytes : 560);
}

static bool only_copies(const wg_plan *plan) {
  return plan->action == WG_ACTION_COPY && !plan->blank &&
         plan->params.quant.form == WG_QUANT_NONE &&
         wg_fills_blocks(plan->params.dtype, plan->unit);
}

// A smaller result is still in the processor's cache when the host copies it out.
bool wg_prefers_bypass(const wg_plan *plan) {
  enum { MIN_RUN_BYTES = 1 << 10, CACHED_RESULT_BYTES = 1 << 20 };
  return only_copies(plan) && plan->run_bytes >= MIN_RUN_BYTES &&
         plan->result_bytes > CACHED_RESULT_BYTES;
}

static bool needs_whole_table(const wg_plan *plan, const wg_outside_table *table) {
  if (plan->unit == 0 || plan->params_bytes == 0) return true;
  const int64_t cost = cost_of_piece(wg_stored_bytes(&plan->params, plan->run));
  const int64_t runs = count_runs(plan);
  const bool is_cheaper = runs >= (plan->params_bytes + cost - 1) / cost;
  const wg_storage *storage = table->storage;
  return storage->needs_whole ? storage->needs_whole(plan, &table->stored, runs, is_cheaper)
                              : is_cheaper && !wg_prefers_bypass(plan);
}

// Makes a plan take its runs from a list of positions.
static void take_by_position(wg_plan *plan, int64_t runs) {
  plan->indices = (wg_tensor){WG_INT64, .shape = plan->indices.shape};
  if (plan->action != WG_ACTION_POOL) plan->indices.shape = (wg_shape){1, {runs}};
  plan->index_count = (size_t)wg_tensor_elements(&plan->indices);
  plan->loop_count = plan->component_count = 1;
  plan->loops[0] = (wg_loop){.extent = runs, .index_stride = 1};
  plan->components[0] = (wg_component){.source_stride = 1, .axis = plan->components[0].axis};
  plan->policy = (wg_index_policy){.out_of_bounds = WG_BOUNDS_ZERO};
  plan->bag.padding_index = -1;
}

// Makes the plan one for a table of `count` runs, and gives that table its memory.
static wg_status resize(wg_lookup *lookup, size_t count) {
  wg_plan *plan = &lookup->plan;
  wg_slices *slices = &lookup->slices;
  if (slices->count == count && lookup->job.rows.data) return WG_OK;
  slices->count = count;
  if (lookup->mode != WG_FETCH_WHOLE) {
    plan->components[0].limit = (int64_t)count * (plan->run / plan->unit);
    plan->params_bytes = wg_stored_bytes(&plan->params, (int64_t)count * plan->run);
  }
  if (slices->scales_each > 0) {
    wg_stack_slices(&plan->params, plan->components[0].axis, (int64_t)count);
    plan->params_scales = wg_tensor_scales(&plan->params);
  }
  return wg_slices_reserve(slices, &lookup->job, &plan->params);
}

// ---- Running ------------------------------------------------------------------------------------

// Finds the slices that the indices call for, and each run's position in them. Gives their count.
static size_t find_slices(wg_lookup *lookup) {
  const wg_plan *asked = &lookup->asked;
  const size_t runs = (size_t)lookup->plan.loops[0].extent;
  int64_t *offsets = lookup->positions.data;
  int64_t *starts = offsets + lookup->plan.index_count;
  if (runs == 0) return 0;
  wg_walk walk;
  wg_walk_start(&walk, asked, lookup->indices->data);
  wg_walk_offsets(&walk, offsets, runs);
  const int64_t padding = asked->action == WG_ACTION_POOL ? asked->bag.padding_index : -1;
  const int64_t unit = asked->unit;
  for (size_t i = 0; i < runs; i++) {
    const bool has_source = offsets[i] >= 0 && offsets[i] != padding;
    starts[i] = has_source ? offsets[i] * unit : -1;
    offsets[i] = has_source ? (int64_t)i : -1;
  }
  const wg_storage *storage = lookup->slices.table.storage;
  const size_t count = storage->deduplicate ? storage->deduplicate(starts, runs, offsets) : runs;
  // The plan counts in its unit, of which a slice may have many.
  for (size_t i = 0; i < runs && asked->run > asked->unit; i++)
    offsets[i] *= asked->run / asked->unit;
  lookup->slices.starts = starts;
  return count;
}

static wg_status step(wg_job *job) {
  wg_lookup *lookup = (wg_lookup *)job;
  if (job->started) {
    job->done = true;
    return wg_slices_unpack(&lookup->slices, job);
  }
  const wg_status status = wg_check_plan_indices(&lookup->asked, lookup->indices);
  if (status != WG_OK) return wg_label_bounds(status, &lookup->slices.table.stored);
  const size_t count = lookup->mode == WG_FETCH_WHOLE ? 1 : find_slices(lookup);
  if (lookup->mode == WG_FETCH_RESULT) {
    lookup->slices.count = count;
    return wg_slices_want(&lookup->slices, job, &lookup->asked.result);
  }
  WG_TRY(resize(lookup, count));
  return wg_slices_want(&lookup->slices, job, &job->rows);
}

wg_status wg_lookup_begin(wg_lookup *lookup, const wg_outside_table *table, const wg_plan *asked,
                          const wg_operands *given) {
  static const int64_t START = 0;
  *lookup = (wg_lookup){
      .job = wg_job_of(step),
      .slices = {*table, &START, .length = wg_tensor_elements(&asked->params)},
      .mode = needs_whole_table(asked, table) ? WG_FETCH_WHOLE : WG_FETCH_RUNS,
      .asked = *asked,
      .indices = given->indices,
      .plan = *asked,
      .operands = {&lookup->job.rows, given->indices, given->offsets, given->weights},
  };
  WG_TRY(wg_check_memory(given->indices, "the indices"));
  if (lookup->mode == WG_FETCH_WHOLE) return WG_OK;

  wg_plan *plan = &lookup->plan;
  take_by_position(plan, count_runs(asked));
  lookup->slices.length = plan->run;
  if (wg_scales_follow_axis(&plan->params, plan->components[0].axis)) {
    wg_stack_slices(&plan->params, plan->components[0].axis, 1);
    lookup->slices.scales_each = wg_tensor_scales(&plan->params);
  }

  // After the positions come the slices' starts, with as much again for sorting them.
  const int64_t lists = table->storage->deduplicate ? 3 : 2;
  lookup->positions = (wg_tensor){WG_INT64, .shape = {2, {lists, (int64_t)plan->index_count}}};
  WG_TRY(wg_tensor_allocate(&lookup->positions, 0));
  lookup->job.workspace = lookup->positions.data;
  lookup->positions.shape = plan->indices.shape;
  lookup->operands.indices = &lookup->positions;
  return WG_OK;
}

bool wg_lookup_bypass(wg_lookup *lookup) {
  if (only_copies(&lookup->asked) && lookup->mode == WG_FETCH_RUNS &&
      !lookup->slices.table.storage->deduplicate && !lookup->job.started)
    lookup->mode = WG_FETCH_RESULT;
  return lookup->mode == WG_FETCH_RESULT;
}
