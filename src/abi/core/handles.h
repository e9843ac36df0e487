// A handle is an address that the host passes back, and so it is checked before each use. A tag in
// front of every handle says what it is, and counts who holds it.
#pragma once

#include "tensor/error.h"

enum { WG_PAGE_BYTES = 64 << 10 };  // of linear memory

// A handle may be of several kinds: an index is also a job.
typedef enum {
  WG_HANDLE_VIEW,  // what the getters of tensors take
  WG_HANDLE_TENSOR,
  WG_HANDLE_PLAN,
  WG_HANDLE_JOB,
  WG_HANDLE_FILE,
  WG_HANDLE_OPEN_FILE,
  WG_HANDLE_TABLE_JOB,
  WG_HANDLE_SEARCH,
  WG_HANDLE_LAYOUT,
  WG_HANDLE_BUILD,
  WG_HANDLE_INDEX,
  WG_HANDLE_INDEX_SEARCH,
  WG_HANDLE_SPLIT_TABLE,
  WG_HANDLE_SPLIT_INPUT,
} wg_handle_kind;

typedef struct {
  // Only a live handle has its own seal. It is volatile, or its erasure would be a dead store.
  _Alignas(int64_t) volatile uintptr_t seal;
  unsigned kinds;  // a bit for each
  size_t references, host_references;
  void (*clean_up)(void *handle);
} wg_tag;

static inline wg_tag *wg_tag_of(const void *handle) {
  return (wg_tag *)handle - 1;
}

// A seal depends on the address, so that no repeated value and no copy of a tag can pass for one.
static inline uintptr_t wg_seal_of(const void *handle) {
  return (uintptr_t)handle ^ 0x9e3779b9U;
}

// ---- Failing ------------------------------------------------------------------------------------

// For an export that returns a handle: keeps the status for `error_status`, and returns NULL.
void *wg_no_handle(wg_status status);

static inline void *wg_handle_if(wg_status status, void *handle) {
  return status == WG_OK ? handle : wg_no_handle(status);
}

// `WG_TRY` for such an export.
#define WG_TRY_HANDLE(call)                         \
  do {                                              \
    const wg_status tried = (call);                 \
    if (tried != WG_OK) return wg_no_handle(tried); \
  } while (0)

// ---- Making and holding -------------------------------------------------------------------------

// Gives memory for the caller to fill, with one reference, which is the host's; or NULL, with the
// status set. `clean_up` frees what the handle holds, once its last reference has gone; a handle
// that is never released needs none.
void *wg_new_handle(wg_handle_kind kind, size_t bytes, void (*clean_up)(void *handle));

// Gives the handle.
void *wg_add_kind(void *handle, wg_handle_kind kind);

// Makes the reference of a new handle the caller's, so that the host cannot release it. It takes
// NULL too, as do the next two.
void *wg_keep_handle(void *handle);

// Whatever points into a handle retains it, so the host may release handles in any order.
void *wg_retain_handle(void *handle);
void wg_release_handle(void *handle);

// ---- What the host passes -----------------------------------------------------------------------

// It reads memory that may have been freed, which linear memory allows and sanitizers do not.
#if __has_feature(address_sanitizer)
__attribute__((noinline, no_sanitize("address", "undefined")))
#else
__attribute__((always_inline))
#endif
static inline bool wg_is_handle(const void *handle, wg_handle_kind kind) {
#ifdef __wasm__
  // An address that is too low for a tag wraps around, as does the size of a memory of 4 GiB.
  const uintptr_t tag = (uintptr_t)handle - sizeof(wg_tag);
  if (tag >= __builtin_wasm_memory_size(0) * WG_PAGE_BYTES - sizeof(wg_tag)) return false;
#else
  if (!handle) return false;  // the fuzzer passes no other address outside its memory
#endif
  // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the tag is in the same allocation
  return wg_tag_of(handle)->seal == wg_seal_of(handle) && wg_tag_of(handle)->kinds >> kind & 1;
}

// A failure also sets `error_status`. `name` is that of the parameter.
wg_status wg_check_handle(const void *handle, wg_handle_kind kind, const char *name);

#define WG_CHECK(kind, handle) wg_check_handle(handle, WG_HANDLE_##kind, #handle)
#define WG_CHECK_OPTIONAL(kind, handle) ((handle) ? WG_CHECK(kind, handle) : WG_OK)

// These count the host's own references, so that it cannot release one that another handle holds.
// Both do nothing for 0.
void wg_host_retain(void *handle, wg_handle_kind kind, const char *name);
void wg_host_release(void *handle, wg_handle_kind kind, const char *name);

#define WG_HOST_RELEASE(kind, handle) wg_host_release(handle, WG_HANDLE_##kind, #handle)
