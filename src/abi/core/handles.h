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

// A failure also sets `error_status`. `name` is that of the parameter.
wg_status wg_check_handle(const void *handle, wg_handle_kind kind, const char *name);

#define WG_CHECK(kind, handle) wg_check_handle(handle, WG_HANDLE_##kind, #handle)
#define WG_CHECK_OPTIONAL(kind, handle) ((handle) ? WG_CHECK(kind, handle) : WG_OK)

// These count the host's own references, so that it cannot release one that another handle holds.
// Both do nothing for 0.
void wg_host_retain(void *handle, wg_handle_kind kind, const char *name);
void wg_host_release(void *handle, wg_handle_kind kind, const char *name);

#define WG_HOST_RELEASE(kind, handle) wg_host_release(handle, WG_HANDLE_##kind, #handle)
