// The modules' qsort: a heapsort, in a fifth of the code of musl's.
#include <stdlib.h>

static void swap(char *a, char *b, size_t size) {
  for (size_t i = 0; i < size; i++) {
    const char kept = a[i];
    a[i] = b[i];
    b[i] = kept;
  }
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  char *items = base;
  // First each parent sinks into a heap. Then the largest item leaves it, and the new top sinks.
  for (size_t top = count / 2; count > 1;) {
    if (top > 0) {
      top--;
    } else {
      swap(items, items + --count * size, size);
    }
    for (size_t parent = top, child; (child = 2 * parent + 1) < count; parent = child) {
      if (child + 1 < count && compare(items + child * size, items + (child + 1) * size) < 0)
        child++;
      if (compare(items + parent * size, items + child * size) >= 0) break;
      swap(items + parent * size, items + child * size, size);
    }
  }
}
