// TFLite's GATHER: result = params[:axis] + indices[batch_dims:] + params[axis + 1:].
#include "ops/lowering.h"

static void set_result_quant(wg_plan *plan, wg_scale_source source, wg_quant_form form, int axis,
                             int64_t block_size) {
  plan->scale_source = source;
  plan->result.quant = (wg_quant){.form = form, .axis = axis, .block_size = block_size};
}

// Chooses the most compact form of quantisation that can describe the result.
static void lower_quant(wg_plan *plan, int axis, int batch_dims) {
  const wg_quant *quant = &plan->params.quant;
  const wg_shape *result = &plan->result.shape;
  const int index_rank = plan->indices.shape.rank;
  const int moved = quant->axis > axis ? quant->axis + index_rank - batch_dims - 1 : quant->axis;
  const bool per_axis = quant->form == WG_QUANT_PER_AXIS;

  if (per_axis && quant->axis != axis) {
    set_result_quant(plan, WG_SCALES_KEPT, WG_QUANT_PER_AXIS, moved, 0);
  } else if (per_axis && batch_dims == 0 && index_rank <= 1) {
    const wg_quant_form form = index_rank == 1 ? WG_QUANT_PER_AXIS : WG_QUANT_PER_TENSOR;
    set_result_quant(plan, WG_SCALES_BY_INDEX, form, axis, 0);
  } else if (per_axis && axis < plan->params.shape.rank - 1) {
    // Within a run there is one scale, so a whole line of the last axis makes a block.
    const int last = result->rank - 1;
    const int64_t line = result->dims[last];
    set_result_quant(plan, WG_SCALES_BY_RUN, WG_QUANT_BLOCKED, last, line > 0 ? line : 1);
  } else if (quant->axis > axis) {
    set_result_quant(plan, WG_SCALES_BY_RUN, WG_QUANT_BLOCKED, moved, quant->block_size);
  } else {
    const wg_quant_form form = result->rank > 0 ? WG_QUANT_BLOCKED : WG_QUANT_PER_TENSOR;
    set_result_quant(plan, WG_SCALES_BY_RUN, form, 0, 1);
  }
}

wg_status wg_lower_gather(wg_plan *plan, int axis, int batch_dims, const wg_executor *executor) {
  const wg_shape *params = &plan->params.shape;
  const wg_shape *indices = &plan->indices.shape;
  WG_TRY(wg_check_result_rank(params->rank - 1 + indices->rank - batch_dims));

  for (int d = 0; d < axis; d++) {
    const int64_t index_stride = d < batch_dims ? wg_shape_stride(indices, d) : 0;
    wg_plan_add_axis(plan, params->dims[d], wg_shape_stride(params, d), index_stride);
  }
  for (int d = batch_dims; d < indices->rank; d++) {
    wg_plan_add_axis(plan, indices->dims[d], 0, wg_shape_stride(indices, d));
  }
  wg_plan_add_run_axes(plan, axis + 1);
  wg_plan_add_component(plan, axis, params->dims[axis], 0);
  if (plan->result.quant.form >= WG_QUANT_PER_AXIS) lower_quant(plan, axis, batch_dims);
  return wg_plan_finish(plan, executor);
}

wg_status wg_plan_gather(wg_plan *plan, const wg_operands *in, int axis, int batch_dims,
                         wg_index_policy policy) {
  WG_TRY(wg_plan_begin(plan, in, policy));
  WG_TRY(wg_shape_axis(&in->params->shape, &axis));
  const wg_shape *indices = &in->indices->shape;
  WG_REQUIRE(batch_dims >= -indices->rank && batch_dims <= indices->rank, WG_INVALID_ARGUMENT,
             "batchDims %d is out of range for indices %s", batch_dims, wg_shape_text(indices));
  if (batch_dims < 0) batch_dims += indices->rank;
  WG_REQUIRE(batch_dims <= axis, WG_INVALID_ARGUMENT, "batchDims %d is greater than axis %d",
             batch_dims, axis);
  WG_TRY(wg_check_batch_dims(plan, batch_dims));
  return wg_lower_gather(plan, axis, batch_dims, &wg_copy_executor);
}
