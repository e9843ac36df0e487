#include "fetch/slices.h"

#include <string.h>

#include "kernels/kernels.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/memory.h"
#include "tensor/shape.h"
#include "tensor/tensor.h"

bool wg_scales_follow_axis(const wg_tensor *tensor, int axis) {
  const wg_quant *quant = &tensor->quant;
  return quant->form == WG_QUANT_BLOCKED ||
         (quant->form == WG_QUANT_PER_AXIS && quant->axis == axis);
}

void wg_stack_slices(wg_tensor *tensor, int axis, int64_t count) {
  for (int outer = 0; outer < axis; outer++) tensor->shape.dims[outer] = 1;
  tensor->shape.dims[axis] = count;
  if (tensor->quant.form != WG_QUANT_BLOCKED || tensor->quant.axis > axis) return;
  tensor->quant.axis = axis;
  tensor->quant.block_size = 1;
}

wg_status wg_slices_reserve(const wg_slices *slices, wg_job *job, const wg_tensor *like) {
  wg_tensor *rows = &job->rows;
  const int64_t bytes = wg_stored_bytes(like, (int64_t)slices->count * slices->length);
  const int64_t scales = wg_tensor_scales(like);
  if (!rows->data || bytes > (int64_t)rows->capacity || scales > (int64_t)rows->quant.capacity) {
    wg_tensor_free(rows);
    *rows = wg_descriptor_of(like);
    const int64_t largest = wg_max(bytes, scales * (int64_t)sizeof(float));
    WG_REQUIRE(largest <= WG_MAX_BYTES, WG_OUT_OF_MEMORY,
               "the rows need %lld bytes; a tensor in memory must be under 2 GiB",
               (long long)largest);
    if (like->quant.form != WG_QUANT_NONE)
      WG_TRY(wg_allocate_scales(&rows->quant, (size_t)scales,
                                wg_stored_extras(&slices->table.stored)));
    rows->capacity = (size_t)bytes;
    rows->data = wg_allocate(rows->capacity);
    if (!rows->data) return WG_OUT_OF_MEMORY;
  }
  rows->shape = like->shape;
  return WG_OK;
}

// ---- Where a slice lies in an array -------------------------------------------------------------

static inline int64_t bytes_of(const wg_slices *slices, const wg_sliced_array *array,
                               int64_t values) {
  const wg_dtype dtype = array->stored.dtype;
  return wg_dtypes[dtype].tail_bytes ? wg_stored_bytes(&slices->table.stored.tensor, values)
                                     : wg_bytes_for(dtype, values);
}

// Negative for a slice that is left unset.
static inline int64_t first_value(const wg_slices *slices, const wg_sliced_array *array,
                                  size_t slice) {
  if (!array->sliced) return 0;
  const int64_t start = slices->starts[slice];
  if (array->is_data || start < 0) return start;
  const int64_t scale = wg_scale_index(&slices->table.stored.tensor, start);
  return wg_stored_position(&slices->table.stored, &array->stored, scale);
}

// Of the byte that holds a value, counted from the start of the array.
static inline int64_t offset_of(const wg_slices *slices, const wg_sliced_array *array,
                                int64_t value) {
  return bytes_of(slices, array, value & -wg_block_elements(array->stored.dtype));
}

// A slice that starts inside a byte may reach into one byte more.
static int64_t staged_bytes(const wg_slices *slices, const wg_sliced_array *array) {
  return bytes_of(slices, array, array->values) + array->mid_byte;
}

static bool is_mid_byte(const wg_slices *slices, const wg_sliced_array *array) {
  const wg_dtype dtype = array->stored.dtype;
  if (wg_element_bits(dtype) >= 8 || wg_holds_scales(dtype)) return false;
  bool mid_byte = array->count > 1 && !wg_fills_blocks(dtype, array->values);
  for (size_t i = 0; i < array->count && !mid_byte; i++) {
    mid_byte = !wg_fills_blocks(dtype, wg_max(first_value(slices, array, i), 0));
  }
  return mid_byte;
}

