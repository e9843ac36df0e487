// The elementwise integer operators that converters put in front of a gather's indices.
#include "graph/fold/evaluate.h"
#include "graph/integers.h"
#include "tensor/error.h"
#include "tensor/shape.h"

// Gives each input's shape the result's rank, and the result the shape that they broadcast to.
static wg_status broadcast(const wg_node *node, wg_shape *aligned, wg_shape *shape) {
  *shape = (wg_shape){0};
  for (int i = 0; i < node->input_count; i++) {
    const int rank = node->inputs[i]->tensor.shape.rank;
    if (rank > shape->rank) shape->rank = rank;
  }
  for (int axis = 0; axis < shape->rank; axis++) {
    shape->dims[axis] = 1;
    for (int i = 0; i < node->input_count; i++) {
      const wg_shape *own = &node->inputs[i]->tensor.shape;
      const bool leads = node->op == WG_OP_SELECT_ROWS && i == 0;
      const int own_axis = leads ? axis : axis - (shape->rank - own->rank);
      const int64_t length = own_axis >= 0 && own_axis < own->rank ? own->dims[own_axis] : 1;
      WG_REQUIRE(length == 1 || shape->dims[axis] == 1 || length == shape->dims[axis],
                 WG_INVALID_ARGUMENT, "shape %s does not broadcast with the other operands",
                 wg_shape_text(own));
      aligned[i].dims[axis] = length;
      if (length != 1) shape->dims[axis] = length;
    }
  }
  return WG_OK;
}

static int64_t source_position(const wg_shape *shape, const wg_shape *aligned, int64_t position) {
  int64_t source = 0;
  int64_t stride = 1;
  for (int axis = shape->rank - 1; axis >= 0; axis--) {
    if (aligned->dims[axis] != 1) source += position % shape->dims[axis] * stride;
    position /= shape->dims[axis];
    stride *= aligned->dims[axis];
  }
  return source;
}

static wg_status check_plain_integers(const wg_tensor *tensor) {
  const bool quantised = tensor->quant.form != WG_QUANT_NONE;
  WG_REQUIRE(wg_holds_integers(tensor->dtype) && tensor->dtype != WG_UINT64 && !quantised,
             WG_UNSUPPORTED_TYPE, "arithmetic on %s%s is not computed ahead of time",
             quantised ? "quantised " : "", wg_dtype_name(tensor->dtype));
  return WG_OK;
}

wg_status wg_evaluate_arithmetic(wg_arena *arena, const wg_node *node, wg_tensor *result) {
  for (int i = 0; i < node->input_count; i++) {
    WG_TRY(check_plain_integers(&node->inputs[i]->tensor));
  }
  WG_TRY(check_plain_integers(result));
  wg_shape aligned[WG_MAX_NODE_INPUTS] = {0};
  WG_TRY(broadcast(node, aligned, &result->shape));
  WG_TRY(wg_take_data(arena, result));

  const int64_t count = wg_tensor_elements(result);
  for (int64_t position = 0; position < count; position++) {
    int64_t operands[WG_MAX_NODE_INPUTS] = {0};
    for (int i = 0; i < node->input_count; i++) {
      const wg_tensor *input = &node->inputs[i]->tensor;
      operands[i] = wg_read_integer(input->dtype, input->data,
                                    source_position(&result->shape, &aligned[i], position));
    }
    int64_t value;
    WG_REQUIRE(wg_apply_to_integers(node->op, operands, &value), WG_INVALID_ARGUMENT,
               "arithmetic on %lld and %lld overflows or divides by zero", (long long)operands[0],
               (long long)operands[1]);
    WG_TRY(wg_store_integer(result, position, value));
  }
  return WG_OK;
}
