// A tensor as a file stores it: what it is, and where its bytes are.
#pragma once

#include "tensor/memory.h"

typedef struct {
  int64_t offset;  // from the start of the file
  int64_t length;
} wg_range;

// Values in a file, at any alignment.
typedef struct {
  int64_t offset;
  int64_t count;
  wg_dtype dtype;
  int64_t list_bytes;  // if not 0, they take so many bytes as a typed list: see onnx/list.c
  // Only zero points have these two, which `wg_stored_zero_point` takes care of.
  int32_t implied;  // if not 0, this is the only value, and the file has no bytes for it
  uint8_t padding;  // the spare values that end each line of the last axis; `count` includes them
} wg_stored_array;

typedef struct {
  wg_tensor tensor;            // its dtype, shape and form of quantisation, with no memory
  int64_t offset;              // of its data
  int64_t list_bytes;          // of its data, as for an array
  wg_stored_array scale;       // of any float type
  wg_stored_array zero_point;  // of any integer type: one for each scale, one for all, or none
  wg_stored_array bias;        // of any float type: likewise
  float min;                   // with `has_min_max`: the range that the quantisation was made for
  float max;                   // follows `min` directly, as the ABI relies on
  bool has_min_max;
  bool is_array;  // it was saved as the scales, zero points or biases of another
  bool column_major;
  bool big_endian;
  char unsupported[28];     // if not empty, why it cannot be read; only its shape is valid then
  const char *undecodable;  // if set, why the scales that its model gives it cannot be followed
  int64_t field;            // where an .onnx describes it
  const char *label;        // its name, if a message needs that to tell it from the file's others
} wg_stored;

typedef struct {
  char *name;  // terminated, and unique in the file; it may hold any bytes, zeros too
  size_t name_length;
  wg_stored stored;
} wg_entry;

enum { WG_ARRAY_SCALE, WG_ARRAY_ZERO_POINT, WG_ARRAY_BIAS, WG_QUANT_ARRAYS };

// As JavaScript's `quant` has them.
extern const char *const wg_array_names[WG_QUANT_ARRAYS];

static inline wg_stored_array *wg_stored_array_of(wg_stored *stored, int kind) {
  return kind == WG_ARRAY_SCALE  ? &stored->scale
         : kind == WG_ARRAY_BIAS ? &stored->bias
                                 : &stored->zero_point;
}

// The zero points and biases that a stored tensor has, as `wg_tensor_allocate` takes them.
static inline unsigned wg_stored_extras(const wg_stored *stored) {
  return (stored->zero_point.count ? WG_ZERO_POINTS : 0U) | (stored->bias.count ? WG_BIASES : 0U);
}

wg_stored_array wg_stored_data(const wg_stored *stored);

// One zero point for all, which takes no bytes of the file. That of 0 is the same as none.
static inline wg_stored_array wg_implied_zero_point(int32_t value) {
  return (wg_stored_array){.count = value != 0, .dtype = WG_INT32, .implied = value};
}

// Reads the bytes of the zero points as packed like the table, with each line of blocks starting a
// byte. If their number does not fit that, it gives false and changes nothing.
bool wg_stored_pack_zero_points(wg_stored *stored);

// The bytes that the file has for an array.
wg_range wg_stored_range(const wg_stored_array *array);

// Where in one of a tensor's arrays the value for scale number `index` is.
int64_t wg_stored_position(const wg_stored *stored, const wg_stored_array *array, int64_t index);

// The zero point of scale number `index`. `bytes` holds the stored zero points of the same rows.
int64_t wg_stored_zero_point(const wg_stored *stored, const void *bytes, int64_t index);

// Fails if the tensor holds codes whose scales are unknown, until a declaration gives it some. Call
// it before decoding; reading the codes as they are stored needs no check.
wg_status wg_stored_check_decodable(const wg_stored *stored);

// Marks a tensor as one that is listed and cannot be read. The first reason stays.
void wg_stored_set_unsupported(wg_stored *stored, const char *reason);

// Adds an innermost axis. Past the highest rank, the tensor is marked instead.
void wg_stored_add_axis(wg_stored *stored, int64_t length);

// Checks that `length` is the tensor's size in bytes. `or_more` allows a greater one.
wg_status wg_stored_check_length(const wg_stored *stored, int64_t length, bool or_more);

// How much of a name a message quotes.
static inline int wg_quoted(size_t length) {
  return length < 100 ? (int)length : 100;
}

// Returns `status`. If that is a failure, it puts a tensor's name before the latest message.
wg_status wg_blame_tensor(wg_status status, const char *name, size_t length);

// Returns `status`. If an index was out of bounds, it adds the table's label to the message.
wg_status wg_label_bounds(wg_status status, const wg_stored *table);
