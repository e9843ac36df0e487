// The ABI fuzzer's loads, lookups, searches, indexes and layouts.
#ifndef WG_TESTS_FUZZ_ABI_TRIALS_H
#define WG_TESTS_FUZZ_ABI_TRIALS_H

#include "abi_driver.h"

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): a host may pass any number

static void try_load(void) {
  const bool compares = table_is_as_made();
  wg_held_job *job = wg_abi_job_load(table);
  wg_resident *loaded = drive(job, NULL, 0);
  if (compares)
    EXPECT(loaded ? same_tensors(&loaded->tensor, &resident->tensor) : !is_undisturbed());
  if (loaded) keep(retained(loaded));
  EXPECT(!job || !wg_abi_job_finish(job, NULL));
  wg_abi_job_release(job);
}

typedef struct {
  int operation, axis, option;
  unsigned flags;
  wg_tensor *indices, *offsets, *weights, *lists[4];
} request;

enum { GATHER, LOOKUP, BAG, GATHER_ND, GATHER_ELEMENTS, NNAPI, STABLEHLO, OPERATIONS };

// StableHLO's lists would almost never agree by chance.
static void choose_slices(request *r) {
  const wg_shape *shape = &table->tensor.shape;
  wg_shape kept = {0}, collapsed = {0}, mapped = {0}, sizes = *shape;
  const int first_kept = take(2);
  for (int axis = 0; axis < shape->rank; axis++) {
    if (take(2)) mapped.dims[mapped.rank++] = axis;
    if (take(2)) sizes.dims[axis] = take(4);
    if (sizes.dims[axis] == 1 && take(2)) collapsed.dims[collapsed.rank++] = axis;
  }
  for (; kept.rank < shape->rank - collapsed.rank; kept.rank++)
    kept.dims[kept.rank] = first_kept + kept.rank;
  r->axis = 1;
  r->indices = fill(keep(wg_abi_tensor_new(WG_INT32, put_shape((wg_shape){2, {3, mapped.rank}}))));
  const wg_shape lists[] = {kept, collapsed, mapped, sizes};
  for (size_t i = 0; i < COUNT(lists); i++) r->lists[i] = list_of_values(&lists[i]);
}

static request any_request(void) {
  request r = {.operation = take(OPERATIONS)};
  r.axis = any_below(3);
  r.option = any_below(r.operation == BAG ? 3 : 2);
  r.flags = (unsigned)take(rarely() ? 256 : ALL_FLAGS + 1);
  if (r.operation == BAG && take(2)) r.offsets = new_indices(1);
  r.indices = new_indices(r.operation == BAG ? 2 - !!r.offsets : (1 + take(4)) % 4);
  if (r.operation == BAG && r.option == WG_BAG_SUM && take(2))
    r.weights = fill(keep(wg_abi_tensor_new(WG_FLOAT32, put_shape(r.indices->shape))));
  if (r.operation == STABLEHLO) choose_slices(&r);
  return r;
}

static wg_held_plan *plan_on(wg_resident *params, const request *r) {
  switch (r->operation) {
    case GATHER: return wg_abi_plan_gather(params, r->indices, r->flags, r->axis, r->option);
    case LOOKUP: return wg_abi_plan_embedding_lookup(params, r->indices, r->flags);
    case GATHER_ND: return wg_abi_plan_gather_nd(params, r->indices, r->flags, r->option);
    case GATHER_ELEMENTS: return wg_abi_plan_gather_elements(params, r->indices, r->flags, r->axis);
    case NNAPI: return wg_abi_plan_nnapi_gather(params, r->indices, r->axis);
    case BAG:
      return wg_abi_plan_embedding_bag(params, r->indices, r->flags, (wg_bag_mode)r->option,
                                       r->axis, r->offsets, r->weights);
    default:
      return wg_abi_plan_stablehlo_gather(params, r->indices, r->axis, r->lists[0], r->lists[1],
                                          r->lists[2], r->lists[3], NULL, NULL);
  }
}

// Runs a lookup job once, and beside it the same plan on the resident copy, if there is one.
static void compare_run(wg_held_job *job, const wg_held_plan *plan, const wg_held_plan *twin,
                        const request *r, bool bypass) {
  wg_resident *own = bypass ? wg_abi_plan_new_result(plan) : NULL;
  if (bypass && !own) return;
  if (own) memset(own->tensor.data, 0, own->tensor.capacity);
  wg_resident *expected = twin ? wg_abi_plan_new_result(twin) : NULL;
  const bool ran = expected && wg_abi_plan_run(twin, &expected->tensor, r->indices, r->offsets,
                                               r->weights) == WG_OK;
  wg_tensor *out = rarely() ? any_tensor() : NULL;
  const int changes_before = changes;
  const wg_tensor *made = drive(job, out, own ? (uintptr_t)own->tensor.data : 0);
  // `plan_run` plans again, and so may refuse an input that was reshaped, which a job can still
  // use.
  if (made && expected && changes == changes_before && !ran_out)
    EXPECT(ran ? same_tensors(own ? &own->tensor : made, &expected->tensor) : changes > 0);
  changes += out != NULL;
  EXPECT(made || !ran || !is_undisturbed());
  wg_abi_tensor_release(expected);
  wg_abi_tensor_release(own);
}

