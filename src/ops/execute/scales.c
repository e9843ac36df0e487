// The scales, zero points and biases that go with a raw, quantised result.
#include "ops/execute/execute.h"
#include "ops/execute/walk.h"
#include "ops/indices.h"
#include "tensor/tensor.h"

// Copies `count` entries from `first`, `step` apart. A negative `first` is for elements without a
// source: they are stored as 0, and must decode to 0.
static inline void copy_entries(const wg_quant *to, size_t at, const wg_quant *from, int64_t first,
                                size_t step, size_t count) {
  const bool present = first >= 0;
  for (size_t i = (size_t)first, end = at + count; at < end; at++, i += step) {
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the policy keeps `first` within the axis
    to->scale[at] = present ? from->scale[i] : 1;
    if (to->zero_point) to->zero_point[at] = present && from->zero_point ? from->zero_point[i] : 0;
    if (to->bias) to->bias[at] = present && from->bias ? from->bias[i] : 0;
  }
}

static void gather_by_index(const wg_plan *plan, const wg_operands *in, wg_quant out) {
  const wg_quant quant = in->params->quant;
  for (size_t i = 0; i < plan->result_scales; i++) {
    const int64_t index = wg_index_at(in->indices->dtype, in->indices->data, i);
    const int64_t source = wg_apply_policy(index, plan->components[0].limit, plan->policy);
    copy_entries(&out, i, &quant, source, 0, 1);
  }
}

static void gather_by_run(const wg_plan *plan, const wg_operands *in, wg_quant out) {
  const wg_quant quant = in->params->quant;
  const size_t runs = (size_t)(wg_tensor_elements(&plan->result) / plan->run);
  const size_t per_run = plan->result_scales / runs;
  const bool blocked = quant.form == WG_QUANT_BLOCKED;
  // Where the blocks lie within runs, every run of `params` has equally many.
  const bool regular = blocked && quant.axis > plan->components[0].axis;
  int64_t offsets[WG_BATCH];
  wg_walk walk;
  wg_walk_start(&walk, plan, in->indices->data);
  for (size_t at = 0, count; (count = wg_walk_offsets(&walk, offsets, WG_BATCH)) > 0;) {
    for (size_t i = 0; i < count; i++, at += per_run) {
      int64_t first = offsets[i];
      if (first >= 0)
        first = regular ? first * (int64_t)per_run : wg_scale_index(in->params, first * plan->unit);
      copy_entries(&out, at, &quant, first, blocked, per_run);
    }
  }
}

void wg_gather_scales(const wg_plan *plan, const wg_operands *in, const wg_quant *out) {
  switch (plan->scale_source) {
    case WG_SCALES_KEPT: copy_entries(out, 0, &in->params->quant, 0, 1, plan->result_scales); break;
    case WG_SCALES_BY_INDEX: gather_by_index(plan, in, *out); break;
    case WG_SCALES_BY_RUN: gather_by_run(plan, in, *out); break;
  }
}
