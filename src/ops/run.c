// `wg_run`: every check first, so that a failure leaves the result untouched; then the executor.
#include "kernels/kernels.h"
#include "ops/execute/execute.h"
#include "ops/indices.h"
#include "ops/subnormals.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/shape.h"
#include "tensor/tensor.h"

static inline wg_status check_planned(const char *name, const wg_tensor *given,
                                      const wg_tensor *planned) {
  WG_REQUIRE(given->dtype == planned->dtype && wg_shape_equal(&given->shape, &planned->shape),
             WG_INVALID_ARGUMENT, "%s are %s %s, but the plan is for %s %s", name,
             wg_dtype_name(given->dtype), wg_shape_text(&given->shape),
             wg_dtype_name(planned->dtype), wg_shape_text(&planned->shape));
  return WG_OK;
}

static inline wg_status check_capacity(const char *name, size_t capacity, int64_t needed) {
  WG_REQUIRE((int64_t)capacity >= needed, WG_INVALID_ARGUMENT,
             "the capacity is %zu %s, but %lld are needed", capacity, name, (long long)needed);
  return WG_OK;
}

// Checks that an input's data is all there, and clear of the bytes that the result will take.
static inline wg_status check_input(const wg_plan *plan, const wg_tensor *out, const char *name,
                                    const wg_tensor *input, int64_t bytes) {
  WG_TRY(check_capacity("bytes of input", input->capacity, bytes));
  const uintptr_t start = (uintptr_t)input->data;
  const uintptr_t out_start = (uintptr_t)out->data;
  const bool overlaps = start < out_start ? out_start - start < (uint64_t)bytes
                                          : start - out_start < plan->result_bytes;
  WG_REQUIRE(!overlaps || bytes == 0 || plan->result_bytes == 0, WG_INVALID_ARGUMENT,
             "out overlaps the %s", name);
  return WG_OK;
}

static wg_status check_quant_capacity(const wg_plan *plan, const wg_quant *in,
                                      const wg_quant *out) {
  WG_TRY(check_capacity("scales of input", in->capacity, plan->params_scales));
  if (plan->result_scales == 0) return WG_OK;
  WG_REQUIRE((out->zero_point || !in->zero_point) && (out->bias || !in->bias), WG_INVALID_ARGUMENT,
             "out has no array for %s",
             in->zero_point && !out->zero_point ? "zero points" : "biases");
  return check_capacity("scales in out", out->capacity, (int64_t)plan->result_scales);
}

wg_status wg_check_weights(const wg_plan *plan, const wg_tensor *weights) {
  if (!weights) return WG_OK;
  WG_TRY(wg_tensor_check(weights));
  WG_REQUIRE(plan->bag.mode == WG_BAG_SUM, WG_INVALID_ARGUMENT, "weights need mode 'sum'");
  WG_REQUIRE(weights->dtype == WG_FLOAT32, WG_UNSUPPORTED_TYPE, "weights must be float32, not %s",
             wg_dtype_name(weights->dtype));
  WG_REQUIRE(wg_tensor_elements(weights) == (int64_t)plan->index_count, WG_INVALID_ARGUMENT,
             "there are %lld weights for %zu ids", (long long)wg_tensor_elements(weights),
             plan->index_count);
  const wg_shape *ids = &plan->indices.shape;
  WG_REQUIRE(weights->shape.rank == 1 || ids->rank == 1 || wg_shape_equal(&weights->shape, ids),
             WG_INVALID_ARGUMENT, "weights %s do not line up with ids %s",
             wg_shape_text(&weights->shape), wg_shape_text(ids));
  return WG_OK;
}

wg_status wg_check_offsets(const wg_plan *plan, const wg_tensor *offsets) {
  const int64_t planned = plan->result.shape.dims[0] + plan->bag.include_last_offset;
  WG_REQUIRE(plan->bags_have_offsets ? offsets && wg_tensor_elements(offsets) == planned : !offsets,
             WG_INVALID_ARGUMENT, "the offsets are not as many as planned");
  if (!offsets) return WG_OK;

  const int64_t ids = (int64_t)plan->index_count;
  int64_t previous = 0;
  for (size_t i = 0; i < (size_t)planned; i++) {
    const int64_t offset = wg_index_at(offsets->dtype, offsets->data, i);
    const int64_t max = i == 0 ? 0 : ids;
    WG_REQUIRE(offset >= previous && offset <= max, WG_INVALID_ARGUMENT,
               "offset %lld at position %zu is not in [%lld, %lld]: offsets start at 0, never "
               "decrease, and stay within the ids",
               (long long)offset, i, (long long)previous, (long long)max);
    previous = offset;
  }
  const bool last_bag_is_open = planned > 0 && !plan->bag.include_last_offset;
  WG_REQUIRE(last_bag_is_open || previous == ids, WG_INVALID_ARGUMENT,
             "the last offset is %lld, but there are %lld ids", (long long)previous,
             (long long)ids);
  return WG_OK;
}

