#include "ops/lowering.h"

#include "ops/indices.h"
#include "tensor/tensor.h"

wg_status wg_plan_begin(wg_plan *plan, const wg_operands *in, wg_index_policy policy) {
  WG_TRY(wg_tensor_check(in->params));
  WG_TRY(wg_check_index_tensor(in->indices, "indices"));
  WG_REQUIRE((unsigned)policy.out_of_bounds <= WG_BOUNDS_ZERO, WG_INVALID_ARGUMENT,
             "%d is not an index policy", (int)policy.out_of_bounds);
  const wg_quant *quant = &in->params->quant;
  *plan = (wg_plan){
      .result.dtype = in->params->dtype,
      .result.quant = {.form = quant->form, .axis = quant->axis, .block_size = quant->block_size},
      .params = *in->params,
      .indices = *in->indices,
      .run = 1,
      .policy = policy,
  };
  return WG_OK;
}

void wg_plan_add_axis(wg_plan *plan, int64_t extent, int64_t source_stride, int64_t index_stride) {
  plan->result.shape.dims[plan->result.shape.rank++] = extent;
  if (extent == 1) return;
  wg_loop *loop = &plan->loops[plan->loop_count];
  // Unsigned, because a result that is too large is refused only when the plan is finished.
  const uint64_t steps = (uint64_t)extent;
  if (plan->loop_count > 0 && (uint64_t)loop[-1].source_stride == steps * (uint64_t)source_stride &&
      (uint64_t)loop[-1].index_stride == steps * (uint64_t)index_stride) {
    loop[-1] = (wg_loop){(int64_t)(steps * (uint64_t)loop[-1].extent), source_stride, index_stride};
    return;
  }
  *loop = (wg_loop){extent, source_stride, index_stride};
  plan->loop_count++;
}

void wg_plan_add_run_axes(wg_plan *plan, int first) {
  const wg_shape *params = &plan->params.shape;
  wg_shape *result = &plan->result.shape;
  for (int axis = first; axis < params->rank; axis++)
    result->dims[result->rank++] = params->dims[axis];
  plan->run = wg_shape_product(params, first, params->rank);
}

void wg_plan_add_component(wg_plan *plan, int axis, int64_t limit, int64_t index_offset) {
  plan->components[plan->component_count++] =
      (wg_component){limit, wg_shape_stride(&plan->params.shape, axis), index_offset, axis};
}

void wg_plan_absorb_run(wg_plan *plan) {
  if (plan->loop_count == 0) return;
  const wg_loop *inner = &plan->loops[plan->loop_count - 1];
  if (inner->source_stride != 1 || inner->index_stride != 0) return;
  plan->run = inner->extent;
  plan->loop_count--;
}

static int64_t gcd(int64_t a, int64_t b) {
  while (b != 0) {
    const int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

// Restates the strides in the largest unit that divides them and the run.
static void choose_unit(wg_plan *plan) {
  int64_t *strides[2 * WG_MAX_RANK];
  int count = 0;
  for (int i = 0; i < plan->loop_count; i++) strides[count++] = &plan->loops[i].source_stride;
  for (int i = 0; i < plan->component_count; i++)
    strides[count++] = &plan->components[i].source_stride;
  plan->unit = plan->run;
  for (int i = 0; i < count; i++) plan->unit = gcd(*strides[i], plan->unit);
  for (int i = 0; i < count && plan->unit > 0; i++) *strides[i] /= plan->unit;
}

static wg_status check_whole_blocks(const wg_plan *plan) {
  const wg_dtype dtype = plan->result.dtype;
  const wg_shape *shape = &plan->result.shape;
  if (!wg_holds_scales(dtype)) return WG_OK;
  // A row-wise type's block is a whole line.
  const int64_t line = wg_line_elements(&plan->params);
  const int64_t block = wg_is_gguf(dtype) ? wg_block_elements(dtype) : line;
  const int64_t kept = shape->rank > 0 ? wg_line_elements(&plan->result) : -1;
  WG_REQUIRE(plan->unit % block == 0 && (wg_is_gguf(dtype) ? kept % block == 0 : kept == line),
             WG_UNSUPPORTED_TYPE, "this gather would split the %s blocks along the last axis",
             wg_dtype_name(dtype));
  return WG_OK;
}

wg_status wg_plan_finish(wg_plan *plan, const wg_executor *executor) {
  plan->action = executor->action;
  plan->executor = executor;
  if (plan->loop_count == 0) plan->loops[plan->loop_count++] = (wg_loop){.extent = 1};
  choose_unit(plan);
  WG_TRY(check_whole_blocks(plan));
  const wg_status fits = wg_tensor_check_fits(&plan->result);
  WG_REQUIRE(fits == WG_OK, fits, "result: %s", wg_error_message());
  plan->unit_bytes = (size_t)wg_stored_bytes(&plan->params, plan->unit);
  plan->run_bytes = (size_t)wg_stored_bytes(&plan->params, plan->run);
  plan->params_bytes = wg_tensor_bytes(&plan->params);
  plan->params_scales = wg_tensor_scales(&plan->params);
  plan->index_count = (size_t)wg_tensor_elements(&plan->indices);
  plan->result_bytes = (size_t)wg_tensor_bytes(&plan->result);
  plan->result_scales = (size_t)wg_tensor_scales(&plan->result);
  return WG_OK;
}

wg_status wg_check_result_rank(int64_t rank) {
  WG_REQUIRE(wg_rank_check(rank) == WG_OK, WG_INVALID_ARGUMENT, "result: %s", wg_error_message());
  return WG_OK;
}

wg_status wg_check_batch_dims(const wg_plan *plan, int batch_dims) {
  const wg_shape *params = &plan->params.shape;
  const wg_shape *indices = &plan->indices.shape;
  for (int axis = 0; axis < batch_dims; axis++) {
    WG_REQUIRE(params->dims[axis] == indices->dims[axis], WG_INVALID_ARGUMENT,
               "params %s and indices %s differ on batch axis %d", wg_shape_text(params),
               wg_shape_text(indices), axis);
  }
  return WG_OK;
}

wg_status wg_require_per_tensor(const wg_plan *plan, const char *operation) {
  WG_REQUIRE(plan->params.quant.form <= WG_QUANT_PER_TENSOR, WG_UNSUPPORTED_TYPE,
             "%s takes per-tensor quantisation only, and this runs along axis %d", operation,
             plan->params.quant.axis);
  return WG_OK;
}
