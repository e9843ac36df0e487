// The modules' malloc. Tensors need it to align to cache lines, to reuse the end of memory when
// that has to grow, and to grow in proportion. dlmalloc, which could be made to, takes 3 KB more
// gzipped, and emmalloc does not reuse the end.
//
// Blocks lie end to end up to `top`. A free one is merged with its free neighbours, and is on the
// list for its power of two.
#include "abi/heap.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, PAGE_BYTES = 64 << 10, LISTS = 32, TRIES_A_LIST = 32 };

// It stands just before the memory that it describes.
typedef struct block {
  size_t size_before;   // of the previous block, or 0 for the first
  size_t size;          // with this header
  struct block *next;   // on its list
  struct block **link;  // what points at it there; NULL while it is in use
} block;

static block *lists[LISTS];
static block *top;  // only its `size_before` is set

static block *after(block *first, size_t bytes) {
  return (block *)((char *)first + bytes);
}

static void set_size(block *own, size_t size) {
  own->size = size;
  after(own, size)->size_before = size;
}

static block **list_for(size_t size) {
  return &lists[LISTS - 1 - __builtin_clzl(size)];
}

static void enlist(block *own, size_t size) {
  set_size(own, size);
  own->link = list_for(size);
  own->next = *own->link;
  if (own->next) own->next->link = &own->next;
  *own->link = own;
}

static void delist(block *own) {
  *own->link = own->next;
  if (own->next) own->next->link = own->link;
}

static block *reuse(size_t size) {
  for (block **list = list_for(size); list < lists + LISTS; list++) {
    block *own = *list;
    for (int tries = 0; own && tries < TRIES_A_LIST; tries++, own = own->next) {
      if (own->size < size) continue;
      delist(own);
      if (own->size > size) enlist(after(own, size), own->size - size);
      return own;
    }
  }
  return NULL;
}

// An engine pays for each growth, so growing in proportion makes those few. Smaller steps below a
// Worker's limit of 128 MiB keep 120 MiB of tensors under it.
static size_t least_growth(size_t pages) {
  enum { WORKER_PAGES = (128 << 20) / PAGE_BYTES };
  return pages / (pages >= WORKER_PAGES / 2 && pages < WORKER_PAGES ? 16 : 8);
}

static block *extend(size_t size) {
  extern char __heap_base;  // NOLINT(bugprone-reserved-identifier): the linker's name
  if (!top)
    top = after((block *)&__heap_base,
                ALIGNMENT - ((uintptr_t)&__heap_base + sizeof *top) % ALIGNMENT);
  const size_t pages = __builtin_wasm_memory_size(0);
  const size_t needed = (size_t)(((uint64_t)(uintptr_t)(top + 1) + size) / PAGE_BYTES) + 1;
  if (needed > pages) {
    const size_t least = least_growth(pages);
    const bool grown =
        (needed - pages < least && __builtin_wasm_memory_grow(0, least) != SIZE_MAX) ||
        __builtin_wasm_memory_grow(0, needed - pages) != SIZE_MAX;
    if (!grown) return NULL;
  }
  block *own = top;
  top = after(top, size);
  return own;
}

void *malloc(size_t bytes) {
  const size_t size = (bytes + sizeof(block) + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
  if (size <= bytes) return NULL;
  block *own = reuse(size);
  if (!own) own = extend(size);
  if (!own) return NULL;
  set_size(own, size);
  own->link = NULL;
  return own + 1;
}

void free(void *memory) {
  if (!memory) return;
  block *own = (block *)memory - 1;
  block *following = after(own, own->size);
  block *previous = (block *)((char *)own - own->size_before);
  if (previous->link) {
    delist(previous);
    own = previous;
  }
  if (following == top) {
    top = own;
    return;
  }
  if (following->link) {
    delist(following);
    following = after(following, following->size);
  }
  enlist(own, (size_t)((char *)following - (char *)own));
}

size_t wg_heap_bytes(const void *memory) {
  return memory ? ((const block *)memory - 1)->size - sizeof(block) : 0;
}

void *calloc(size_t count, size_t item_bytes) {
  size_t bytes;
  void *memory = __builtin_mul_overflow(count, item_bytes, &bytes) ? NULL : malloc(bytes);
  return memory ? memset(memory, 0, bytes) : NULL;
}

void *realloc(void *memory, size_t bytes) {
  const size_t held = wg_heap_bytes(memory);
  if (memory && bytes <= held) return memory;
  void *larger = malloc(bytes);
  if (larger && memory) {
    memcpy(larger, memory, held);
    free(memory);
  }
  return larger;
}
