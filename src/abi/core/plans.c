// Plans on tensors in linear memory.
#include "abi/abi.h"
#include "ops/execute/execute.h"
#include "ops/indices.h"
#include "tensor/error.h"
#include "tensor/shape.h"
#include "tensor/tensor.h"

// Bits 0 and 1 of `flags` are a wg_bounds.
enum {
  BOUNDS_MASK = 3,
  WRAP_NEGATIVE = 1 << 2,
  RAW_ROWS = 1 << 3,
  INCLUDE_LAST_OFFSET = 1 << 4,
  NORMALIZE = 1 << 5,
  HAS_PADDING = 1 << 6,
  ALL_FLAGS = (1 << 7) - 1,
};

static wg_index_policy policy_of(unsigned flags) {
  return (wg_index_policy){flags & WRAP_NEGATIVE, (wg_bounds)(flags & BOUNDS_MASK)};
}

// Checks what every operation takes.
static wg_status read_operands(wg_operands *in, const wg_resident *table, const wg_tensor *indices,
                               unsigned flags) {
  WG_TRY(WG_CHECK(TENSOR, table));
  WG_TRY(WG_CHECK(TENSOR, indices));
  WG_REQUIRE(flags <= ALL_FLAGS, WG_INVALID_ARGUMENT, "%d is not a sum of flags", (int)flags);
  *in = (wg_operands){.params = &table->tensor, .indices = indices};
  return WG_OK;
}

wg_status wg_check_inputs(const wg_tensor *indices, const wg_tensor *offsets,
                          const wg_tensor *weights) {
  WG_TRY(WG_CHECK(TENSOR, indices));
  WG_TRY(WG_CHECK_OPTIONAL(TENSOR, offsets));
  return WG_CHECK_OPTIONAL(TENSOR, weights);
}

static void free_plan(void *handle) {
  wg_held_plan *held = handle;
  wg_release_handle(held->params);
  wg_release_handle(held->output);
}

// Moves a plan to the heap, if `made` says that it was made.
static wg_held_plan *hold(wg_status made, const wg_plan *plan, wg_resident *params) {
  WG_TRY_HANDLE(made);
  wg_held_plan *held =
      wg_new_handle(WG_HANDLE_PLAN, sizeof *held + plan->workspace_bytes, free_plan);
  if (!held) return NULL;
  *held =
      (wg_held_plan){*plan, wg_retain_handle(params),
                     wg_keep_handle(wg_descriptor_new(&plan->result, 0)), .workspace = held + 1};
  if (held->output) return held;
  wg_release_handle(held);
  return NULL;
}

WG_EXPORT(wg_held_plan *, plan_gather)(wg_resident *params, const wg_tensor *indices,
                                       unsigned flags, int axis, int batch_dims) {
  wg_operands in;
  WG_TRY_HANDLE(read_operands(&in, params, indices, flags));
  wg_plan plan;
  return hold(wg_plan_gather(&plan, &in, axis, batch_dims, policy_of(flags)), &plan, params);
}

WG_EXPORT(wg_held_plan *, plan_gather_nd)(wg_resident *params, const wg_tensor *indices,
                                          unsigned flags, int batch_dims) {
  wg_operands in;
  WG_TRY_HANDLE(read_operands(&in, params, indices, flags));
  wg_plan plan;
  return hold(wg_plan_gather_nd(&plan, &in, batch_dims, policy_of(flags)), &plan, params);
}

WG_EXPORT(wg_held_plan *, plan_gather_elements)(wg_resident *params, const wg_tensor *indices,
                                                unsigned flags, int axis) {
  wg_operands in;
  WG_TRY_HANDLE(read_operands(&in, params, indices, flags));
  wg_plan plan;
  return hold(wg_plan_gather_elements(&plan, &in, axis, policy_of(flags)), &plan, params);
}

WG_EXPORT(wg_held_plan *, plan_nnapi_gather)(wg_resident *params, const wg_tensor *indices,
                                             int axis) {
  wg_operands in;
  WG_TRY_HANDLE(read_operands(&in, params, indices, 0));
  wg_plan plan;
  int min_api_level;
  WG_TRY_HANDLE(wg_nnapi_gather_validate(&in, &min_api_level));
  wg_held_plan *held = hold(wg_nnapi_gather_prepare(&plan, &in, axis), &plan, params);
  if (held) held->min_api_level = min_api_level;
  return held;
}

