// Taking embedding tables out of an ONNX or .tflite model. docs/splitting.md has the rules.
#pragma once

#include "graph/graph.h"

enum { WG_SPLIT_MIN_BYTES = 1 << 20 };  // the default

typedef struct {
  int64_t min_bytes;
  bool only_named;
  const char *const *names;  // these are taken whatever their size
  size_t name_count;
  // For a host that opens parts: what the new model is to call its one file of external data.
  const char *data_name;
} wg_split_options;

// A new input, and the ids that choose its rows. The names may hold any byte but 0.
typedef struct wg_split_input {
  const char *ids;    // the original's input
  const char *input;  // the new one
  struct wg_split_input *next;
} wg_split_input;

// A table that the model looks up, and that was named or is large enough.
typedef struct wg_split_table {
  const char *name;    // unique among them
  const char *reason;  // why it was skipped, or NULL
  wg_stored table;     // if it is quantised and has no scales, its scale is 1
  wg_split_input *inputs;
  struct wg_split_table *next;

  // Only the pass uses these.
  const wg_value *constant;  // the first value that has the table's bytes and is looked up
  struct wg_lookup *first, *last;
  const char *hidden_lookup;
} wg_split_table;

// The segments refer to the original, which has to outlast them.
typedef struct {
  wg_segments model;
  wg_segments data;        // the external data that is left; often there is none
  wg_split_table *tables;  // in the order of their first gathers
  wg_arena memory;
} wg_split_result;

// Reads little more than the graph of an ONNX model, and the FlatBuffer of a .tflite. The caller
// ends with `wg_arena_free(&result->memory)`, also after a failure.
wg_status wg_split(wg_model_file *file, const wg_split_options *options, wg_split_result *result);

// The part of that which is the same for both formats.
wg_status wg_graph_split(wg_graph *graph, const wg_split_options *options, wg_split_table **tables);

// A table's data, scales and zero points, end to end as a .safetensors has them. `saved` describes
// those, except for their offsets. Bytes that need no converting are not read.
wg_status wg_table_segments(wg_arena *arena, const wg_model_file *file, const wg_stored *table,
                            wg_stored *saved, wg_segments *segments);

// A table of a file that is in memory, as a tensor. Its data may be the file's own, unaligned.
wg_status wg_load_split_table(wg_arena *arena, const wg_model_file *file, const wg_stored *table,
                              wg_tensor *tensor);
