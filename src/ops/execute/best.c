#include "ops/execute/best.h"

#include <math.h>

static inline bool is_worse(wg_hit a, wg_hit b) {
  if (a.merit < b.merit || a.merit > b.merit) return a.merit < b.merit;
  return !isnan(a.merit) == !isnan(b.merit) ? a.id > b.id : isnan(a.merit);
}

static void replace_worst(wg_hit *heap, size_t count, wg_hit hit) {
  size_t hole = 0;
  for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
    child += child + 1 < count && is_worse(heap[child + 1], heap[child]);
    if (!is_worse(heap[child], hit)) break;
    heap[hole] = heap[child];
  }
  heap[hole] = hit;
}

void wg_best_clear(wg_hit *heap, size_t count) {
  for (size_t i = 0; i < count; i++) heap[i] = (wg_hit){NAN, UINT32_MAX, (uint32_t)i};
}

bool wg_best_offer(wg_hit *heap, size_t count, wg_hit hit) {
  if (!is_worse(heap[0], hit)) return false;
  hit.slot = heap[0].slot;
  replace_worst(heap, count, hit);
  return true;
}

void wg_best_sort(wg_hit *heap, size_t count) {
  while (count-- > 1) {
    const wg_hit worst = heap[0];
    replace_worst(heap, count, heap[count]);
    heap[count] = worst;
  }
}
