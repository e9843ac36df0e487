// What an ONNX model says of one value.
#ifndef WG_GRAPH_ONNX_READ_VALUE_H
#define WG_GRAPH_ONNX_READ_VALUE_H

#include "graph/onnx/model.h"

// Makes a value the constant that a tensor describes. Only a few integers are read, if that is all
// that it has.
wg_status wg_onnx_read_constant(const wg_onnx *model, const wg_onnx_tensor *tensor, wg_arena *arena,
                                wg_value *value);

// Takes the type and shape from the fields of a ValueInfoProto.
wg_status wg_onnx_read_info(const wg_onnx *model, wg_pb info, wg_arena *arena, wg_value *value);

#endif
