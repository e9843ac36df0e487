// Gathers, through the library's own operations.
#include "graph/fold/evaluate.h"
#include "tensor/error.h"
#include "tensor/shape.h"
#include "tensor/tensor.h"

static const wg_index_policy STRICT = {0};

static wg_status plan_node(wg_plan *plan, const wg_node *node, const wg_operands *in) {
  switch (node->op) {
    case WG_OP_GATHER: return wg_plan_gather(plan, in, node->axis, node->batch_dims, STRICT);
    case WG_OP_GATHER_ND: return wg_plan_gather_nd(plan, in, 0, STRICT);
    case WG_OP_EMBEDDING_LOOKUP: return wg_plan_embedding_lookup(plan, in, false, STRICT);
    default: return wg_plan_stablehlo_gather(plan, in, node->stablehlo);
  }
}

wg_status wg_gather_plan(const wg_graph *graph, wg_gather_call *call, const wg_node *node,
                         const wg_tensor *table) {
  call->table = *table;
  call->indices = &node->inputs[1]->tensor;
  WG_TRY(plan_node(&call->plan, node, &(wg_operands){.params = table, .indices = call->indices}));
  return graph->runtime->check_gather(node, table);
}

wg_status wg_gather_run(wg_arena *arena, const wg_gather_call *call, wg_tensor *result) {
  const wg_operands in = {.params = &call->table, .indices = call->indices};
  return wg_run_in_arena(arena, &call->plan, &in, result);
}

bool wg_quant_fits(const wg_tensor *tensor) {
  return wg_tensor_check(tensor) == WG_OK &&
         wg_tensor_scales(tensor) == (int64_t)tensor->quant.capacity;
}

bool wg_simplify_quant(wg_tensor *tensor) {
  wg_quant *quant = &tensor->quant;
  if (quant->form != WG_QUANT_BLOCKED) return true;
  const int64_t scales = wg_tensor_scales(tensor);
  for (int axis = 0; axis < tensor->shape.rank; axis++) {
    const int64_t length = tensor->shape.dims[axis];
    const int64_t along = axis == quant->axis ? wg_blocks_on_axis(tensor) : length;
    if (along == scales && (along == length || scales == 1)) {
      quant->form = scales == 1 ? WG_QUANT_PER_TENSOR : WG_QUANT_PER_AXIS;
      quant->axis = axis;
      return true;
    }
  }
  return false;
}
