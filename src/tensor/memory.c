#include "tensor/memory.h"

#include <stdlib.h>

#include "tensor/error.h"
#include "tensor/tensor.h"

enum { CACHE_LINE_BYTES = 64 };

// It lies just before the memory that it describes, in the padding that aligns that memory.
typedef struct {
  void *block;  // as `malloc` gave it
  size_t bytes;
} header;

// The library that programs link keeps no count, since their threads would race for it.
#ifdef WG_COUNT_MEMORY
static size_t used;

size_t wg_memory_used(void) {
  return used;
}

#define COUNT_BYTES(change) (used += (change))
#else
#define COUNT_BYTES(change)
#endif

void *wg_allocate(size_t bytes) {
  const size_t padding = sizeof(header) + CACHE_LINE_BYTES;
  char *block = bytes <= SIZE_MAX - padding ? malloc(bytes + padding) : NULL;
  if (!block) {
    wg_set_message("memory cannot grow by %zu bytes", bytes);
    return NULL;
  }
  header *memory = (header *)(block + padding - (uintptr_t)(block + padding) % CACHE_LINE_BYTES);
  memory[-1] = (header){block, bytes};
  COUNT_BYTES(bytes);
  return memory;
}

void wg_free(void *memory) {
  if (!memory) return;
  const header allocation = ((header *)memory)[-1];
  COUNT_BYTES(-allocation.bytes);
  free(allocation.block);
}

wg_tensor wg_descriptor_of(const wg_tensor *tensor) {
  const wg_quant *quant = &tensor->quant;
  return (wg_tensor){tensor->dtype, tensor->shape,
                     .quant = {quant->form, quant->axis, .block_size = quant->block_size}};
}

wg_status wg_allocate_scales(wg_quant *quant, size_t count, unsigned extras) {
  const size_t arrays = 1U + !!(extras & WG_ZERO_POINTS) + !!(extras & WG_BIASES);
  const uint64_t bytes = (uint64_t)count * arrays * sizeof(float);
  float *scale = wg_allocate(bytes < SIZE_MAX ? (size_t)bytes : SIZE_MAX);
  if (!scale) return WG_OUT_OF_MEMORY;
  quant->scale = scale;
  quant->zero_point = extras & WG_ZERO_POINTS ? (int32_t *)(scale + count) : NULL;
  quant->bias = extras & WG_BIASES ? scale + (arrays - 1) * count : NULL;
  quant->capacity = count;
  return WG_OK;
}

wg_status wg_tensor_allocate(wg_tensor *tensor, unsigned extras) {
  WG_TRY(wg_tensor_check_fits(tensor));
  tensor->capacity = (size_t)wg_tensor_bytes(tensor);
  tensor->data = wg_allocate(tensor->capacity);
  if (!tensor->data) return WG_OUT_OF_MEMORY;
  if (tensor->quant.form == WG_QUANT_NONE) return WG_OK;
  return wg_allocate_scales(&tensor->quant, (size_t)wg_tensor_scales(tensor), extras);
}

void wg_tensor_free(wg_tensor *tensor) {
  if (!tensor) return;
  wg_free(tensor->data);
  wg_free(tensor->quant.scale);
  *tensor = wg_descriptor_of(tensor);
}
