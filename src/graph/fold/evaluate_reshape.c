// Changing a tensor's shape.
#include "graph/fold/evaluate.h"
#include "tensor/error.h"
#include "tensor/shape.h"

// The shape is the second input if that is a list of int32, and otherwise an option.
static wg_status reshaped(const wg_node *node, wg_shape *shape) {
  const wg_tensor *list = node->input_count > 1 ? &node->inputs[1]->tensor : NULL;
  if (list && (list->shape.rank != 1 || list->dtype != WG_INT32)) list = NULL;
  const int64_t rank = list ? list->shape.dims[0] : (int64_t)node->dims.count;
  WG_TRY(wg_rank_check(rank));
  shape->rank = (int)rank;
  int open_axis = -1;
  for (int axis = 0; axis < rank; axis++) {
    int64_t length = list ? wg_read_integer(WG_INT32, list->data, axis) : node->dims.values[axis];
    if (length == -1 && open_axis < 0) {
      open_axis = axis;
      length = 1;
    }
    shape->dims[axis] = length;
  }
  WG_TRY(wg_shape_check(shape));
  const int64_t others = wg_shape_product(shape, 0, shape->rank);
  if (open_axis >= 0 && others > 0) {
    shape->dims[open_axis] = wg_tensor_elements(&node->inputs[0]->tensor) / others;
  }
  return WG_OK;
}

static wg_status squeezed(const wg_node *node, wg_shape *shape) {
  const wg_shape *from = &node->inputs[0]->tensor.shape;
  unsigned named = 0;
  for (size_t i = 0; i < node->dims.count; i++) {
    int axis = (int)node->dims.values[i];
    WG_TRY(wg_shape_axis(from, &axis));
    named |= 1u << axis;
  }
  for (int axis = 0; axis < from->rank; axis++) {
    const bool goes = named ? named >> axis & 1 : from->dims[axis] == 1;
    if (!goes) shape->dims[shape->rank++] = from->dims[axis];
  }
  return WG_OK;
}

static wg_status expanded(const wg_node *node, wg_shape *shape) {
  const wg_shape *from = &node->inputs[0]->tensor.shape;
  const wg_tensor *position = &node->inputs[1]->tensor;
  WG_REQUIRE(wg_is_integer(position->dtype) && wg_tensor_elements(position) == 1,
             WG_INVALID_ARGUMENT, "the axis to add is not one integer");
  WG_TRY(wg_rank_check(from->rank + 1));
  shape->rank = from->rank + 1;
  int added = (int)wg_read_integer(position->dtype, position->data, 0);
  WG_TRY(wg_shape_axis(shape, &added));
  for (int axis = 0, taken = 0; axis < shape->rank; axis++) {
    shape->dims[axis] = axis == added ? 1 : from->dims[taken++];
  }
  return WG_OK;
}

wg_status wg_evaluate_reshape(const wg_node *node, wg_tensor *result) {
  const wg_tensor *from = &node->inputs[0]->tensor;
  wg_shape shape = {0};
  WG_TRY(node->op == WG_OP_RESHAPE   ? reshaped(node, &shape)
         : node->op == WG_OP_SQUEEZE ? squeezed(node, &shape)
                                     : expanded(node, &shape));
  WG_REQUIRE(result->dtype == from->dtype &&
                 wg_shape_product(&shape, 0, shape.rank) == wg_tensor_elements(from),
             WG_INVALID_ARGUMENT, "%s %s cannot be reshaped to %s %s", wg_dtype_name(from->dtype),
             wg_shape_text(&from->shape), wg_dtype_name(result->dtype), wg_shape_text(&shape));
  result->shape = shape;
  result->data = from->data;
  result->capacity = from->capacity;
  return WG_OK;
}