static void try_lookup(void) {
  const request r = any_request();
  wg_held_plan *plan = plan_on(table, &r);
  if (!plan) return;
  wg_held_plan *twin = table_is_as_made() ? plan_on(resident, &r) : NULL;
  meddle();
  EXPECT(plan->params);
  wg_held_job *job = wg_abi_job_lookup(plan, (wg_resident *)r.indices, (wg_resident *)r.offsets,
                                       (wg_resident *)r.weights);
  const bool compares = table_is_as_made();
  bool bypass = false;
  for (int runs = 1 + take(4); job && runs > 0; runs--) {
    if (take(2)) bypass = wg_abi_job_bypass(job);
    compare_run(job, plan, compares ? twin : NULL, &r, bypass);
    if (wg_is_integer(r.indices->dtype)) fill(r.indices);
    meddle();
  }
  for (wg_held_plan *any = take(2) ? twin : plan; any && rarely(); changes++) {
    wg_tensor *out = take(2) ? any_tensor() : keep(wg_abi_plan_new_result(any));
    wg_abi_plan_run(any, out, any_tensor(), r.offsets, r.weights);
  }
  wg_abi_job_release(job);
  wg_abi_plan_release(plan);
  wg_abi_plan_release(twin);
}

static void try_search(void) {
  const wg_metric metric = (wg_metric)any_below(4);
  const wg_shape shape = {2, {take(4), table->tensor.shape.dims[1]}};
  const wg_dtype dtype = metric == WG_METRIC_HAMMING ? WG_UINT8 : take(2) ? WG_INT8 : WG_FLOAT32;
  const wg_tensor *query =
      rarely() ? any_tensor() : fill(keep(wg_abi_tensor_new(dtype, put_shape(shape))));
  const wg_tensor *ids = take(2) ? new_indices(1) : NULL;
  const int64_t k = any_length();
  wg_held_search *search = wg_abi_search_new(table, query, ids, metric, k);
  if (!search) return;
  wg_held_search *twin =
      table_is_as_made() ? wg_abi_search_new(resident, query, ids, metric, k) : NULL;
  if (rarely() && wg_abi_search_run(search, any_tensor()) == WG_OK) changes++;
  const int64_t slab_bytes = rarely() ? any_length() : 8 * take(256);
  wg_held_job *job = wg_abi_job_search(search, table, slab_bytes);
  const bool released = job && rarely();
  if (released) wg_abi_search_release(search);
  const bool found = drive(job, NULL, 0);
  wg_abi_search_progress(search);
  if (twin && wg_abi_search_run(twin, &resident->tensor) == WG_OK) {
    EXPECT(found || slab_bytes < 0 || !is_undisturbed());
    EXPECT(!found || same_tensors(&wg_abi_search_ids(search)->tensor, &twin->ids->tensor));
    EXPECT(!found || same_tensors(&wg_abi_search_scores(search)->tensor, &twin->scores->tensor));
  }
  wg_abi_job_release(job);
  if (!released) wg_abi_search_release(search);
  wg_abi_search_release(twin);
}

// The fuzzers of indexes go deeper. This tries the exports' arguments, and running out of memory.
static void try_index(void) {
  wg_resident *text = take(2) ? (wg_resident *)any_tensor() : NULL;
  wg_resident *ends = take(2) ? (wg_resident *)new_indices(1) : NULL;
  wg_held_job *job = wg_abi_job_build_index(table, (wg_metric)any_below(4), text, ends,
                                            rarely() ? any_tensor() : NULL);
  if (drive(job, NULL, 0)) EXPECT(wg_abi_build_progress((build_job *)job) == 1);
  wg_abi_job_release(job);
}

// Lays out any tensors, which may be more or fewer than were announced.
static void try_layout(void) {
  held_layout *saved = wg_abi_save_new((size_t)any_below(4));
  if (!saved) return;
  for (int count = take(4); count > 0; count--) {
    wg_tensor *name = take(2) ? any_tensor() : keep(text_of(take(2) ? "a" : "b")),
              *tensor = any_tensor();
    wg_abi_save_add(saved, name, tensor, (unsigned)any_below(4), take(2) ? -1 : NAN, NAN);
  }
  if (take(2)) wg_abi_save_metadata(saved, take(2) ? any_tensor() : keep(text_of("{\"a\":\"b\"}")));
  wg_abi_save_header(saved, keep(text_of(take(2) ? "gguf" : "safetensors")));
  wg_abi_save_places(saved, (size_t)any_below(4));
  wg_abi_save_release(saved);
}

// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

#endif