// An int64 tensor as a list; no tensor is an empty list. After a failure, no more are read.
static wg_list list_of(const wg_tensor *list, wg_status *status) {
  if (*status == WG_OK) *status = WG_CHECK_OPTIONAL(TENSOR, list);
  if (*status != WG_OK || !list) return (wg_list){0};
  if (list->dtype != WG_INT64 || !list->data)
    *status = WG_FAIL(WG_UNSUPPORTED_TYPE, "lists of axes must be int64 data");
  return (wg_list){list->data, (size_t)wg_tensor_elements(list)};
}

WG_EXPORT(wg_held_plan *, plan_stablehlo_gather)(wg_resident *params, const wg_tensor *indices,
                                                 int index_vector_dim, const wg_tensor *offset_dims,
                                                 const wg_tensor *collapsed_slice_dims,
                                                 const wg_tensor *start_index_map,
                                                 const wg_tensor *slice_sizes,
                                                 const wg_tensor *operand_batching_dims,
                                                 const wg_tensor *start_indices_batching_dims) {
  wg_operands in;
  wg_status status = read_operands(&in, params, indices, 0);
  const wg_stablehlo_options options = {
      .index_vector_dim = index_vector_dim,
      .offset_dims = list_of(offset_dims, &status),
      .collapsed_slice_dims = list_of(collapsed_slice_dims, &status),
      .start_index_map = list_of(start_index_map, &status),
      .slice_sizes = list_of(slice_sizes, &status),
      .operand_batching_dims = list_of(operand_batching_dims, &status),
      .start_indices_batching_dims = list_of(start_indices_batching_dims, &status),
  };
  WG_TRY_HANDLE(status);
  wg_plan plan;
  return hold(wg_plan_stablehlo_gather(&plan, &in, &options), &plan, params);
}

WG_EXPORT(wg_held_plan *, plan_embedding_lookup)(wg_resident *table, const wg_tensor *ids,
                                                 unsigned flags) {
  wg_operands in;
  WG_TRY_HANDLE(read_operands(&in, table, ids, flags));
  wg_plan plan;
  const bool decodes = !(flags & RAW_ROWS);
  if (decodes) WG_TRY_HANDLE(wg_resident_check_decodable(table));
  wg_held_plan *held =
      hold(wg_plan_embedding_lookup(&plan, &in, decodes, policy_of(flags)), &plan, table);
  if (held) held->is_lookup = true;
  return held;
}

WG_EXPORT(wg_held_plan *, plan_embedding_bag)(wg_resident *table, const wg_tensor *ids,
                                              unsigned flags, wg_bag_mode mode,
                                              int64_t padding_index, const wg_tensor *offsets,
                                              const wg_tensor *weights) {
  wg_operands in;
  WG_TRY_HANDLE(read_operands(&in, table, ids, flags));
  WG_TRY_HANDLE(wg_check_inputs(ids, offsets, weights));
  in.offsets = offsets;
  in.weights = weights;
  const wg_bag_options options = {
      .mode = mode,
      .include_last_offset = flags & INCLUDE_LAST_OFFSET,
      .normalize = flags & NORMALIZE,
      .has_padding = flags & HAS_PADDING,
      .padding_index = padding_index,
      .policy = policy_of(flags),
  };
  wg_plan plan;
  WG_TRY_HANDLE(wg_resident_check_decodable(table));
  return hold(wg_plan_embedding_bag(&plan, &in, &options), &plan, table);
}

WG_HANDLE_GETTER(wg_resident *, plan_output, PLAN, wg_held_plan, plan, plan->output)
WG_HANDLE_GETTER(int, plan_min_api_level, PLAN, wg_held_plan, plan, plan->min_api_level)

WG_EXPORT(wg_resident *, plan_new_result)(const wg_held_plan *plan) {
  WG_TRY_HANDLE(WG_CHECK(PLAN, plan));
  return wg_resident_new(&plan->plan.result, wg_quant_extras(&plan->params->tensor.quant));
}

