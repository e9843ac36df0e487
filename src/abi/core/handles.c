#include "abi/core/handles.h"

#include "tensor/memory.h"

typedef struct {
  // Only a live handle has its own seal. It is volatile, or its erasure would be a dead store.
  _Alignas(int64_t) volatile uintptr_t seal;
  unsigned kinds;  // a bit for each
  size_t references, host_references;
  void (*clean_up)(void *handle);
} handle_tag;

static handle_tag *tag_of(const void *handle) {
  return (handle_tag *)handle - 1;
}

// A seal depends on the address, so that no repeated value and no copy of a tag can pass for one.
static uintptr_t seal_of(const void *handle) {
  return (uintptr_t)handle ^ 0x9e3779b9U;
}

// ---- Making and holding -------------------------------------------------------------------------

void *wg_new_handle(wg_handle_kind kind, size_t bytes, void (*clean_up)(void *handle)) {
  handle_tag *tag = wg_allocate(sizeof *tag + bytes);
  if (!tag) return wg_no_handle(WG_OUT_OF_MEMORY);
  *tag = (handle_tag){seal_of(tag + 1), 1U << kind, 1, 1, clean_up};
  return tag + 1;
}

void *wg_add_kind(void *handle, wg_handle_kind kind) {
  tag_of(handle)->kinds |= 1U << kind;
  return handle;
}

void *wg_keep_handle(void *handle) {
  if (handle) tag_of(handle)->host_references = 0;
  return handle;
}

void *wg_retain_handle(void *handle) {
  if (handle) tag_of(handle)->references++;
  return handle;
}

void wg_release_handle(void *handle) {
  if (!handle) return;
  handle_tag *tag = tag_of(handle);
  if (--tag->references > 0) return;
  tag->seal = 0;
  tag->clean_up(handle);
  wg_free(tag);
}

// ---- What the host passes -----------------------------------------------------------------------

// Whether a tag in front of this address can be read. The fuzzer, which is not WebAssembly, passes
// no address that is outside its memory.
static bool is_in_memory(uintptr_t address) {
#ifdef __wasm__
  if (address / WG_PAGE_BYTES >= __builtin_wasm_memory_size(0)) return false;
#endif
  return address > sizeof(handle_tag) && address % _Alignof(handle_tag) == 0;
}

__attribute__((noinline)) static wg_status refuse_handle(const void *handle, wg_handle_kind kind,
                                                         const char *name) {
  static const char *const KINDS[] = {
      [WG_HANDLE_VIEW] = "a tensor",
      [WG_HANDLE_TENSOR] = "a tensor",
      [WG_HANDLE_PLAN] = "a plan",
      [WG_HANDLE_JOB] = "a job",
      [WG_HANDLE_FILE] = "a file",
      [WG_HANDLE_OPEN_FILE] = "an open file",
      [WG_HANDLE_TABLE_JOB] = "a table's job",
      [WG_HANDLE_SEARCH] = "a search",
      [WG_HANDLE_LAYOUT] = "a layout",
      [WG_HANDLE_BUILD] = "an index's build",
      [WG_HANDLE_INDEX] = "an open index",
      [WG_HANDLE_INDEX_SEARCH] = "an index's search",
      [WG_HANDLE_SPLIT_TABLE] = "a model's table",
      [WG_HANDLE_SPLIT_INPUT] = "a model's input",
  };
  wg_set_message("%s is %zu, which is not the handle of %s", name, (size_t)handle, KINDS[kind]);
  wg_no_handle(WG_INVALID_ARGUMENT);
  return WG_INVALID_ARGUMENT;
}

// It reads memory that may have been freed, as linear memory allows.
__attribute__((no_sanitize("address"))) wg_status wg_check_handle(const void *handle,
                                                                  wg_handle_kind kind,
                                                                  const char *name) {
  const bool is_live = is_in_memory((uintptr_t)handle) && tag_of(handle)->seal == seal_of(handle);
  return is_live && tag_of(handle)->kinds >> kind & 1 ? WG_OK : refuse_handle(handle, kind, name);
}

void wg_host_retain(void *handle, wg_handle_kind kind, const char *name) {
  if (handle && wg_check_handle(handle, kind, name) == WG_OK)
    tag_of(wg_retain_handle(handle))->host_references++;
}

void wg_host_release(void *handle, wg_handle_kind kind, const char *name) {
  if (!handle || wg_check_handle(handle, kind, name) != WG_OK) return;
  if (tag_of(handle)->host_references == 0) {
    wg_no_handle(WG_FAIL(WG_INVALID_ARGUMENT, "the host holds no reference to this %s", name));
    return;
  }
  tag_of(handle)->host_references--;
  wg_release_handle(handle);
}
