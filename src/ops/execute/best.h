// The best rows so far, as a heap with the worst of them first.
#ifndef WG_OPS_EXECUTE_BEST_H
#define WG_OPS_EXECUTE_BEST_H

#include "wasm_gather.h"

// A row's merit and its id as one number, which is larger for the better of two rows: the one of
// greater merit, or else of lower id. NaN is the least merit.
typedef uint64_t wg_rank;

wg_rank wg_rank_of(float merit, int32_t id);
float wg_rank_merit(wg_rank rank);

static inline int32_t wg_rank_id(wg_rank rank) {
  return (int32_t)~(uint32_t)rank;
}

// Puts a rank in place of the worst of `count`. A heap starts as zeros, which any rank beats.
void wg_best_replace(wg_rank *heap, size_t count, wg_rank rank);

// Sorts a heap, best first.
void wg_best_sort(wg_rank *heap, size_t count);

#endif