// ---- Listing the pieces -------------------------------------------------------------------------

// The common case, in which each slice of the data is one piece of whole blocks.
static wg_status want_blocks(const wg_slices *slices, wg_job *job, const wg_sliced_array *array,
                             int64_t length) {
  WG_TRY(wg_job_reserve(job, (int64_t)job->count + (int64_t)array->count));
  const wg_traits *traits = &wg_dtypes[array->stored.dtype];
  const int64_t shift = traits->block_shift, block_bytes = traits->block_bytes;
  const int64_t part = array->part, base = array->stored.offset;
  const int64_t *start = slices->starts, *end = start + array->count;
  wg_piece *piece = job->pieces->items + job->count;
  for (int64_t address = (int64_t)(uintptr_t)array->packed; start < end;
       start++, address += length) {
    if (*start >= 0)
      *piece++ = (wg_piece){part, base + (*start >> shift) * block_bytes, length, address};
  }
  job->count = (size_t)(piece - job->pieces->items);
  return WG_OK;
}

wg_status wg_want_plain(const wg_slices *slices, wg_job *job, wg_sliced_array *array) {
  const int64_t stride = staged_bytes(slices, array);
  if (array->is_data && !array->mid_byte && !wg_dtypes[array->stored.dtype].tail_bytes &&
      stride <= WG_MAX_PIECE_BYTES)
    return want_blocks(slices, job, array, stride);
  if (array->mid_byte) WG_TAKE(&job->scratch, array->staged, (int64_t)array->count * stride);
  const wg_sliced_array fixed = *array;  // a copy, which the compiler can keep in registers
  uintptr_t address = (uintptr_t)(fixed.staged ? fixed.staged : fixed.packed);
  for (size_t i = 0; i < fixed.count; i++, address += (uintptr_t)stride) {
    const int64_t first = first_value(slices, &fixed, i);
    if (first < 0) continue;
    const int64_t offset = offset_of(slices, &fixed, first);
    const int64_t length =
        fixed.mid_byte ? bytes_of(slices, &fixed, first + fixed.values) - offset : stride;
    WG_TRY(wg_job_add(job, fixed.part, (wg_range){fixed.stored.offset + offset, length}, address));
  }
  return WG_OK;
}

// Adds an array in its place by offset, so that neighbouring pieces of two arrays can share a read.
static void add_array(wg_slices *slices, wg_sliced_array array) {
  if (array.stored.count == 0 || array.into_values == 0) return;
  array.count = array.sliced ? slices->count : 1;
  if (!array.sliced) array.values = array.stored.count;
  array.mid_byte = is_mid_byte(slices, &array);
  array.packed = array.into;
  wg_sliced_array *place = &slices->arrays[slices->array_count++];
  for (; place > slices->arrays && place[-1].stored.offset > array.stored.offset; place--) {
    *place = place[-1];
  }
  *place = array;
}

static void add_quant_arrays(wg_slices *slices, const wg_tensor *into) {
  wg_stored *stored = &slices->table.stored;
  void *const targets[WG_QUANT_ARRAYS] = {into->quant.scale, into->quant.zero_point,
                                          into->quant.bias};
  const int64_t wanted = wg_tensor_scales(into);
  for (int kind = 0; kind < WG_QUANT_ARRAYS; kind++) {
    const wg_stored_array *array = wg_stored_array_of(stored, kind);
    const bool sliced = slices->scales_each > 0 && array->count > 1;
    const int64_t values = wg_stored_position(stored, array, slices->scales_each);
    add_array(slices, (wg_sliced_array){*array, .sliced = sliced, .values = values,
                                        .into = targets[kind], .into_values = wanted});
  }
}

