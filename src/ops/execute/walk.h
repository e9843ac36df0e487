// Walking a plan's loops, to give the source offset of each run in the result's order.
#pragma once

#include "tensor/config.h"
#include "wasm_gather.h"

// How many offsets are resolved at a time: enough to hide a kernel's call, few enough for the
// stack.
#define WG_BATCH (WG_BARE_METAL ? 16 : 256)

// A line is one pass of the innermost loop.
typedef struct {
  const wg_plan *plan;
  const void *indices;
  int64_t steps[WG_MAX_RANK];  // how far each loop has come
  int64_t source, index;       // at the start of the current line
  bool done;
} wg_walk;

// The plan's result must not be empty.
void wg_walk_start(wg_walk *walk, const wg_plan *plan, const void *indices);

// Moves to the start of the next line, or sets `done`.
void wg_walk_next_line(wg_walk *walk);

// Resolves up to `capacity` more runs, and returns how many. An offset is in the plan's unit, and
// negative for a run that has no source.
size_t wg_walk_offsets(wg_walk *walk, int64_t *offsets, size_t capacity);

// Counts the offsets before the first that has no source.
static inline size_t wg_count_present(const int64_t *offsets, size_t count) {
  size_t present = 0;
  while (present < count && offsets[present] >= 0) present++;
  return present;
}

static inline const wg_loop *wg_inner_loop(const wg_plan *plan) {
  return &plan->loops[plan->loop_count - 1];
}
