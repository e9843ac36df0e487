// The inner loops. They check nothing, allocate nothing, and touch no byte outside their operands.
#pragma once

#include "kernels/tile.h"
#include "wasm_gather.h"

// ---- Indices ------------------------------------------------------------------------------------

// Returns whether every index is in [0, limit). A 64-bit index past 2^32 may give a false no.
bool wg_indices_below(wg_dtype dtype, const void *indices, size_t count, int64_t limit);

// ---- Copying ------------------------------------------------------------------------------------

// Runs of `width` bytes, of which number i starts at
// `base + i * base_step + ids[i * id_step] * stride`. Steps of 2 read the low halves of 64-bit ids.
typedef struct {
  const uint8_t *base;
  size_t base_step;
  const uint32_t *ids;
  size_t id_step;
  size_t stride;
  size_t width;
} wg_runs;

// Writes the first `count` runs one after another.
void wg_copy_runs(uint8_t *out, const wg_runs *runs, size_t count);

// Reads a byte from each cache line of the first `count` runs. Wasm has no prefetch
// instruction, but these loads miss the cache together, where a copy would miss run after run.
void wg_prefetch_runs(const wg_runs *runs, size_t count);

// How many runs are prefetched together, and then copied.
#define WG_PREFETCH_RUNS 16

typedef enum { WG_PREFETCH_COPIES, WG_PREFETCH_DECODING, WG_PREFETCH_FLOATS } wg_prefetch_use;

// Prefetching pays in a table too large to be cached. The limits are measured. A processor that is
// busy decoding cannot load far ahead, so decoding gains on smaller tables and narrower runs than
// copying does. Loops that read floats in place already overlap their cache misses, so they gain
// only on larger tables.
static inline bool wg_prefetch_pays(wg_prefetch_use use, int64_t table_bytes, size_t run_bytes) {
  enum { KIB = 1 << 10, MIB = 1 << 20, NARROWEST = 128 };
  if (WG_BARE_METAL) return false;
  if (run_bytes < NARROWEST && use != WG_PREFETCH_DECODING) return false;
  if (use == WG_PREFETCH_FLOATS) return run_bytes <= 2 * KIB && table_bytes > 8 * MIB;
  return run_bytes <= 8 * KIB && table_bytes > (use == WG_PREFETCH_COPIES ? 4 * MIB : MIB);
}

// Copies bits, lowest first, into bits of `out` that are 0.
void wg_copy_bits(uint8_t *out, uint64_t to, const uint8_t *source, uint64_t from, uint64_t count);

// ---- Decoding to float32 ------------------------------------------------------------------------

// Consecutive elements of a tensor. Each `group` of them takes the next scale, zero point and bias.
// Of a row-wise type, a group is a line of the last axis.
typedef struct {
  wg_dtype dtype;
  const uint8_t *data;  // the whole tensor's
  uint64_t first;
  size_t count;
  size_t group;
  const float *scale;         // NULL if the tensor has none, and then so are the next two
  const int32_t *zero_point;  // or NULL
  const float *bias;          // or NULL
} wg_span;

// Makes a span start at scale number `first` of a tensor that has scales.
static inline void wg_span_scales(wg_span *span, const wg_quant *quant, size_t first) {
  span->scale = quant->scale + first;
  if (quant->zero_point) span->zero_point = quant->zero_point + first;
  if (quant->bias) span->bias = quant->bias + first;
}

static inline float wg_zero_point_of(const wg_span *span, size_t group) {
  return span->zero_point ? (float)span->zero_point[group] : 0;
}

// Takes any dtype that `wg_check_decodable` accepts.
void wg_decode_span(float *out, const wg_span *span);

// Decodes floats of any width. A file may store scales in any, so WG_DTYPES does not apply.
void wg_decode_values(float *out, wg_dtype dtype, const void *data, size_t count);

// tensor/dtypes.def names these decoders. They take one element or more.
typedef void wg_decoder(float *out, const wg_span *span);
wg_decoder wg_decode_float32, wg_decode_float64, wg_decode_float16, wg_decode_bfloat16,
    wg_decode_float8;
wg_decoder wg_decode_narrow, wg_decode_wide;  // integers of up to 16 bits, and of more
wg_decoder wg_decode_rowwise, wg_decode_blocks;

// Loads an integer of 32 or 64 bits, which is aligned.
static inline double wg_load_wide(wg_dtype dtype, const void *from) {
  if (dtype == WG_INT32) return *(const int32_t *)from;
  if (dtype == WG_UINT32) return *(const uint32_t *)from;
  return dtype == WG_INT64 ? (double)*(const int64_t *)from : (double)*(const uint64_t *)from;
}

// Applies a span's zero points, scales and biases to `out`, for a decoder that has not.
void wg_scale_groups(float *out, const wg_span *span);

// ---- Unpacking to int8 --------------------------------------------------------------------------

// Code c of group g stands for c * scales[g] + biases[g].
typedef struct {
  int8_t *codes;
  float *scales, *biases;
} wg_unpacked;

// Unpacks `count` rows of GGUF blocks, one after another.
typedef void wg_unpacker(const wg_unpacked *out, const uint8_t *const *rows, size_t count,
                         size_t row_bytes);
wg_unpacker wg_unpack_q4_0, wg_unpack_q4_1, wg_unpack_q5_0, wg_unpack_q5_1, wg_unpack_q8_0,
    wg_unpack_iq4_nl, wg_unpack_mxfp4;
wg_unpacker wg_unpack_q2_k, wg_unpack_q3_k, wg_unpack_q4_k, wg_unpack_q5_k, wg_unpack_q6_k,
    wg_unpack_iq3_s, wg_unpack_iq4_xs;