wg_status wg_slices_want(wg_slices *slices, wg_job *job, const wg_tensor *into) {
  const int64_t count = (int64_t)slices->count;
  slices->array_count = 0;
  add_array(slices, (wg_sliced_array){wg_stored_data(&slices->table.stored), .is_data = true,
                                      .sliced = true, .values = slices->length, .into = into->data,
                                      .into_values = slices->length * count});
  if (into->quant.form != WG_QUANT_NONE) add_quant_arrays(slices, into);
  WG_TRY(wg_job_reserve(job, count * (slices->scales_each ? slices->array_count : 1)));
  for (int i = 0; i < slices->array_count; i++) {
    wg_sliced_array *array = &slices->arrays[i];
    wg_range start = {array->stored.offset, 0};
    array->part = wg_part_of(slices->table.parts, &start);
    array->stored.offset = start.offset;
    WG_TRY(slices->table.storage->want(slices, job, array));
  }
  return WG_OK;
}

// ---- Unpacking ----------------------------------------------------------------------------------

void wg_pack_slices(const wg_slices *slices, const wg_sliced_array *array, const uint8_t *whole) {
  const wg_dtype dtype = array->stored.dtype;
  const size_t stride = (size_t)staged_bytes(slices, array);
  const uint64_t bits = wg_element_bits(dtype), slice_bits = (uint64_t)array->values * bits;
  if (array->mid_byte)
    memset(array->packed, 0,
           (size_t)bytes_of(slices, array, (int64_t)array->count * array->values));
  for (size_t i = 0; i < array->count; i++) {
    const int64_t first = first_value(slices, array, i);
    if (first < 0) continue;
    const uint8_t *from =
        whole ? whole + offset_of(slices, array, first) : array->staged + i * stride;
    if (array->mid_byte) {
      wg_copy_bits(array->packed, i * slice_bits, from, (uint64_t)first * bits % 8, slice_bits);
    } else {
      memcpy(array->packed + i * stride, from, stride);
    }
  }
}

wg_status wg_slices_unpack(wg_slices *slices, wg_job *job) {
  for (int i = 0; i < slices->array_count; i++) {
    wg_sliced_array *array = &slices->arrays[i];
    WG_TRY(slices->table.storage->unpack(slices, job, array));
    if (array->is_data || array->stored.count > 1) continue;
    // One scale, zero point or bias serves for all.
    for (int64_t at = 1; at < array->into_values; at++) {
      memcpy((float *)array->into + at, array->into, sizeof(float));
    }
  }
  return WG_OK;
}

// ---- A host's arrays ----------------------------------------------------------------------------

static wg_status unpack_plain(const wg_slices *slices, wg_job *job, wg_sliced_array *array) {
  (void)job;
  if (array->mid_byte) wg_pack_slices(slices, array, NULL);
  return WG_OK;
}

wg_outside_table wg_host_table(const wg_tensor *descriptor) {
  // The arrays lie end to end as a file's parts do, and none is longer than a tensor may be.
  static const wg_file_part ARRAYS[WG_QUANT_ARRAYS] = {
      {.start = 1LL << 31}, {.start = 2LL << 31}, {.start = 3LL << 31}};
  static const wg_parts PARTS = {.items = (wg_file_part *)ARRAYS, .count = WG_QUANT_ARRAYS};
  static const wg_storage STORAGE = {wg_want_plain, .unpack = unpack_plain};
  // Even a table with no scales keeps its arrays, since a result shows which of them it has.
  const int64_t count = wg_max(wg_tensor_scales(descriptor), 1);
  const wg_quant *quant = &descriptor->quant;
  const wg_stored stored = {
      wg_descriptor_of(descriptor),
      .scale = {ARRAYS[WG_ARRAY_SCALE].start, count, .dtype = WG_FLOAT32},
      .zero_point = {ARRAYS[WG_ARRAY_ZERO_POINT].start, quant->zero_point ? count : 0,
                     .dtype = WG_INT32},
      .bias = {ARRAYS[WG_ARRAY_BIAS].start, quant->bias ? count : 0, .dtype = WG_FLOAT32},
  };
  return (wg_outside_table){stored, &PARTS, &STORAGE};
}
