// How ONNX Runtime decodes a quantised table.
#ifndef WG_GRAPH_ONNX_ONNXRUNTIME_H
#define WG_GRAPH_ONNX_ONNXRUNTIME_H

#include "graph/graph.h"

// It has only what splitting asks for.
extern const wg_runtime wg_onnxruntime;

#endif