// A table of 4- or 2-bit fields, whose rows may start inside a byte.
typedef struct {
  wg_encoding encoding;
  const uint8_t *data;
  uint64_t stride;  // the fields from one row to the next
} wg_fields;

// Unpacks a tile's rows to `out`, and points the tile at them. Each takes up to six bytes more than
// its width.
void wg_unpack_fields(wg_tile *tile, int8_t *out, const wg_fields *from, const int64_t *rows);

// ---- The kernels of each dtype ------------------------------------------------------------------

typedef struct {
  wg_decoder *decode;
  wg_unpacker *unpack;  // only GGUF types have it, and the fields after `encoding`
  uint8_t encoding;     // the wg_encoding of the stored values
  uint8_t group;        // how many elements share a scale
  bool has_biases;
  bool half_scales;  // a block starts with a float16 scale and any bias, which are not unpacked
} wg_dtype_kernels;

extern const wg_dtype_kernels wg_kernels[WG_DTYPE_COUNT];

// ---- Pooling ------------------------------------------------------------------------------------

// Adds one row or more to `out` in order, with the same bits as if they were decoded first.
// `weights` may be NULL. It takes no GGUF blocks in place, and for maxima or on bare metal only
// float32.
void wg_pool(float *out, const wg_tile *tile, bool maxima, const float *weights);

void wg_add_row(float *sum, const float *row, size_t width);
void wg_divide(float *row, size_t width, float divisor);

// Scales a row to an L2 length of 1, unless it is all zeros.
void wg_normalize(float *row, size_t width);

// ---- Scoring ------------------------------------------------------------------------------------

// Rows are scored four at a time, so a tile must have addresses up to a multiple of four.
enum { WG_SCORED_ROWS = 4, WG_BATCHED_QUERIES = 4 };

// What an estimate computes besides the dot products.
typedef enum {
  WG_ESTIMATE_LENGTHS,  // `squares` and `sizes`
  WG_ESTIMATE_SIZES,    // `sizes`, which may be loose, and no `squares`
  WG_ESTIMATE_DOTS,     // nothing; it takes float32 and 8-bit codes
} wg_estimate_mode;

// Sums in float32, for each row of a tile.
typedef struct {
  float dots[WG_BATCHED_QUERIES][WG_TILE_ROWS];
  float squares[WG_TILE_ROWS];  // the squared length
  // The squared length if no terms cancelled, or more. Rounding errors are relative to this. It is
  // NaN or infinite for a row that has such a value.
  float sizes[WG_TILE_ROWS];
} wg_estimates;

// An estimate takes every float16 as normal, so a zero or a subnormal may be wrong by this much.
#define WG_FLOAT16_ESTIMATE_ERROR 0x1p-15

void wg_estimate_floats(wg_estimates *out, const wg_tile *tile, const float *query,
                        wg_estimate_mode mode);

// A query as multiples of `step`, in the order in which a tile's codes are read. The queries of a
// batch take turns in one array, with a vector of codes each.
typedef struct {
  int16_t *codes;  // up to WG_CODE_PADDING more than the width
  size_t stride;   // from one vector of codes to the next; 4-bit tiles take only WG_CODE_LANES
  float *sums;     // of each group's codes
  double step;
} wg_coded_query;

enum { WG_CODE_LANES = 8, WG_CODE_PADDING = 32 };

// Takes a finite query that is not all zeros.
void wg_code_query(wg_coded_query *out, const wg_tile *tile, const float *query);

// Takes 8- or 4-bit codes and one query, or 8-bit codes and a batch. The dot products are in steps.
void wg_estimate_codes(wg_estimates *out, const wg_tile *tile, const wg_coded_query *const *queries,
                       size_t query_count, wg_estimate_mode mode);

// A row or a query. It is read from `doubles` unless that is NULL.
typedef struct {
  const float *floats;
  const double *doubles;
} wg_vector;

typedef struct {
  double dot, squares, distance;  // a . b, a . a and (a - b) . (a - b)
} wg_exact_sums;

// Sums in float64, where no product of two floats overflows or underflows.
wg_exact_sums wg_sum_exactly(wg_vector a, wg_vector b, size_t width);

// Counts the bits in which each of some rows differs from the query, and returns the minimum. It
// takes four rows at a time, so `out` and `rows` must extend to a multiple of four.
uint32_t wg_count_differing_bits(uint32_t *out, const uint8_t *table, const int64_t *rows,
                                 size_t count, const uint8_t *query, size_t row_bytes);

// ---- Encoding float32 ---------------------------------------------------------------------------

typedef struct {
  float min, max;
} wg_extremes;

// Takes one value or more. Both results are NaN if any value is not finite.
wg_extremes wg_find_extremes(const float *values, size_t count);

// Writes float16 or bfloat16. This and the next function round to nearest, and ties to even.
void wg_encode_halves(uint16_t *out, wg_dtype dtype, const float *values, size_t count);

// Writes integers from -limit to limit, a byte each, and returns their scale.
float wg_encode_symmetric(int8_t *out, const float *values, size_t count, float limit);

// Stores the low halves of bytes from nibble `first` on. The last byte's unused half becomes 0.
void wg_pack_nibbles(uint8_t *out, uint64_t first, const int8_t *codes, size_t count);

// Encodes a block of 32 values as q4_0, q4_1, q5_0, q5_1 or q8_0, exactly as ggml makes it.
void wg_encode_gguf(uint8_t *block, wg_dtype dtype, const float *values);

// Encodes a row as rowwise8 or rowwise4, exactly as PyTorch packs it. `spare` holds `count` codes.
void wg_encode_rowwise(uint8_t *row, wg_dtype dtype, const float *values, size_t count,
                       int8_t *spare);

// Sets a bit for each value that is above 0, starting with a byte's highest bit.
void wg_encode_signs(uint8_t *out, const float *values, size_t count);
