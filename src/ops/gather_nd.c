// GatherND: the last axis of the indices holds coordinates on the axes that follow the batch.
#include "ops/lowering.h"

wg_status wg_plan_gather_nd(wg_plan *plan, const wg_operands *in, int batch_dims,
                            wg_index_policy policy) {
  WG_TRY(wg_plan_begin(plan, in, policy));
  WG_TRY(wg_require_per_tensor(plan, "gatherND"));
  const wg_shape *params = &in->params->shape;
  const wg_shape *indices = &in->indices->shape;
  const int last = indices->rank - 1;
  WG_REQUIRE(params->rank > 0 && last >= 0, WG_INVALID_ARGUMENT,
             "gatherND takes no scalar: params are %s and indices %s", wg_shape_text(params),
             wg_shape_text(indices));
  const int batch = batch_dims < 0 ? batch_dims + indices->rank : batch_dims;
  WG_REQUIRE(batch >= 0 && batch <= last && batch < params->rank, WG_INVALID_ARGUMENT,
             "batchDims %d is out of range for params %s and indices %s", batch_dims,
             wg_shape_text(params), wg_shape_text(indices));
  WG_TRY(wg_check_batch_dims(plan, batch));
  WG_REQUIRE(indices->dims[last] <= params->rank - batch, WG_INVALID_ARGUMENT,
             "indices %s hold more coordinates than params %s have axes after batchDims %d",
             wg_shape_text(indices), wg_shape_text(params), batch);
  const int coordinates = (int)indices->dims[last];
  WG_TRY(wg_check_result_rank(last + params->rank - batch - coordinates));

  for (int d = 0; d < last; d++) {
    const int64_t source_stride = d < batch ? wg_shape_stride(params, d) : 0;
    wg_plan_add_axis(plan, indices->dims[d], source_stride, wg_shape_stride(indices, d));
  }
  wg_plan_add_run_axes(plan, batch + coordinates);
  for (int i = 0; i < coordinates; i++) {
    wg_plan_add_component(plan, batch + i, params->dims[batch + i], i);
  }
  return wg_plan_finish(plan, &wg_copy_executor);
}
