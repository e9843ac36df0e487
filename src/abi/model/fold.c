// The exports of the folding module. An instance folds one model and is then dropped, with all its
// memory: a model's worth of it could never be given back otherwise.
#include "graph/fold.h"

#include <stdlib.h>

#include "abi/model/names.h"
#include "tensor/tensor.h"

// It retains its value.
typedef struct {
  const char *name;
  const wg_tensor *value;
  bool untyped;
} held_pin;

static held_pin *pins;
static size_t pin_count;
static wg_arena memory = {.available = INT64_MAX};
static wg_fold_result result;

WG_EXPORT(wg_status, fold_pin)(const wg_tensor *name, wg_tensor *value, int untyped) {
  const char *copy;
  WG_TRY(WG_CHECK(TENSOR, value));
  WG_TRY(wg_check_memory(value, "the value"));
  WG_TRY(wg_read_name(name, &memory, &copy));
  held_pin *longer = realloc(pins, (pin_count + 1) * sizeof *pins);
  WG_REQUIRE(longer, WG_OUT_OF_MEMORY, "no memory is left for another input");
  pins = longer;
  pins[pin_count++] = (held_pin){copy, wg_retain_handle(value), untyped};
  return WG_OK;
}

WG_EXPORT(wg_status, fold)(wg_tensor *model, int allow_growth) {
  wg_text bytes;
  wg_pin *given;
  WG_TRY(wg_read_text(model, "model", &bytes));
  WG_TAKE(&memory, given, (int64_t)pin_count);
  for (size_t i = 0; i < pin_count; i++)
    given[i] = (wg_pin){*pins[i].value, pins[i].name, pins[i].untyped};
  const wg_fold_options options = {given, pin_count, allow_growth};
  wg_fold_free(&result);
  wg_retain_handle(model);
  return wg_fold((const uint8_t *)bytes.bytes, bytes.length, &options, &result);
}

WG_GETTER(const uint8_t *, fold_model, (void), result.model)
WG_GETTER(size_t, fold_model_bytes, (void), result.size)
WG_GETTER(size_t, fold_entry_count, (void), result.entry_count)

// Past the last entry it fails, and gives one of zeros.
static const wg_fold_entry *entry_at(size_t index) {
  static const wg_fold_entry NONE;
  if (index < result.entry_count) return &result.entries[index];
  wg_no_handle(
      WG_FAIL(WG_INVALID_ARGUMENT, "there is no gather %zu among %zu", index, result.entry_count));
  return &NONE;
}

WG_GETTER(int, fold_entry_subgraph, (size_t index), entry_at(index)->subgraph)
WG_GETTER(int, fold_entry_position, (size_t index), entry_at(index)->position)
WG_GETTER(const char *, fold_entry_kind, (size_t index), entry_at(index)->kind)
WG_GETTER(const char *, fold_entry_result, (size_t index), entry_at(index)->result)
WG_GETTER(const char *, fold_entry_reason, (size_t index), entry_at(index)->reason)
