// Tensors in linear memory.
#include <string.h>

#include "abi/abi.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

static wg_resident *checked(wg_resident *resident, wg_status status) {
  if (status != WG_OK) wg_release_handle(resident);
  return wg_handle_if(status, resident);
}

static void free_resident(void *handle) {
  wg_resident *resident = handle;
  wg_tensor_free(&resident->tensor);
  wg_release_handle(resident->file);
}

wg_resident *wg_descriptor_new(const wg_tensor *like, unsigned extras) {
  wg_resident *made = wg_new_handle(WG_HANDLE_TENSOR, sizeof *made, free_resident);
  if (!made) return NULL;
  wg_add_kind(made, WG_HANDLE_VIEW);
  *made = (wg_resident){.tensor = wg_descriptor_of(like)};
  return extras ? checked(made, wg_allocate_scales(&made->tensor.quant, 0, extras)) : made;
}

wg_resident *wg_resident_new(const wg_tensor *like, unsigned extras) {
  wg_resident *made = wg_descriptor_new(like, 0);
  return made ? checked(made, wg_tensor_allocate(&made->tensor, extras)) : NULL;
}

wg_status wg_read_text(const wg_tensor *tensor, const char *name, wg_text *text) {
  WG_TRY(wg_check_handle(tensor, WG_HANDLE_TENSOR, name));
  WG_REQUIRE(tensor->dtype == WG_UINT8 && tensor->data, WG_INVALID_ARGUMENT,
             "%s must be a uint8 tensor with data, not %s%s", name,
             tensor->data ? "" : "a descriptor of ", wg_dtype_name(tensor->dtype));
  const size_t length = (size_t)wg_tensor_bytes(tensor);
  *text = (wg_text){tensor->data, length, length};
  return WG_OK;
}

wg_status wg_check_extras(unsigned extras) {
  WG_REQUIRE(extras <= (WG_ZERO_POINTS | WG_BIASES), WG_INVALID_ARGUMENT,
             "%d is not a sum of extras", (int)extras);
  return WG_OK;
}

wg_status wg_resident_check_decodable(const wg_resident *table) {
  const wg_entry *entry = table->entry;
  if (!entry) return WG_OK;
  return wg_blame_tensor(wg_stored_check_decodable(&entry->stored), entry->name,
                         entry->name_length);
}

// Where the host writes a shape before a call that takes a rank.
static int64_t shape_buffer[WG_MAX_RANK];

static wg_status describe(wg_tensor *tensor, wg_dtype dtype, int rank) {
  *tensor = (wg_tensor){.dtype = dtype, .shape.rank = rank};
  memcpy(tensor->shape.dims, shape_buffer, sizeof shape_buffer);
  return wg_tensor_check(tensor);
}

WG_GETTER(int64_t *, shape_buffer, (void), shape_buffer)

WG_EXPORT(const char *, dtype_name)(wg_dtype dtype) {
  return (unsigned)dtype < WG_DTYPE_COUNT ? wg_dtype_name(dtype) : NULL;
}

WG_EXPORT(int64_t, bytes_needed)(wg_dtype dtype, int rank) {
  wg_tensor tensor;
  const wg_status status = describe(&tensor, dtype, rank);
  return status == WG_OK ? wg_tensor_bytes(&tensor) : -(int64_t)status;
}

WG_EXPORT(wg_resident *, tensor_new)(wg_dtype dtype, int rank) {
  wg_tensor like;
  WG_TRY_HANDLE(describe(&like, dtype, rank));
  return wg_resident_new(&like, 0);
}

WG_EXPORT(wg_resident *, tensor_outline)(wg_dtype dtype, int rank) {
  wg_tensor like;
  WG_TRY_HANDLE(describe(&like, dtype, rank));
  WG_TRY_HANDLE(wg_tensor_check_fits(&like));
  return wg_descriptor_new(&like, 0);
}

WG_EXPORT(wg_status, tensor_quantize)(wg_tensor *tensor, wg_quant_form form, int axis,
                                      int64_t block_size, unsigned extras) {
  WG_TRY(WG_CHECK(TENSOR, tensor));
  WG_TRY(wg_check_extras(extras));
  if (axis < 0 && axis >= -tensor->shape.rank) axis += tensor->shape.rank;
  wg_tensor next = *tensor;
  next.quant = (wg_quant){.form = form, .axis = axis, .block_size = block_size};
  if (extras & WG_ZERO_POINTS && form != WG_QUANT_NONE)
    WG_TRY(wg_check_quantizable(tensor->dtype, true));
  WG_TRY(wg_tensor_check_fits(&next));
  const size_t count = tensor->data ? (size_t)wg_tensor_scales(&next) : 0;
  if (form != WG_QUANT_NONE) WG_TRY(wg_allocate_scales(&next.quant, count, extras));
  wg_free(tensor->quant.scale);
  *tensor = next;
  return WG_OK;
}

WG_EXPORT(wg_status, tensor_reshape)(wg_tensor *tensor, int rank) {
  WG_TRY(WG_CHECK(TENSOR, tensor));
  wg_tensor next;
  WG_TRY(describe(&next, tensor->dtype, rank));
  WG_REQUIRE(tensor->quant.form <= WG_QUANT_PER_TENSOR, WG_INVALID_ARGUMENT,
             "a tensor quantised along an axis keeps its shape");
  WG_REQUIRE(wg_tensor_bytes(&next) <= (int64_t)tensor->capacity, WG_INVALID_ARGUMENT,
             "shape %s does not fit in %zu bytes", wg_shape_text(&next.shape), tensor->capacity);
  tensor->shape = next.shape;
  return WG_OK;
}

WG_EXPORT(void, tensor_retain)(wg_resident *tensor) {
  wg_host_retain(tensor, WG_HANDLE_TENSOR, "tensor");
}

WG_EXPORT(void, tensor_release)(wg_resident *tensor) {
  WG_HOST_RELEASE(TENSOR, tensor);
}

#define TENSOR_GETTER(type, name, value) \
  WG_HANDLE_GETTER(type, name, VIEW, wg_tensor, tensor, value)

TENSOR_GETTER(wg_dtype, tensor_dtype, tensor->dtype)
TENSOR_GETTER(int, tensor_rank, tensor->shape.rank)
TENSOR_GETTER(const int64_t *, tensor_shape, tensor->shape.dims)
TENSOR_GETTER(void *, tensor_data, tensor->data)
TENSOR_GETTER(size_t, tensor_bytes, (size_t)wg_tensor_bytes(tensor))
TENSOR_GETTER(wg_quant_form, tensor_quant_form, tensor->quant.form)
TENSOR_GETTER(int, tensor_quant_axis, tensor->quant.axis)
TENSOR_GETTER(int64_t, tensor_block_size, tensor->quant.block_size)
TENSOR_GETTER(size_t, tensor_scale_count, (size_t)wg_tensor_scales(tensor))
TENSOR_GETTER(float *, tensor_scales, tensor->quant.scale)
TENSOR_GETTER(int32_t *, tensor_zero_points, tensor->quant.zero_point)
TENSOR_GETTER(float *, tensor_biases, tensor->quant.bias)
