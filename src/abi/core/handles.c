#include "abi/core/handles.h"

#include "tensor/memory.h"

// ---- Making and holding -------------------------------------------------------------------------

void *wg_new_handle(wg_handle_kind kind, size_t bytes, void (*clean_up)(void *handle)) {
  wg_tag *tag = wg_allocate(sizeof *tag + bytes);
  if (!tag) return wg_no_handle(WG_OUT_OF_MEMORY);
  *tag = (wg_tag){wg_seal_of(tag + 1), 1U << kind, 1, 1, clean_up};
  return tag + 1;
}

void *wg_add_kind(void *handle, wg_handle_kind kind) {
  wg_tag_of(handle)->kinds |= 1U << kind;
  return handle;
}

void *wg_keep_handle(void *handle) {
  if (handle) wg_tag_of(handle)->host_references = 0;
  return handle;
}

void *wg_retain_handle(void *handle) {
  if (handle) wg_tag_of(handle)->references++;
  return handle;
}

void wg_release_handle(void *handle) {
  if (!handle) return;
  wg_tag *tag = wg_tag_of(handle);
  if (--tag->references > 0) return;
  tag->seal = 0;
  tag->clean_up(handle);
  wg_free(tag);
}

// ---- What the host passes -----------------------------------------------------------------------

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

wg_status wg_check_handle(const void *handle, wg_handle_kind kind, const char *name) {
  return wg_is_handle(handle, kind) ? WG_OK : refuse_handle(handle, kind, name);
}

void wg_host_retain(void *handle, wg_handle_kind kind, const char *name) {
  if (handle && wg_check_handle(handle, kind, name) == WG_OK)
    wg_tag_of(wg_retain_handle(handle))->host_references++;
}

void wg_host_release(void *handle, wg_handle_kind kind, const char *name) {
  if (!handle || wg_check_handle(handle, kind, name) != WG_OK) return;
  if (wg_tag_of(handle)->host_references == 0) {
    wg_no_handle(WG_FAIL(WG_INVALID_ARGUMENT, "the host holds no reference to this %s", name));
    return;
  }
  wg_tag_of(handle)->host_references--;
  wg_release_handle(handle);
}
