// Memory that is freed all at once, so that no failure has anything of its own to clean up.
#ifndef WG_TENSOR_ARENA_H
#define WG_TENSOR_ARENA_H

#include "wasm_gather.h"

typedef struct {
  struct wg_arena_block *latest;
  int64_t room;  // the bytes that may still be taken
} wg_arena;

// Zeroed, and aligned for any element. NULL, with the message set, if there is no room.
void *wg_arena_take(wg_arena *arena, int64_t count, size_t element_bytes);

// A terminated copy of some text, or NULL likewise.
char *wg_arena_text(wg_arena *arena, const char *text, size_t length);

// Copies the message of the latest failure.
wg_status wg_arena_keep_message(wg_arena *arena, const char **kept);

void wg_arena_free(wg_arena *arena);

// Points `pointer` at `count` new elements, or fails the calling function.
#define WG_TAKE(arena, pointer, count)                                               \
  do {                                                                               \
    (pointer) = (__typeof__(pointer))wg_arena_take(arena, count, sizeof *(pointer)); \
    if (!(pointer)) return WG_OUT_OF_MEMORY;                                         \
  } while (0)

#endif
