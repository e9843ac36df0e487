#include "ops/execute/best.h"

#include <math.h>
#include <string.h>

#define SIGN_BIT 0x80000000U

// A float's bits are in its order once the negative ones are inverted, and the others put above.
wg_rank wg_rank_of(float merit, int32_t id) {
  const float signless_zero = merit + 0;
  uint32_t bits;
  memcpy(&bits, &signless_zero, sizeof bits);
  const uint32_t order = isnan(merit) ? 0 : bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
  return (wg_rank)order << 32 | ~(uint32_t)id;
}

float wg_rank_merit(wg_rank rank) {
  const uint32_t order = (uint32_t)(rank >> 32);
  const uint32_t bits = order & SIGN_BIT ? order ^ SIGN_BIT : ~order;
  float merit;
  memcpy(&merit, &bits, sizeof merit);
  return order ? merit : NAN;
}

void wg_best_replace(wg_rank *heap, size_t count, wg_rank rank) {
  size_t hole = 0;
  for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
    child += child + 1 < count && heap[child + 1] < heap[child];
    if (rank <= heap[child]) break;
    heap[hole] = heap[child];
  }
  heap[hole] = rank;
}

void wg_best_sort(wg_rank *heap, size_t count) {
  while (count-- > 1) {
    const wg_rank worst = heap[0];
    wg_best_replace(heap, count, heap[count]);
    heap[count] = worst;
  }
}
