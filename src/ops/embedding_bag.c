// embedding_bag: one pooled row for each bag of ids.
#include "ops/execute/execute.h"
#include "ops/indices.h"
#include "ops/lowering.h"
#include "ops/row_layout.h"

static wg_status count_bags(const wg_operands *in, bool include_last_offset, int64_t *bags) {
  const wg_shape *ids = &in->indices->shape;
  if (!in->offsets) {
    WG_REQUIRE(ids->rank == 2, WG_INVALID_ARGUMENT,
               "without offsets, ids must be [bags, length], not %s", wg_shape_text(ids));
    *bags = ids->dims[0];
    return WG_OK;
  }
  const wg_shape *offsets = &in->offsets->shape;
  WG_TRY(wg_check_index_tensor(in->offsets, "offsets"));
  WG_REQUIRE(ids->rank == 1 && offsets->rank == 1, WG_INVALID_ARGUMENT,
             "ids and their offsets must both be 1-D, not %s and %s", wg_shape_text(ids),
             wg_shape_text(offsets));
  *bags = offsets->dims[0] - include_last_offset;
  WG_REQUIRE(*bags >= 0, WG_INVALID_ARGUMENT, "includeLastOffset needs at least one offset");
  return WG_OK;
}

// Leaves the padding index as a row number, or as -1, which no id that counts can equal.
static wg_status resolve_padding(wg_bag_options *bag, int64_t rows) {
  const int64_t index = bag->padding_index;
  WG_REQUIRE(!bag->has_padding || (index >= -rows && index < rows), WG_INVALID_ARGUMENT,
             "paddingIndex %lld is outside a table of %lld rows", (long long)index,
             (long long)rows);
  bag->padding_index = !bag->has_padding ? -1 : index < 0 ? index + rows : index;
  return WG_OK;
}

wg_status wg_plan_embedding_bag(wg_plan *plan, const wg_operands *in,
                                const wg_bag_options *options) {
  WG_TRY(wg_plan_begin_table(plan, in, options->policy));
  const wg_tensor *table = in->params;
  WG_TRY(wg_check_decodable(table, "pooled"));
  WG_REQUIRE((unsigned)options->mode <= WG_BAG_MAX, WG_INVALID_ARGUMENT, "%d is not a bag mode",
             (int)options->mode);
  plan->bag = *options;
  plan->bags_have_offsets = in->offsets != NULL;
  WG_TRY(resolve_padding(&plan->bag, table->shape.dims[0]));

  int64_t bags;
  WG_TRY(count_bags(in, options->include_last_offset, &bags));
  // The loop walks the ids as one list, and pooling cuts that into the result's bags.
  wg_plan_add_axis(plan, wg_tensor_elements(in->indices), 0, 1);
  plan->result.shape.dims[0] = bags;
  wg_plan_add_run_axes(plan, 1);
  wg_plan_add_component(plan, 0, table->shape.dims[0], 0);
  wg_plan_decoding(plan);
  WG_TRY(wg_plan_finish(plan, &wg_pool_executor));
  const int64_t workspace = wg_pool_workspace(plan);
  WG_REQUIRE(workspace <= WG_MAX_BYTES, WG_OUT_OF_MEMORY,
             "rows of %lld elements are too long to pool", (long long)plan->run);
  plan->workspace_bytes = (size_t)workspace;
  return wg_check_weights(plan, in->weights);
}
