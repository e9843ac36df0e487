// What the exported functions share. docs/abi.md describes the exports themselves.
#ifndef WG_ABI_ABI_H
#define WG_ABI_ABI_H

#include "wasm_gather.h"

// Begins the definition of the export `name`, which C calls `wg_abi_name`.
#define WG_EXPORT(type, name) __attribute__((export_name(#name))) type wg_abi_##name

// For an export that returns a handle: keeps the status for `error_status`, and returns NULL.
void *wg_no_handle(wg_status status);

// Memory that `memory_used` counts, aligned to a cache line. On failure returns NULL, with the
// message and the status set.
void *wg_allocate(size_t bytes);
void wg_free(void *memory);

// A tensor that owns its data and scales. Its address is its handle.
typedef struct {
  wg_tensor tensor;
  size_t references;
} wg_resident;

// The arrays that may stand beside a tensor's scales, as bits.
enum { WG_ZERO_POINTS = 1, WG_BIASES = 2 };

static inline unsigned wg_quant_extras(const wg_quant *quant) {
  return (quant->zero_point ? WG_ZERO_POINTS : 0U) | (quant->bias ? WG_BIASES : 0U);
}

// A tensor with the dtype, shape and form of quantisation of `like`, and unset contents; or NULL.
wg_resident *wg_resident_new(const wg_tensor *like, unsigned extras);
void wg_resident_release(wg_resident *resident);

// The same with no room for data or scales, which is enough to plan on.
wg_resident *wg_resident_outline(const wg_tensor *like);

// Gives `quant` new arrays for `count` scales, which `wg_free(quant->scale)` frees together.
wg_status wg_allocate_scales(wg_quant *quant, size_t count, unsigned extras);

// A plan on the heap, which retains its table. Its address is its handle, and that of its wg_plan.
typedef struct wg_held_plan wg_held_plan;

// Moves a plan to the heap, if `made` says that it was made; or gives NULL.
wg_held_plan *wg_hold_plan(wg_status made, const wg_plan *plan, wg_resident *params);
void wg_release_plan(wg_held_plan *held);

#endif
