// Linear memory, and the latest failure.
#include <stdlib.h>

#include "abi/abi.h"
#include "abi/heap.h"
#include "tensor/error.h"

static size_t used;
static wg_status latest_status;

void *wg_no_handle(wg_status status) {
  latest_status = status;
  return NULL;
}

void *wg_allocate(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory) {
    return wg_no_handle(WG_FAIL(
        WG_OUT_OF_MEMORY, "linear memory cannot grow by %zu bytes, with %zu in use", bytes, used));
  }
  used += wg_heap_bytes(memory);
  return memory;
}

void wg_free(void *memory) {
  used -= wg_heap_bytes(memory);
  free(memory);
}

WG_EXPORT(size_t, memory_used)(void) {
  return used;
}

WG_EXPORT(wg_status, error_status)(void) {
  return latest_status;
}

WG_EXPORT(const char *, error_message)(void) {
  return wg_error_message();
}