wg_status wg_check_bags(const wg_plan *plan, const wg_operands *in, const wg_tensor *out) {
  WG_TRY(wg_check_weights(plan, in->weights));
  if (in->weights)
    WG_TRY(check_input(plan, out, "weights", in->weights, wg_tensor_bytes(in->weights)));
  if (in->offsets) {
    WG_TRY(wg_check_index_tensor(in->offsets, "offsets"));
    WG_TRY(check_input(plan, out, "offsets", in->offsets, wg_tensor_bytes(in->offsets)));
  }
  return wg_check_offsets(plan, in->offsets);
}

static wg_status check_operands(const wg_plan *plan, const wg_operands *in, const wg_tensor *out) {
  WG_TRY(check_planned("params", in->params, &plan->params));
  WG_TRY(check_planned("indices", in->indices, &plan->indices));
  WG_REQUIRE(wg_quant_alike(&in->params->quant, &plan->params.quant), WG_INVALID_ARGUMENT,
             "params are not quantised as they were when the plan was made");
  WG_REQUIRE(out->dtype == plan->result.dtype, WG_INVALID_ARGUMENT,
             "out is %s, but the result is %s", wg_dtype_name(out->dtype),
             wg_dtype_name(plan->result.dtype));
  WG_TRY(check_capacity("bytes in out", out->capacity, (int64_t)plan->result_bytes));
  WG_TRY(check_input(plan, out, "params", in->params, plan->params_bytes));
  const int64_t index_bytes =
      (int64_t)plan->index_count * wg_dtypes[plan->indices.dtype].block_bytes;
  WG_TRY(check_input(plan, out, "indices", in->indices, index_bytes));
  if (plan->params.quant.form != WG_QUANT_NONE) {
    WG_TRY(check_quant_capacity(plan, &in->params->quant, &out->quant));
  }
  return plan->executor->check ? plan->executor->check(plan, in, out) : WG_OK;
}

// One vector pass settles the usual case, where every index is below the shortest indexed axis.
static wg_status check_index_values(const wg_plan *plan, const wg_tensor *indices, bool *in_range) {
  int64_t shortest = INT64_MAX;
  for (int i = 0; i < plan->component_count; i++) {
    if (plan->components[i].limit < shortest) shortest = plan->components[i].limit;
  }
  *in_range = wg_indices_below(indices->dtype, indices->data, plan->index_count, shortest);
  const bool always_clamps = plan->policy.out_of_bounds == WG_BOUNDS_CLAMP && shortest > 0;
  if (*in_range || always_clamps) return WG_OK;
  return wg_check_indices(indices, plan->components, plan->component_count, plan->policy);
}

wg_status wg_check_plan_indices(const wg_plan *plan, const wg_tensor *indices) {
  bool in_range;
  WG_TRY(check_planned("indices", indices, &plan->indices));
  return check_index_values(plan, indices, &in_range);
}

// Says whether some element of the result has no source.
static bool leaves_gaps(const wg_plan *plan, const wg_tensor *indices) {
  const wg_index_policy strict = {plan->policy.wrap_negative, WG_BOUNDS_ERROR};
  return plan->policy.out_of_bounds == WG_BOUNDS_ZERO && plan->result_bytes > 0 &&
         wg_check_indices(indices, plan->components, plan->component_count, strict) != WG_OK;
}

// A raw result that keeps the scales of `params` needs a stored value that decodes to 0.
static wg_status check_zero_is_stored(const wg_plan *plan, const wg_tensor *params) {
  const wg_quant *quant = &params->quant;
  for (size_t i = 0; plan->scale_source == WG_SCALES_KEPT && i < plan->result_scales; i++) {
    WG_REQUIRE(!quant->bias || quant->bias[i] == 0, WG_INVALID_ARGUMENT,
               "no %s is sure to decode to 0 with a bias", wg_dtype_name(params->dtype));
    const int32_t zero = quant->zero_point ? quant->zero_point[i] : 0;
    uint64_t stored = 0;
    wg_write_integer(params->dtype, &stored, 0, zero);
    WG_REQUIRE(wg_read_integer(params->dtype, &stored, 0) == zero, WG_INVALID_ARGUMENT,
               "no %s decodes to 0 with zero point %d", wg_dtype_name(params->dtype), (int)zero);
  }
  return WG_OK;
}

wg_status wg_run(const wg_plan *plan, const wg_operands *in, wg_tensor *out, void *workspace) {
  WG_KEEP_SUBNORMALS;
  bool in_range;
  WG_TRY(check_operands(plan, in, out));
  WG_TRY(check_index_values(plan, in->indices, &in_range));
  if (plan->result_scales > 0 && (plan->blank || (!in_range && leaves_gaps(plan, in->indices)))) {
    WG_TRY(check_zero_is_stored(plan, in->params));
  }

  const wg_tensor *result = &plan->result;
  if (!wg_shape_equal(&out->shape, &result->shape)) out->shape = result->shape;
  out->quant.form = result->quant.form;
  out->quant.axis = result->quant.axis;
  out->quant.block_size = result->quant.block_size;
  if (plan->result_scales > 0) wg_gather_scales(plan, in, &out->quant);
  if (plan->result_bytes > 0) plan->executor->execute(plan, in, out, workspace, in_range);
  return WG_OK;
}
