// wasm-gather's C interface.
//
// An operation takes two steps. `wg_plan_*` validates dtypes, shapes and options, reading no data,
// and describes the result. `wg_run` checks the indices and fills the result. Neither allocates:
// the caller asks the plan for sizes and brings the memory. wasm_gather/files.h does the same
// operations on tables in files.
#ifndef WASM_GATHER_H
#define WASM_GATHER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WG_MAX_RANK 8
#define WG_MAX_BYTES INT32_MAX  // of a tensor in memory

// ---- Errors -------------------------------------------------------------------------------------

// The values of every enum in this file are part of the ABI.
typedef enum {
  WG_OK,
  WG_INDEX_OUT_OF_BOUNDS,
  WG_INVALID_ARGUMENT,
  WG_UNSUPPORTED_TYPE,
  WG_OUT_OF_MEMORY,
  WG_BAD_FILE,
  WG_IO_ERROR,
} wg_status;

// The cause of this thread's latest failure, with its values, in UTF-8.
const char *wg_error_message(void);

// ---- Tensors ------------------------------------------------------------------------------------

typedef enum {
  WG_FLOAT32,
  WG_FLOAT64,
  WG_FLOAT16,
  WG_BFLOAT16,
  WG_COMPLEX64,
  WG_BOOL,
  WG_INT64,
  WG_UINT64,
  WG_INT32,
  WG_UINT32,
  WG_INT16,
  WG_UINT16,
  WG_INT8,
  WG_UINT8,
  WG_INT4,  // packed over the whole tensor, lowest bits first, as are the next two
  WG_UINT4,
  WG_INT2,
  WG_Q4_0,  // GGUF blocks along the last axis, as far as WG_MXFP4
  WG_Q4_1,
  WG_Q5_0,
  WG_Q5_1,
  WG_Q8_0,
  WG_Q4_K,
  WG_Q5_K,
  WG_Q6_K,
  WG_Q2_K,
  WG_Q3_K,
  WG_IQ3_S,
  WG_IQ4_NL,
  WG_IQ4_XS,
  WG_MXFP4,
  WG_FLOAT8_E4M3FN,
  WG_FLOAT8_E5M2,
  WG_ROWWISE8,  // each line of the last axis ends with its scale and bias, as float32
  WG_ROWWISE4,  // likewise, as float16
  WG_UINT2,     // packed as WG_INT2 is
  WG_DTYPE_COUNT,
} wg_dtype;

// Such as "q4_0".
const char *wg_dtype_name(wg_dtype dtype);

typedef struct {
  int rank;
  int64_t dims[WG_MAX_RANK];
} wg_shape;

typedef enum {
  WG_QUANT_NONE,
  WG_QUANT_PER_TENSOR,  // one scale
  WG_QUANT_PER_AXIS,    // a scale for each position on `axis`
  WG_QUANT_BLOCKED,     // scales in the tensor's shape, with `axis` divided by `block_size`
} wg_quant_form;

// An element q decodes to (q - zero_point) * scale + bias. It is an integer, or else a float8,
// which has no zero point.
typedef struct {
  wg_quant_form form;
  int axis;
  int64_t block_size;
  float *scale;
  int32_t *zero_point;  // as many as there are scales, or NULL for zeros
  size_t capacity;      // how many values each array can hold
  float *bias;          // as many as there are scales, or NULL for none
} wg_quant;

// Row-major. `data` is aligned to its element type, and need only be set when a plan is run.
typedef struct {
  wg_dtype dtype;
  wg_shape shape;
  wg_quant quant;
  void *data;
  size_t capacity;  // of `data`, in bytes
} wg_tensor;

// Checks that dtype, shape and the form of quantisation agree. The size may be any that a file's
// tensor can have: under 2^53 elements.
wg_status wg_tensor_check(const wg_tensor *tensor);

// The sizes of a checked tensor.
int64_t wg_tensor_elements(const wg_tensor *tensor);
int64_t wg_tensor_bytes(const wg_tensor *tensor);
int64_t wg_tensor_scales(const wg_tensor *tensor);

// ---- Plans --------------------------------------------------------------------------------------

typedef enum { WG_BOUNDS_ERROR, WG_BOUNDS_CLAMP, WG_BOUNDS_ZERO } wg_bounds;

// What becomes of an index outside its axis. All zeros is TFLite's and NNAPI's rule: an error.
typedef struct {
  bool wrap_negative;  // first add the axis length to a negative index, once
  wg_bounds out_of_bounds;
} wg_index_policy;

typedef enum { WG_BAG_MEAN, WG_BAG_SUM, WG_BAG_MAX } wg_bag_mode;

typedef struct {
  wg_bag_mode mode;
  bool include_last_offset;  // the offsets end with the number of ids
  bool normalize;            // to unit L2 length
  bool has_padding;
  int64_t padding_index;  // a row that bags leave out; negative counts from the end
  wg_index_policy policy;
} wg_bag_options;

typedef struct {
  const wg_tensor *params;
  const wg_tensor *indices;  // integers of 8 bits or more
  const wg_tensor *offsets;  // bags only, optional: where each bag starts in 1-D indices
  const wg_tensor *weights;  // bags only, optional: a float32 for each index
} wg_operands;

