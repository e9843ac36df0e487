// StableHLO's gather. C1 to C21 are the constraints as its specification numbers them; C22 and C23
// define the result, which is inferred here and so meets them.
#include "ops/lowering.h"

typedef struct {
  const char *name;
  const int64_t *values;
  size_t count;
} named_list;

typedef struct {
  const wg_shape *operand, *indices;
  named_list offset, collapsed, batching, index_batching, index_map, sizes;
  int64_t vector_dim;
} dimension_numbers;

static named_list named(const char *name, wg_list list) {
  return (named_list){name, list.values, list.count};
}

// Gives the first position of a value in a list, or -1.
static int find(const named_list *list, int64_t value) {
  for (size_t i = 0; i < list->count; i++) {
    if (list->values[i] == value) return (int)i;
  }
  return -1;
}

// The message is: constraint, list, problem, and the number that completes it.
static wg_status broken(int constraint, const named_list *list, const char *problem,
                        int64_t number) {
  return WG_FAIL(WG_INVALID_ARGUMENT, "StableHLO gather constraint C%d: %s %s %s %lld", constraint,
                 list->name, wg_list_text(list->values, list->count), problem, (long long)number);
}

static wg_status check_count(int constraint, const named_list *list, int64_t count) {
  return (int64_t)list->count == count ? WG_OK
                                       : broken(constraint, list, "must have length", count);
}

static wg_status check_range(int constraint, const named_list *list, int64_t rank) {
  for (size_t i = 0; i < list->count; i++) {
    if (list->values[i] >= 0 && list->values[i] < rank) continue;
    return broken(constraint, list, "must be axes of a tensor of rank", rank);
  }
  return WG_OK;
}

static wg_status check_sorted(int constraint, const named_list *list) {
  for (size_t i = 1; i < list->count; i++) {
    if (list->values[i] >= list->values[i - 1]) continue;
    return broken(constraint, list, "must be sorted, and is not at position", (int64_t)i);
  }
  return WG_OK;
}

// `batching` is a second list that may not hold the same axes, or NULL.
static wg_status check_unique(int constraint, const named_list *list, const named_list *batching) {
  for (size_t i = 0; i < list->count; i++) {
    const int64_t axis = list->values[i];
    if (find(list, axis) != (int)i) return broken(constraint, list, "repeats axis", axis);
    if (batching && find(batching, axis) >= 0) {
      return broken(constraint, list, "and operandBatchingDims both hold axis", axis);
    }
  }
  return WG_OK;
}

static wg_status check_thin(int constraint, const dimension_numbers *n, const named_list *axes) {
  for (size_t i = 0; i < axes->count; i++) {
    if (n->sizes.values[axes->values[i]] <= 1) continue;
    return broken(constraint, &n->sizes, "must be 0 or 1 on dropped axis", axes->values[i]);
  }
  return WG_OK;
}

static int batch_rank(const dimension_numbers *n) {
  return n->indices->rank - (n->vector_dim < n->indices->rank);
}

static wg_status check_slices(const dimension_numbers *n) {
  const int rank = n->operand->rank;
  const size_t named_axes = n->offset.count + n->collapsed.count + n->batching.count;
  WG_REQUIRE(named_axes == (size_t)rank, WG_INVALID_ARGUMENT,
             "StableHLO gather constraint C1: offsetDims, collapsedSliceDims and "
             "operandBatchingDims hold %zu axes in all, but the operand has rank %d",
             named_axes, rank);
  WG_TRY(check_unique(4, &n->offset, NULL));
  WG_TRY(check_sorted(4, &n->offset));
  WG_TRY(check_range(5, &n->offset, batch_rank(n) + (int64_t)n->offset.count));
  WG_TRY(check_unique(6, &n->collapsed, &n->batching));
  WG_TRY(check_unique(6, &n->batching, NULL));
  WG_TRY(check_sorted(7, &n->collapsed));
  WG_TRY(check_range(8, &n->collapsed, rank));
  WG_TRY(check_sorted(10, &n->batching));
  WG_TRY(check_range(11, &n->batching, rank));
  WG_TRY(check_count(20, &n->sizes, rank));
  WG_TRY(check_thin(9, n, &n->collapsed));
  WG_TRY(check_thin(12, n, &n->batching));
  for (int axis = 0; axis < rank; axis++) {
    if (n->sizes.values[axis] >= 0 && n->sizes.values[axis] <= n->operand->dims[axis]) continue;
    return broken(21, &n->sizes, "must fit the operand, and does not on axis", axis);
  }
  return WG_OK;
}

