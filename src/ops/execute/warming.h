// When to touch runs before they are used: see `wg_touch_runs`.
#ifndef WG_OPS_EXECUTE_WARMING_H
#define WG_OPS_EXECUTE_WARMING_H

#include "wasm_gather.h"

// How many runs are touched together, and then used.
#define WG_WARM_RUNS 16

typedef enum { WG_WARM_COPIES, WG_WARM_DECODING, WG_WARM_FLOATS } wg_warm_use;

// Touching pays for runs of several cache lines, in a table too large to be cached. The limits are
// measured. Decoding leaves the processor little room to run ahead, so it gains on smaller tables
// than copying does; work on floats where they lie overlaps its own misses, so it gains only on
// larger ones.
static inline bool wg_warming_pays(wg_warm_use use, int64_t table_bytes, size_t run_bytes) {
  enum { KIB = 1 << 10, MIB = 1 << 20, NARROWEST = 128 };
  if (run_bytes < NARROWEST) return false;
  if (use == WG_WARM_FLOATS) return run_bytes <= 2 * KIB && table_bytes > 8 * MIB;
  return run_bytes <= 8 * KIB && table_bytes > (use == WG_WARM_COPIES ? 4 * MIB : MIB);
}

#endif
