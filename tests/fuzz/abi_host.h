// A host of the ABI, for its test and its fuzzer. The exports have no header, so it includes them.
#ifndef WG_TESTS_FUZZ_ABI_HOST_H
#define WG_TESTS_FUZZ_ABI_HOST_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"

// ---- The module, with memory that can run out ---------------------------------------------------

static size_t max_allocation = SIZE_MAX;
static int allocations_to_failure;  // the allocation that brings it to 0 fails
static bool ran_out;

static void *allocate_or_fail(size_t count, size_t bytes) {
  const bool fails = allocations_to_failure == 1 || count * bytes > max_allocation;
  if (allocations_to_failure > 0) allocations_to_failure--;
  ran_out |= fails;
  return fails ? NULL : calloc(count, bytes);
}

// Only WebAssembly has the attribute export_name.
#pragma clang diagnostic ignored "-Wunknown-attributes"

// NOLINTBEGIN(bugprone-suspicious-include)
#ifndef __clang_analyzer__  // which takes the header before an allocation for an overrun
#define malloc(bytes) allocate_or_fail(1, bytes)
#define calloc allocate_or_fail
#include "tensor/arena.c"
#include "tensor/memory.c"
#undef malloc
#undef calloc

#include "abi/core/handles.c"
#endif

#include "abi/core/errors.c"
#include "abi/core/jobs.c"
#include "abi/core/memory.c"
#include "abi/core/plans.c"
#include "abi/core/tensors.c"
#include "abi/files/files.c"
#include "abi/files/jobs.c"
#include "abi/files/save.c"
#include "abi/files/tables.c"
#include "abi/search/index.c"
#include "abi/search/quantize.c"
#include "abi/search/search.c"
// NOLINTEND(bugprone-suspicious-include)

// ---- Tensors ------------------------------------------------------------------------------------

static int put_shape(wg_shape shape) {
  memcpy(wg_abi_shape_buffer(), shape.dims, sizeof shape.dims);
  return shape.rank;
}

static wg_resident *tensor_of(wg_dtype dtype, wg_shape shape, const void *values) {
  wg_resident *made = wg_abi_tensor_new(dtype, put_shape(shape));
  if (made) memcpy(made->tensor.data, values, made->tensor.capacity);
  return made;
}

static wg_resident *retained(wg_resident *tensor) {
  wg_abi_tensor_retain(tensor);
  return tensor;
}

static wg_resident *text_of(const char *text) {
  return tensor_of(WG_UINT8, (wg_shape){1, {(int64_t)strlen(text)}}, text);
}

typedef struct {
  uint8_t *bytes;
  int64_t size;
} span;

enum { PARTS = 1 + WG_QUANT_ARRAYS };

// The parts that a job's pieces come from: files, or a tensor's data and its other arrays.
typedef struct {
  span parts[PARTS];
} source;

static source arrays_of(const wg_tensor *tensor) {
  const wg_quant *quant = &tensor->quant;
  const int64_t bytes = wg_tensor_scales(tensor) * (int64_t)sizeof(float);
  return (source){{{tensor->data, wg_tensor_bytes(tensor)},
                   {(uint8_t *)quant->scale, bytes},
                   {(uint8_t *)quant->zero_point, quant->zero_point ? bytes : 0},
                   {(uint8_t *)quant->bias, quant->bias ? bytes : 0}}};
}

// The bits that follow the last element of a packed type do not count.
static bool same_tensors(const wg_tensor *a, const wg_tensor *b) {
  if (!wg_tensor_alike(a, b)) return false;
  source first = arrays_of(a), second = arrays_of(b);
  const int64_t count = wg_tensor_elements(a);
  for (int64_t i = count & -wg_block_elements(a->dtype); i < count; i++) {
    if (wg_read_integer(a->dtype, a->data, i) != wg_read_integer(b->dtype, b->data, i))
      return false;
  }
  for (int i = 0; i < PARTS; i++) {
    const span x = first.parts[i], y = second.parts[i];
    const int64_t size = x.size - (i == 0 && !wg_fills_blocks(a->dtype, count));
    if (x.size != y.size || (size > 0 && memcmp(x.bytes, y.bytes, (size_t)size) != 0)) return false;
  }
  return true;
}

// A descriptor that stands for the arrays of a tensor.
static wg_resident *descriptor_like(const wg_tensor *tensor) {
  const wg_quant *quant = &tensor->quant;
  wg_resident *made = wg_abi_tensor_outline(tensor->dtype, put_shape(tensor->shape));
  if (!made || wg_abi_tensor_quantize(&made->tensor, quant->form, quant->axis, quant->block_size,
                                      wg_quant_extras(quant)) == WG_OK)
    return made;
  wg_abi_tensor_release(made);
  return NULL;
}

// ---- Jobs and files -----------------------------------------------------------------------------

// Copies a piece and says so, unless the source lacks it. `base` is 0, or the host's own result.
static void supply(wg_held_job *job, const wg_pieces *pieces, int64_t position, const source *from,
                   uintptr_t base) {
  const wg_piece *piece = &pieces->items[position];
  EXPECT(piece->part >= 0 && piece->length > 0 && piece->length <= WG_MAX_PIECE_BYTES);
  const span part = piece->part < PARTS ? from->parts[piece->part] : (span){0};
  if (!part.bytes) return;
  const bool wants_size = piece->offset == WG_SIZE_OF_PART;
  if (!wants_size && piece->offset + piece->length > part.size) return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the ABI gives addresses as numbers
  memcpy((void *)(base + (uintptr_t)piece->address),
         wants_size ? (const void *)&part.size : part.bytes + piece->offset, (size_t)piece->length);
  EXPECT(wg_abi_job_supply(job, (size_t)position, 1) == WG_OK);
}

static void *run_job(wg_held_job *job, const source *from) {
  for (const wg_pieces *pieces; (pieces = wg_abi_job_next(job));) {
    for (int64_t i = 0; i < pieces->count; i++) supply(job, pieces, i, from, 0);
  }
  return wg_abi_job_finish(job, NULL);
}

// Gives the bytes of a file that holds the tensor, and a zero; or none. The caller frees them.
static span save(const wg_tensor *tensor, const char *format_name) {
  span file = {0};
  wg_resident *name = text_of("table"), *format = text_of(format_name);
  held_layout *saved = name && format ? wg_abi_save_new(1) : NULL;
  if (saved)
    wg_abi_save_add(saved, &name->tensor, tensor, wg_quant_extras(&tensor->quant), NAN, NAN);
  const char *head = saved ? wg_abi_save_header(saved, &format->tensor) : NULL;
  if (head) {
    const int64_t *numbers = wg_abi_io_buffer();
    file = (span){calloc(1, (size_t)numbers[1] + 1), numbers[1]};
    EXPECT(file.bytes);
    memcpy(file.bytes, head, (size_t)numbers[0]);
    wg_abi_save_places(saved, 0);
    const source arrays = arrays_of(tensor);
    for (int i = 0; i < PARTS; i++) {
      const span array = arrays.parts[i];
      if (array.size) memcpy(file.bytes + numbers[i], array.bytes, (size_t)array.size);
    }
  }
  wg_abi_save_release(saved);
  wg_abi_tensor_release(name);
  wg_abi_tensor_release(format);
  return file;
}

#endif
