// How the slices of a table in a file are asked for and unpacked.
#include "fetch/slices.h"

#include <string.h>

#include "formats/onnx/tensor.h"
#include "kernels/kernels.h"
#include "ops/distinct.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

// ---- Column-major order -------------------------------------------------------------------------

static bool is_column_major(const wg_slices *slices, const wg_sliced_array *array) {
  return array->is_data && slices->table.stored.column_major &&
         slices->table.stored.tensor.shape.rank > 1;
}

// A column-major file is a series of columns, each with one element of every row.
static wg_status want_columns(const wg_slices *slices, wg_job *job, wg_sliced_array *array) {
  const wg_shape *shape = &slices->table.stored.tensor.shape;
  const int64_t width = wg_shape_stride(shape, 0);
  const int64_t element_bytes = wg_dtypes[array->stored.dtype].block_bytes;
  const bool whole = array->count == 1 && array->values == array->stored.count;
  const int64_t length = (whole ? array->values : array->values / width) * element_bytes;
  WG_TAKE(&job->scratch, array->staged, (int64_t)array->count * array->values * element_bytes);
  uintptr_t address = (uintptr_t)array->staged;
  for (int64_t column = 0; column < (whole ? 1 : width); column++) {
    for (size_t i = 0; i < array->count; i++, address += (uintptr_t)length) {
      const int64_t element = column * shape->dims[0] + slices->starts[i] / width;
      const wg_range range = {array->stored.offset + element * element_bytes, length};
      WG_TRY(wg_job_add(job, array->part, range, address));
    }
  }
  return WG_OK;
}

// Where in a row-major row the element of a column belongs.
static size_t place_in_row(const wg_shape *shape, int64_t column) {
  int64_t place = 0;
  for (int axis = 1; axis < shape->rank; axis++) {
    place = place * shape->dims[axis] + column % shape->dims[axis];
    column /= shape->dims[axis];
  }
  return (size_t)place;
}

// `columns` holds `elements` elements: some whole rows of `tensor`, in column-major order.
static void columns_to_rows(uint8_t *rows, const uint8_t *columns, const wg_tensor *tensor,
                            int64_t elements) {
  const size_t bytes = wg_dtypes[tensor->dtype].block_bytes;
  const size_t width = (size_t)wg_shape_stride(&tensor->shape, 0);
  for (size_t column = 0; column < width; column++) {
    for (size_t at = place_in_row(&tensor->shape, (int64_t)column); at < (size_t)elements;
         at += width) {
      memcpy(rows + at * bytes, columns, bytes);
      columns += bytes;
    }
  }
}

// ---- Other forms of value -----------------------------------------------------------------------

static void swap_bytes(uint8_t *data, wg_dtype dtype, int64_t elements) {
  const size_t width = dtype == WG_COMPLEX64 ? sizeof(float) : wg_dtypes[dtype].block_bytes;
  const size_t size = (size_t)wg_bytes_for(dtype, elements);
  for (size_t word = 0; word < size; word += width) {
    for (size_t low = word, high = word + width - 1; low < high; low++, high--) {
      const uint8_t byte = data[low];
      data[low] = data[high];
      data[high] = byte;
    }
  }
}

static wg_status convert_zero_points(int32_t *into, int64_t count, const wg_stored *tensor,
                                     const void *stored) {
  const int64_t min = tensor->zero_point.dtype == WG_UINT64 ? 0 : INT32_MIN;
  for (int64_t i = 0; i < count; i++) {
    const int64_t zero = wg_stored_zero_point(tensor, stored, i);
    WG_REQUIRE(zero >= min && zero <= INT32_MAX, WG_BAD_FILE, "zero point %lld is not an int32",
               (long long)zero);
    into[i] = (int32_t)zero;
  }
  return WG_OK;
}

// ---- The storage --------------------------------------------------------------------------------

static wg_status want(const wg_slices *slices, wg_job *job, wg_sliced_array *array) {
  const wg_stored_array *stored = &array->stored;
  if (!array->is_data && stored->dtype != WG_FLOAT32 &&
      (stored->dtype != WG_INT32 || stored->implied)) {
    const int64_t values = (int64_t)array->count * array->values;
    WG_TAKE(&job->scratch, array->packed, wg_bytes_for(stored->dtype, values));
  }
  if (stored->implied) return WG_OK;
  if (is_column_major(slices, array)) return want_columns(slices, job, array);
  if (!stored->list_bytes) return wg_want_plain(slices, job, array);
  WG_TAKE(&job->scratch, array->staged, stored->list_bytes);
  return wg_job_add(job, array->part, (wg_range){stored->offset, stored->list_bytes},
                    (uintptr_t)array->staged);
}

static wg_status unpack(const wg_slices *slices, wg_job *job, wg_sliced_array *array) {
  const wg_stored *stored = &slices->table.stored;
  const int64_t values = (int64_t)array->count * array->values;
  if (array->stored.list_bytes) {
    uint8_t *whole;
    WG_TAKE(&job->scratch, whole, wg_bytes_for(array->stored.dtype, array->stored.count));
    WG_TRY(wg_unlist(&array->stored, array->staged, whole));
    wg_pack_slices(slices, array, whole);
  } else if (is_column_major(slices, array)) {
    columns_to_rows(array->packed, array->staged, &stored->tensor, values);
  } else if (array->mid_byte) {
    wg_pack_slices(slices, array, NULL);
  }
  if (array->is_data) {
    if (stored->big_endian) swap_bytes(array->into, stored->tensor.dtype, values);
  } else if (array->packed != array->into && wg_is_integer(array->stored.dtype)) {
    return convert_zero_points(array->into, array->into_values, stored, array->packed);
  } else if (array->packed != array->into) {
    wg_decode_values(array->into, array->stored.dtype, array->packed, (size_t)values);
  }
  return WG_OK;
}

static size_t deduplicate(int64_t *starts, size_t count, int64_t *positions) {
  size_t distinct = 0;
  int64_t max = 0;
  for (size_t i = 0; i < count; i++) {
    positions[i] = starts[i];
    max = wg_max(max, starts[i]);
    if (starts[i] >= 0) starts[distinct++] = starts[i];
  }
  distinct = wg_sort_distinct(starts, distinct, max + 1);
  for (size_t i = 0; i < count; i++) {
    if (positions[i] >= 0) positions[i] = (int64_t)wg_count_below(starts, distinct, positions[i]);
  }
  return distinct;
}

static bool needs_whole(const wg_plan *plan, const wg_stored *stored, int64_t runs,
                        bool is_cheaper) {
  if (stored->zero_point.padding) {  // these can be sliced only between lines
    const int64_t line = wg_line_elements(&plan->params);
    if (plan->unit % line || plan->run % line) return true;
  }
  const bool takes_rows = plan->unit % wg_shape_stride(&plan->params.shape, 0) == 0;
  // A column-major table needs a piece for each element, and their list may outgrow the table.
  if (stored->column_major)
    return !takes_rows || runs * plan->run > plan->params_bytes / (int64_t)sizeof(wg_piece);
  // The distinct rows of a file never take more than all of it.
  return is_cheaper && !takes_rows;
}

const wg_storage wg_file_storage = {want, unpack, deduplicate, needs_whole};
