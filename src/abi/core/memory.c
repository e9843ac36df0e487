// How linear memory grows, and how much of it is in use.
#include "abi/abi.h"

WG_GETTER(size_t, memory_used, (void), wg_memory_used())

#ifdef __wasm__

enum { WORKER_PAGES = (128 << 20) / WG_PAGE_BYTES };

// Emscripten's function of this name grows by exactly what `malloc` lacks. An engine pays for each
// growth, so this one grows in proportion. Smaller steps below a Worker's 128 MiB let 120 MiB of
// tensors fit there.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for a replacement
int __wrap_emscripten_resize_heap(size_t bytes) {
  const size_t pages = __builtin_wasm_memory_size(0);
  const size_t needed = (bytes - 1) / WG_PAGE_BYTES + 1 - pages;
  const size_t step = pages / (pages >= WORKER_PAGES / 2 && pages < WORKER_PAGES ? 16 : 8);
  return (needed < step && __builtin_wasm_memory_grow(0, step) != SIZE_MAX) ||
         __builtin_wasm_memory_grow(0, needed) != SIZE_MAX;
}
#endif
