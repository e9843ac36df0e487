// The names that folding and splitting take, which end with a zero.
#pragma once

#include <string.h>

#include "abi/abi.h"
#include "tensor/arena.h"

// Keeps a copy, since the host could later overwrite the zero.
static inline wg_status wg_read_name(const wg_tensor *name, wg_arena *arena, const char **copy) {
  wg_text text;
  WG_TRY(wg_read_text(name, "name", &text));
  WG_REQUIRE(memchr(text.bytes, 0, text.length), WG_INVALID_ARGUMENT,
             "the name does not end with a zero");
  *copy = wg_arena_text(arena, text.bytes, text.length);
  return *copy ? WG_OK : WG_OUT_OF_MEMORY;
}
