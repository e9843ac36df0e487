// The numbers and tensors that the ABI's fuzzer passes, as its input chooses them.
#ifndef WG_TESTS_FUZZ_ABI_CHOICES_H
#define WG_TESTS_FUZZ_ABI_CHOICES_H

#include "abi_host.h"

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): a host may pass any number

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ONE_OF(array) ((array)[take(COUNT(array))])

// ---- The input ----------------------------------------------------------------------------------

static const uint8_t *input, *input_end;

// Gives 0 once the input has ended, so 0 is always the plainest choice.
static int take(size_t choices) {
  return input < input_end ? (int)(*input++ % choices) : 0;
}

static bool rarely(void) {
  return take(16) == 15;
}

static int64_t any_length(void) {
  static const int64_t USUAL[] = {3, 1, 2, 4, 5, 7, 32, 2, 3, 200, 0};
  static const int64_t RARE[] = {256, 33, 1000, 9000, -1, 1LL << 32, INT64_MAX, INT64_MIN};
  return rarely() ? ONE_OF(RARE) : ONE_OF(USUAL);
}

// An axis, a mode or the like, which is usually below `limit`.
static int any_below(size_t limit) {
  return rarely() ? take(256) - 128 : take(limit);
}

static int any_shape(int rank) {
  if (rarely()) rank = take(WG_MAX_RANK + 3) - 1;
  for (int i = 0; i < rank && i < WG_MAX_RANK; i++) wg_abi_shape_buffer()[i] = any_length();
  return rank;
}

// ---- Tensors ------------------------------------------------------------------------------------

static wg_resident *pool[64];
static size_t pool_count;
static int changes;  // how many calls may have changed the dtype, shape or scales of a tensor

static wg_tensor *any_tensor(void) {
  return &pool[take(pool_count)]->tensor;
}

// Takes over a new tensor. Gives it, or an older one if there is no new one to keep.
static wg_tensor *keep(wg_resident *made) {
  if (made && pool_count < COUNT(pool)) return &(pool[pool_count++] = made)->tensor;
  wg_abi_tensor_release(made);
  return any_tensor();
}

// Fills a tensor with noise, or with small integers that suit indices or offsets.
// Tracing its loops would take most of the fuzzer's time.
__attribute__((no_sanitize("coverage"))) static wg_tensor *fill(wg_tensor *tensor) {
  const source arrays = arrays_of(tensor);
  const int style = take(5), limit = 1 + take(8);
  uint32_t state = (uint32_t)take(256);
  for (int part = 0; tensor->data && part < PARTS; part++) {
    for (int64_t i = 0; i < arrays.parts[part].size; i++) {
      state = state * 1664525 + 1013904223;
      arrays.parts[part].bytes[i] = (uint8_t)(state >> 24);
    }
  }
  if (!tensor->data || !wg_is_integer(tensor->dtype) || style == 4) return tensor;
  for (int64_t i = 0, count = wg_tensor_elements(tensor); i < count; i++) {
    state = state * 1664525 + 1013904223;
    const int64_t index = (int64_t)(state >> 24) % limit - (style == 2);
    wg_write_integer(tensor->dtype, tensor->data, i, style == 3 ? i * limit / 4 : index);
  }
  return tensor;
}

static wg_tensor *new_tensor(wg_dtype dtype, int rank) {
  if (rarely()) return any_tensor();
  if (rarely()) dtype = (wg_dtype)any_below(WG_DTYPE_COUNT);
  return fill(keep((rarely() ? wg_abi_tensor_outline : wg_abi_tensor_new)(dtype, any_shape(rank))));
}

static wg_tensor *new_indices(int rank) {
  static const wg_dtype DTYPES[] = {WG_INT32, WG_INT64, WG_INT16, WG_UINT32, WG_UINT16};
  return new_tensor(ONE_OF(DTYPES), rank);
}

static wg_tensor *list_of_values(const wg_shape *values) {
  if (rarely()) return any_tensor();
  return keep(tensor_of(WG_INT64, (wg_shape){1, {values->rank}}, values->dims));
}

static void give_scales(wg_tensor *tensor) {
  const wg_quant_form form = (wg_quant_form)any_below(4);
  const int axis = any_below(3);
  const int64_t block_size = any_length();
  wg_abi_tensor_quantize(tensor, form, axis, block_size, (unsigned)any_below(4));
}

// Makes calls that a careful host would not make at this point.
static void meddle(void) {
  while (rarely()) {
    wg_tensor *tensor = any_tensor();
    const wg_dtype dtype = (wg_dtype)any_below(WG_DTYPE_COUNT);
    changes++;
    switch (take(6)) {
      case 0: wg_abi_tensor_reshape(tensor, any_shape(take(3))); break;
      case 1: give_scales(tensor); break;
      case 2: fill(tensor); break;
      case 3: keep(wg_abi_quantize(tensor, dtype, any_length())); break;
      case 4: new_tensor(dtype, take(3)); break;
      default: allocations_to_failure = 1 + take(8);
    }
  }
}

// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

#endif
