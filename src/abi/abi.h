// What the exported functions share. docs/abi.md describes the exports themselves.
#pragma once

#include "abi/core/handles.h"
#include "formats/parts.h"
#include "formats/stored.h"
#include "tensor/memory.h"
#include "tensor/text.h"

// Begins the definition of the export `name`, which C calls `wg_abi_name`.
#define WG_EXPORT(type, name) __attribute__((export_name(#name))) type wg_abi_##name

// Defines an export that gives one value.
#define WG_GETTER(type, name, parameters, value)                                      \
  WG_EXPORT(type, name) parameters { /* NOLINT(bugprone-macro-parentheses): a list */ \
    return value;                                                                     \
  }

// Defines an export that gives one value of a handle, or 0 if the handle is not of its kind.
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define WG_HANDLE_GETTER(type, name, kind, handle_type, handle, value) \
  WG_GETTER(type, name, (const handle_type *handle), WG_CHECK(kind, handle) == WG_OK ? (value) : 0)
// NOLINTEND(bugprone-macro-parentheses)

// A tensor that owns its data and scales; or a descriptor, which has neither. Its address is its
// handle.
typedef struct {
  wg_tensor tensor;
  // A descriptor of a file's tensor has these. It retains the file.
  void *file;
  const wg_entry *entry;
  const wg_parts *parts;
  const struct wg_storage *storage;
} wg_resident;

// Both take the dtype, shape and form of quantisation of `like`, and give NULL on failure. The
// tensor's contents are not set. The descriptor shows its `extras` as arrays with no values.
wg_resident *wg_resident_new(const wg_tensor *like, unsigned extras);
wg_resident *wg_descriptor_new(const wg_tensor *like, unsigned extras);

// Checks that a handle is a uint8 tensor with data, and gives its bytes. `name` is for the message.
wg_status wg_read_text(const wg_tensor *tensor, const char *name, wg_text *text);

// Checks that `extras` has no other bits than those of tensor/memory.h.
wg_status wg_check_extras(unsigned extras);

// Fails for a file's tensor whose scales are unknown.
wg_status wg_resident_check_decodable(const wg_resident *table);

// A plan on the heap, which retains its table. Its address is its handle.
typedef struct {
  wg_plan plan;
  wg_resident *params;
  wg_resident *output;  // a descriptor of the result
  void *workspace;
  bool is_lookup;
  int min_api_level;
} wg_held_plan;

// Checks the handles that a plan is run on. The last two may be NULL.
wg_status wg_check_inputs(const wg_tensor *indices, const wg_tensor *offsets,
                          const wg_tensor *weights);

// `wg_run`, where `out` gets new arrays for the result's scales if its own do not suit.
wg_status wg_run_into(const wg_plan *plan, const wg_operands *in, wg_tensor *out, void *workspace);
