// What an operation uses to lower itself to a plan: begin, add loops and components with strides
// in elements, set the run, and finish.
#pragma once

#include "ops/execute/execute.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/shape.h"
#include "wasm_gather.h"

// Checks the operands, and starts a plan that takes single elements into a scalar result.
wg_status wg_plan_begin(wg_plan *plan, const wg_operands *in, wg_index_policy policy);

// Gives the result one more axis, and the loop that walks it.
void wg_plan_add_axis(wg_plan *plan, int64_t extent, int64_t source_stride, int64_t index_stride);

// Appends the axes of `params` from `first` on to the result. Together they are the run.
void wg_plan_add_run_axes(wg_plan *plan, int first);

// Adds a component that selects a position in [0, limit) on an axis of `params`.
void wg_plan_add_component(wg_plan *plan, int axis, int64_t limit, int64_t index_offset);

// Makes the innermost loop the run, if it is contiguous.
void wg_plan_absorb_run(wg_plan *plan);

wg_status wg_plan_finish(wg_plan *plan, const wg_executor *executor);

// Call this before adding axes.
wg_status wg_check_result_rank(int64_t rank);

// Checks that the first `batch_dims` axes of `params` and the indices agree.
wg_status wg_check_batch_dims(const wg_plan *plan, int batch_dims);

// Refuses other forms of quantisation, for an operation whose result could not keep their scales.
wg_status wg_require_per_tensor(const wg_plan *plan, const char *operation);

// Lowers a gather whose axis and batch dimensions are valid and not negative.
wg_status wg_lower_gather(wg_plan *plan, int axis, int batch_dims, const wg_executor *executor);

// Begins a plan on the rows of an embedding table.
wg_status wg_plan_begin_table(wg_plan *plan, const wg_operands *in, wg_index_policy policy);

// Makes the result float32, decoded from whole rows.
void wg_plan_decoding(wg_plan *plan);

// Unlike `wg_plan_embedding_lookup`, this also makes float32 of float64 and of plain integers.
wg_status wg_plan_float32_lookup(wg_plan *plan, const wg_operands *in);
