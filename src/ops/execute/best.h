// The best rows so far, as a heap with the worst of them first.
#pragma once

#include "wasm_gather.h"

// A row and its merit, which is its score, negated if a smaller score is better. The better of two
// rows has the greater merit, or else the lower id. NaN is the worst merit.
typedef struct {
  double merit;
  uint32_t id;
  // It differs for each hit of a heap, so a caller can keep more about them in an array.
  uint32_t slot;
} wg_hit;

// Fills a heap with placeholders that any row beats.
void wg_best_clear(wg_hit *heap, size_t count);

// Replaces the worst of `count` hits if `hit` is better, and returns whether it was. The new hit
// takes over its slot.
bool wg_best_offer(wg_hit *heap, size_t count, wg_hit hit);

// Sorts a heap, best first.
void wg_best_sort(wg_hit *heap, size_t count);
