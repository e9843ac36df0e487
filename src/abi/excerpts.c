// Plans on a table that stays in the host's memory, of which the host copies only what is read.
#include "abi/abi.h"
#include "ops/excerpt.h"

// The host reads the first ten words.
typedef struct {
  wg_held_plan *plan;
  wg_resident *copy;
  wg_resident *positions;  // or NULL, where the plan takes the original indices
  size_t is_result;
  wg_excerpt excerpt;
} held_excerpt;

WG_EXPORT(void, excerpt_release)(held_excerpt *held) {
  if (!held) return;
  wg_release_plan(held->plan);
  wg_resident_release(held->copy);
  wg_resident_release(held->positions);
  wg_free(held);
}

static bool make_room(held_excerpt *held, const wg_plan *on_copy) {
  held->copy = wg_resident_outline(&on_copy->params);
  if (!held->copy) return false;
  wg_tensor *copy = &held->copy->tensor;
  const unsigned extras = wg_quant_extras(&on_copy->params.quant);
  if (copy->quant.form != WG_QUANT_NONE &&
      wg_allocate_scales(&copy->quant, (size_t)on_copy->params_scales, extras) != WG_OK) {
    return false;
  }
  copy->capacity = held->is_result ? 0 : (size_t)on_copy->params_bytes;
  copy->data = wg_allocate(copy->capacity);
  if (!copy->data) return false;
  if (!held->excerpt.whole) {
    held->positions = wg_resident_new(&(wg_tensor){WG_INT64, .shape = on_copy->indices.shape}, 0);
    if (!held->positions) return false;
  }
  held->plan = wg_hold_plan(WG_OK, on_copy, held->copy);
  return held->plan;
}

WG_EXPORT(held_excerpt *, excerpt_new)(const wg_plan *original) {
  wg_excerpt excerpt;
  wg_plan on_copy;
  wg_plan_excerpt(&excerpt, &on_copy, original);
  const size_t starts = excerpt.data.count + excerpt.scales.count;
  held_excerpt *held = wg_allocate(sizeof *held + starts * sizeof(int32_t));
  if (!held) return NULL;
  excerpt.data.starts = (int32_t *)(held + 1);
  excerpt.scales.starts = excerpt.data.starts + excerpt.data.count;
  *held = (held_excerpt){.is_result = excerpt.is_result, .excerpt = excerpt};
  if (make_room(held, &on_copy)) return held;
  wg_abi_excerpt_release(held);
  return NULL;
}

WG_EXPORT(wg_status, excerpt_locate)(const held_excerpt *held, const wg_plan *original,
                                     const wg_tensor *indices) {
  int64_t *positions = held->positions ? held->positions->tensor.data : NULL;
  return wg_locate_excerpt(&held->excerpt, original, indices, positions);
}