// Of its fields, callers read `result` and `workspace_bytes`.
#include "wasm_gather/plan_layout.h"

// TFLite's GATHER. A negative `batch_dims` counts from the rank of the indices.
wg_status wg_plan_gather(wg_plan *plan, const wg_operands *in, int axis, int batch_dims,
                         wg_index_policy policy);

// TFLite's GATHER_ND, with the `batch_dims` of ONNX's GatherND.
wg_status wg_plan_gather_nd(wg_plan *plan, const wg_operands *in, int batch_dims,
                            wg_index_policy policy);

// ONNX's GatherElements.
wg_status wg_plan_gather_elements(wg_plan *plan, const wg_operands *in, int axis,
                                  wg_index_policy policy);

typedef struct {
  const int64_t *values;
  size_t count;
} wg_list;

typedef struct {
  wg_list offset_dims;
  wg_list collapsed_slice_dims;
  wg_list operand_batching_dims;
  wg_list start_indices_batching_dims;
  wg_list start_index_map;
  int64_t index_vector_dim;
  wg_list slice_sizes;
} wg_stablehlo_options;

// StableHLO's gather. Starts are always clamped so that the slice fits.
wg_status wg_plan_stablehlo_gather(wg_plan *plan, const wg_operands *in,
                                   const wg_stablehlo_options *options);

// TFLite Micro's EMBEDDING_LOOKUP, with ids of any rank. With `dequantize`, rows that are
// quantised, or of 8- or 16-bit floats, become float32.
wg_status wg_plan_embedding_lookup(wg_plan *plan, const wg_operands *in, bool dequantize,
                                   wg_index_policy policy);

// PyTorch's embedding_bag. Without offsets the indices are [bags, length].
wg_status wg_plan_embedding_bag(wg_plan *plan, const wg_operands *in,
                                const wg_bag_options *options);

// Runs a plan on operands of the planned dtypes and shapes.
//
// `out` has the dtype of `plan->result`, and memory for at least its bytes and, if it is quantised,
// its scales, zero points and biases. On success it takes the result's shape and form of
// quantisation; on failure it is untouched. `workspace` has `plan->workspace_bytes`, aligned for
// floats.
wg_status wg_run(const wg_plan *plan, const wg_operands *in, wg_tensor *out, void *workspace);

// ---- Searching ----------------------------------------------------------------------------------

typedef enum {
  WG_METRIC_UNNAMED = -1,  // cosine, but it refuses a uint8 query without scales, which may be bits
  WG_METRIC_COSINE,        // 0 for a zero vector
  WG_METRIC_DOT,
  WG_METRIC_L2,       // the squared distance, smallest first
  WG_METRIC_HAMMING,  // the bits that differ between rows of uint8 or int8, fewest first
} wg_metric;

typedef struct {
  const wg_tensor *table;  // [rows, width]
  const wg_tensor *query;  // [width] or [queries, width], of any dtype that the table may have
  const wg_tensor *ids;    // optional, 1-D: the only rows to score, each counted once
  wg_metric metric;
  int64_t k;
} wg_nearest_request;

// Checks a request, reading no data.
wg_status wg_nearest_workspace(const wg_nearest_request *request, size_t *bytes);

// Finds the `k` best rows for each query, or all if there are fewer. They come best first; equal
// scores go by the lower id, and NaN comes last. `ids` is int32 and `scores` float32; each has
// memory for that many values, and takes their shape. `workspace` is aligned for doubles.
wg_status wg_nearest(const wg_nearest_request *request, void *workspace, wg_tensor *ids,
                     wg_tensor *scores);

// ---- Quantising ---------------------------------------------------------------------------------

typedef struct {
  // int8 or int4, with symmetric scales; q8_0, q4_0, q4_1, q5_0 or q5_1; rowwise8 or rowwise4;
  // float32, float16 or bfloat16; or bool, which gives uint8 with a bit for each value above 0,
  // highest first.
  wg_dtype dtype;
  int64_t block_size;  // the columns that share a scale of int8 or int4; 0 for a whole row
} wg_quantize_options;

// Checks a tensor, reading no data, and describes what quantising it along its last axis gives.
wg_status wg_quantize_result(const wg_tensor *table, const wg_quantize_options *options,
                             wg_tensor *result, size_t *workspace_bytes);

// `out` is that description, with memory for its data and scales. A value that is not finite, or
// would not be once quantised, is an error, which leaves `out` partly written.
wg_status wg_quantize(const wg_tensor *table, const wg_quantize_options *options,
                      const wg_tensor *out, void *workspace);

// ---- NNAPI's GATHER, in NNAPI's three steps -----------------------------------------------------

// Checks the operand types, and gives the lowest Android API level that takes them.
wg_status wg_nnapi_gather_validate(const wg_operands *in, int *min_api_level);
wg_status wg_nnapi_gather_prepare(wg_plan *plan, const wg_operands *in, int axis);
wg_status wg_nnapi_gather_execute(const wg_plan *plan, const wg_operands *in, wg_tensor *out);

// ---- Files --------------------------------------------------------------------------------------

#include "wasm_gather/files.h"

#ifdef __cplusplus
}
#endif

#endif
