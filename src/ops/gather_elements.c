// GatherElements: each index replaces one coordinate of its own position.
#include "ops/lowering.h"

wg_status wg_plan_gather_elements(wg_plan *plan, const wg_operands *in, int axis,
                                  wg_index_policy policy) {
  WG_TRY(wg_plan_begin(plan, in, policy));
  WG_TRY(wg_require_per_tensor(plan, "gatherElements"));
  const wg_shape *params = &in->params->shape;
  const wg_shape *indices = &in->indices->shape;
  WG_TRY(wg_shape_axis(params, &axis));
  WG_REQUIRE(params->rank == indices->rank, WG_INVALID_ARGUMENT,
             "params %s and indices %s differ in rank", wg_shape_text(params),
             wg_shape_text(indices));

  for (int d = 0; d < indices->rank; d++) {
    WG_REQUIRE(d == axis || indices->dims[d] <= params->dims[d], WG_INVALID_ARGUMENT,
               "indices %s are longer than params %s on axis %d", wg_shape_text(indices),
               wg_shape_text(params), d);
    const int64_t source_stride = d == axis ? 0 : wg_shape_stride(params, d);
    wg_plan_add_axis(plan, indices->dims[d], source_stride, wg_shape_stride(indices, d));
  }
  wg_plan_add_component(plan, axis, params->dims[axis], 0);
  return wg_plan_finish(plan, &wg_copy_executor);
}