static wg_status check_batching(const dimension_numbers *n) {
  const named_list *list = &n->index_batching;
  WG_TRY(check_range(14, list, n->indices->rank));
  WG_TRY(check_unique(13, list, NULL));
  if (find(list, n->vector_dim) >= 0)
    return broken(15, list, "holds indexVectorDim", n->vector_dim);
  WG_TRY(check_count(16, list, (int64_t)n->batching.count));
  for (size_t i = 0; i < list->count; i++) {
    const int axis = (int)list->values[i], pair = (int)n->batching.values[i];
    WG_REQUIRE(n->indices->dims[axis] == n->operand->dims[pair], WG_INVALID_ARGUMENT,
               "StableHLO gather constraint C17: %s pairs axis %d of the indices, of length %lld, "
               "with axis %d of the operand, of length %lld",
               list->name, axis, (long long)n->indices->dims[axis], pair,
               (long long)n->operand->dims[pair]);
  }
  return WG_OK;
}

static wg_status check_constraints(const dimension_numbers *n) {
  const wg_shape *indices = n->indices;
  WG_REQUIRE(n->vector_dim >= 0 && n->vector_dim <= indices->rank, WG_INVALID_ARGUMENT,
             "StableHLO gather constraint C2: indexVectorDim %lld must be from 0 to %d",
             (long long)n->vector_dim, indices->rank);
  WG_TRY(check_slices(n));
  const int64_t vector_length = n->vector_dim < indices->rank ? indices->dims[n->vector_dim] : 1;
  WG_TRY(check_count(3, &n->index_map, vector_length));
  WG_TRY(check_batching(n));
  WG_TRY(check_range(19, &n->index_map, n->operand->rank));
  return check_unique(18, &n->index_map, &n->batching);
}

static bool is_dropped(const dimension_numbers *n, int axis) {
  return find(&n->collapsed, axis) >= 0 || find(&n->batching, axis) >= 0;
}

// The result interleaves the slice's axes, where offsetDims puts them, with those of the indices.
static void lower_axes(wg_plan *plan, const dimension_numbers *n, int result_rank) {
  int operand_axis = 0;
  int index_axis = 0;
  for (int axis = 0; axis < result_rank; axis++) {
    if (find(&n->offset, axis) >= 0) {
      while (is_dropped(n, operand_axis)) operand_axis++;
      const int64_t stride = wg_shape_stride(n->operand, operand_axis);
      wg_plan_add_axis(plan, n->sizes.values[operand_axis++], stride, 0);
    } else {
      if (index_axis == n->vector_dim) index_axis++;
      const int pair = find(&n->index_batching, index_axis);
      const int64_t stride =
          pair < 0 ? 0 : wg_shape_stride(n->operand, (int)n->batching.values[pair]);
      wg_plan_add_axis(plan, n->indices->dims[index_axis], stride,
                       wg_shape_stride(n->indices, index_axis));
      index_axis++;
    }
  }
  wg_plan_absorb_run(plan);
}

static void lower_starts(wg_plan *plan, const dimension_numbers *n) {
  const int64_t step = wg_shape_stride(n->indices, (int)n->vector_dim);
  for (size_t i = 0; i < n->index_map.count; i++) {
    const int axis = (int)n->index_map.values[i];
    const int64_t starts = n->operand->dims[axis] - n->sizes.values[axis] + 1;
    // A slice as long as its axis can only start at 0.
    if (starts > 1) wg_plan_add_component(plan, axis, starts, (int64_t)i * step);
  }
}

wg_status wg_plan_stablehlo_gather(wg_plan *plan, const wg_operands *in,
                                   const wg_stablehlo_options *options) {
  WG_TRY(wg_plan_begin(plan, in, (wg_index_policy){.out_of_bounds = WG_BOUNDS_CLAMP}));
  WG_TRY(wg_require_per_tensor(plan, "stablehloGather"));
  const dimension_numbers numbers = {
      .operand = &in->params->shape,
      .indices = &in->indices->shape,
      .offset = named("offsetDims", options->offset_dims),
      .collapsed = named("collapsedSliceDims", options->collapsed_slice_dims),
      .batching = named("operandBatchingDims", options->operand_batching_dims),
      .index_batching = named("startIndicesBatchingDims", options->start_indices_batching_dims),
      .index_map = named("startIndexMap", options->start_index_map),
      .sizes = named("sliceSizes", options->slice_sizes),
      .vector_dim = options->index_vector_dim,
  };
  WG_TRY(check_constraints(&numbers));
  const int result_rank = batch_rank(&numbers) + (int)numbers.offset.count;
  WG_TRY(wg_check_result_rank(result_rank));

  lower_axes(plan, &numbers, result_rank);
  lower_starts(plan, &numbers);
  plan->blank = find(&numbers.sizes, 0) >= 0;
  return wg_plan_finish(plan, &wg_copy_executor);
}