WG_EXPORT(wg_status, plan_check)(const wg_held_plan *plan, const wg_tensor *indices,
                                 const wg_tensor *offsets) {
  WG_TRY(WG_CHECK(PLAN, plan));
  WG_TRY(wg_check_inputs(indices, offsets, NULL));
  if (offsets) {
    WG_TRY(wg_check_index_tensor(offsets, "offsets"));
    WG_TRY(wg_check_memory(offsets, "the offsets"));
  }
  if (plan->plan.action == WG_ACTION_POOL) WG_TRY(wg_check_offsets(&plan->plan, offsets));
  WG_TRY(wg_check_memory(indices, "the indices"));
  return wg_check_plan_indices(&plan->plan, indices);
}

wg_status wg_run_into(const wg_plan *plan, const wg_operands *in, wg_tensor *out, void *workspace) {
  const unsigned extras = wg_quant_extras(&in->params->quant);
  if (plan->result.quant.form == WG_QUANT_NONE ||
      (out->quant.capacity >= plan->result_scales && extras == wg_quant_extras(&out->quant))) {
    return wg_run(plan, in, out, workspace);
  }
  wg_tensor next = *out;
  WG_TRY(wg_allocate_scales(&next.quant, plan->result_scales, extras));
  const wg_status status = wg_run(plan, in, &next, workspace);
  wg_free(status == WG_OK ? out->quant.scale : next.quant.scale);
  if (status == WG_OK) *out = next;
  return status;
}

// Lookups and bags take ids of any shape: they are planned again, on the stack.
__attribute__((noinline)) static wg_status run_resized(const wg_held_plan *held,
                                                       const wg_operands *in, wg_tensor *out) {
  const wg_plan *first = &held->plan;
  wg_plan plan;
  WG_TRY(held->is_lookup
             ? wg_plan_embedding_lookup(&plan, in, first->action == WG_ACTION_DECODE, first->policy)
             : wg_plan_embedding_bag(&plan, in, &first->bag));
  WG_REQUIRE(plan.workspace_bytes <= first->workspace_bytes, WG_INVALID_ARGUMENT,
             "the table's rows have grown since the plan was made");
  WG_REQUIRE(
      plan.result_scales <= first->result_scales || plan.result_scales <= out->quant.capacity,
      WG_INVALID_ARGUMENT, "raw rows for ids %s take more scales than were planned",
      wg_shape_text(&in->indices->shape));
  return wg_run_into(&plan, in, out, held->workspace);
}

static bool bags_are_as_planned(const wg_plan *plan, const wg_operands *in) {
  const wg_shape *offsets = in->offsets ? &in->offsets->shape : NULL;
  const int64_t planned = plan->result.shape.dims[0] + plan->bag.include_last_offset;
  return wg_tensor_alike(in->params, &plan->params) && in->indices->dtype == plan->indices.dtype &&
         plan->bags_have_offsets == (offsets != NULL) &&
         (!offsets || (offsets->rank == 1 && offsets->dims[0] == planned));
}

WG_EXPORT(wg_status, plan_run)(const wg_held_plan *held, wg_tensor *out, const wg_tensor *indices,
                               const wg_tensor *offsets, const wg_tensor *weights) {
  // Calls to check them would add a twentieth to the time of a one-row lookup.
  const bool are_handles = wg_is_handle(held, WG_HANDLE_PLAN) &&
                           wg_is_handle(out, WG_HANDLE_TENSOR) &&
                           wg_is_handle(indices, WG_HANDLE_TENSOR);
  if (!are_handles || offsets || weights) {
    WG_TRY(wg_check_handle(held, WG_HANDLE_PLAN, "plan"));
    WG_TRY(WG_CHECK(TENSOR, out));
    WG_TRY(wg_check_inputs(indices, offsets, weights));
  }
  const wg_operands in = {&held->params->tensor, indices, offsets, weights};
  const wg_plan *plan = &held->plan;
  const bool pools = plan->action == WG_ACTION_POOL;
  if ((pools || held->is_lookup) && (!wg_shape_equal(&indices->shape, &plan->indices.shape) ||
                                     (pools && !bags_are_as_planned(plan, &in)))) {
    return run_resized(held, &in, out);
  }
  if (plan->result.quant.form == WG_QUANT_NONE) return wg_run(plan, &in, out, held->workspace);
  return wg_run_into(plan, &in, out, held->workspace);
}

WG_EXPORT(void, plan_release)(wg_held_plan *plan) {
  WG_HOST_RELEASE(PLAN, plan);
}
