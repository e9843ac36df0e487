// The fields of a plan. They are visible so that callers can keep plans on the stack; include
// wasm_gather.h, not this file.
//
// Every gather is the same job: a nest of loops visits the result in order, each step reads a
// vector of indices, and loops and indices add up to the offset of one contiguous run of `params`.
#ifndef WASM_GATHER_PLAN_LAYOUT_H
#define WASM_GATHER_PLAN_LAYOUT_H

typedef struct {
  int64_t extent;
  int64_t source_stride;  // in units
  int64_t index_stride;   // in indices
} wg_loop;

// One component of the index vector.
typedef struct {
  int64_t limit;          // valid values are [0, limit)
  int64_t source_stride;  // in units
  int64_t index_offset;   // from the start of the vector
  int axis;               // of `params`, for messages
} wg_component;

// What is done with each run.
typedef enum { WG_ACTION_COPY, WG_ACTION_DECODE, WG_ACTION_POOL } wg_action;

// Where the scales of a raw, quantised result come from.
typedef enum {
  WG_SCALES_KEPT,      // they are those of `params`
  WG_SCALES_BY_INDEX,  // each index brings one
  WG_SCALES_BY_RUN,    // each run brings its own
} wg_scale_source;

// How a row divides for decoding: into spans that take consecutive scales, one for each group.
typedef struct {
  size_t width;            // elements
  size_t bytes;            // as stored; 0 if a row ends inside a byte
  size_t span;             // elements
  size_t group;            // elements; the last group of a span may be short
  size_t scales_per_span;  // from one span's first scale to the next one's
  bool irregular;          // that distance varies, so it is worked out for each span
} wg_row_layout;

typedef struct {
  wg_tensor result;  // its dtype, shape and form of quantisation
  size_t workspace_bytes;

  wg_tensor params, indices;  // as planned; their data is not used
  int64_t params_bytes, params_scales;
  size_t index_count, result_bytes, result_scales;

  wg_action action;
  const struct wg_executor *executor;  // the code for that action
  int loop_count, component_count;
  wg_loop loops[WG_MAX_RANK];  // outermost first
  wg_component components[WG_MAX_RANK];
  int64_t unit;  // the elements that a source offset counts in: a row, for an embedding table
  int64_t run;   // elements
  size_t unit_bytes, run_bytes;  // of the two, as `params` stores them
  wg_index_policy policy;
  bool blank;  // no run has a source, and the result is all zeros

  wg_scale_source scale_source;
  wg_row_layout row;
  wg_bag_options bag;
  bool bags_have_offsets;
} wg_plan;

#endif
