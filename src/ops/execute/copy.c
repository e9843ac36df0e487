// The raw gathers: each run is copied as it is.
#include <string.h>

#include "kernels/kernels.h"
#include "ops/execute/execute.h"
#include "ops/execute/walk.h"
#include "tensor/dtype.h"
#include "tensor/tensor.h"

// Replaces zeroed result elements with their zero points, so that they decode to 0.
static void write_zero_points(const wg_tensor *out, int64_t first, int64_t count) {
  if (out->quant.form == WG_QUANT_NONE || !out->quant.zero_point) return;
  for (int64_t element = first; element < first + count; element++) {
    const int32_t zero = out->quant.zero_point[wg_scale_index(out, element)];
    wg_write_integer(out->dtype, out->data, element, zero);
  }
}

static uint8_t *copy_runs(const wg_plan *plan, uint8_t *to, wg_runs runs, size_t count) {
  if (count < 2 || !wg_prefetch_pays(WG_PREFETCH_COPIES, plan->params_bytes, runs.width)) {
    wg_copy_runs(to, &runs, count);
    return to + count * runs.width;
  }
  for (size_t now; count > 0; count -= now) {
    now = count < WG_PREFETCH_RUNS ? count : WG_PREFETCH_RUNS;
    wg_prefetch_runs(&runs, now);
    wg_copy_runs(to, &runs, now);
    runs.ids += now * runs.id_step;
    runs.base += now * runs.base_step;
    to += now * runs.width;
  }
  return to;
}

// If each run is selected by one index that is in range, the kernel reads the indices in place.
static void copy_by_indices(wg_walk *walk, wg_runs runs, uint8_t *to) {
  const wg_plan *plan = walk->plan;
  const size_t count = (size_t)wg_inner_loop(plan)->extent;
  const size_t words = wg_dtypes[plan->indices.dtype].block_bytes / 4U;
  const uint32_t *ids =
      (const uint32_t *)walk->indices + words * (size_t)plan->components[0].index_offset;
  const uint8_t *data = runs.base;
  const size_t unit_bytes = runs.stride;
  runs.id_step = words * (size_t)wg_inner_loop(plan)->index_stride;
  runs.base_step = unit_bytes * (size_t)wg_inner_loop(plan)->source_stride;
  runs.stride *= (size_t)plan->components[0].source_stride;
  for (; !walk->done; wg_walk_next_line(walk)) {
    runs.base = data + (size_t)walk->source * unit_bytes;
    runs.ids = ids + (size_t)walk->index * words;
    to = copy_runs(plan, to, runs, count);
  }
}

static void copy_by_offsets(wg_walk *walk, wg_runs runs, const wg_tensor *out, bool all_present) {
  const wg_plan *plan = walk->plan;
  int64_t offsets[WG_BATCH];
  uint8_t *to = out->data;
  runs.id_step = 2;
  for (size_t count; (count = wg_walk_offsets(walk, offsets, WG_BATCH)) > 0;) {
    for (size_t i = 0; i < count; i++) {
      const size_t present = all_present ? count : wg_count_present(offsets + i, count - i);
      runs.ids = (const uint32_t *)(offsets + i);
      to = copy_runs(plan, to, runs, present);
      i += present;
      if (i == count) break;
      memset(to, 0, runs.width);
      write_zero_points(
          out, (int64_t)((size_t)(to - (uint8_t *)out->data) / runs.width) * plan->run, plan->run);
      to += runs.width;
    }
  }
}

// Copies packed runs that start or end in the middle of a byte.
static void copy_bits(wg_walk *walk, const uint8_t *data, const wg_tensor *out) {
  const wg_plan *plan = walk->plan;
  const int64_t bits = wg_element_bits(out->dtype);
  int64_t offsets[WG_BATCH];
  int64_t element = 0;
  memset(out->data, 0, plan->result_bytes);
  for (size_t count; (count = wg_walk_offsets(walk, offsets, WG_BATCH)) > 0;) {
    for (size_t i = 0; i < count; i++, element += plan->run) {
      if (offsets[i] < 0) {
        write_zero_points(out, element, plan->run);
      } else {
        wg_copy_bits(out->data, (uint64_t)(element * bits), data,
                     (uint64_t)(offsets[i] * plan->unit * bits), (uint64_t)(plan->run * bits));
      }
    }
  }
}

static void execute(const wg_plan *plan, const wg_operands *in, const wg_tensor *out,
                    void *workspace, bool in_range) {
  (void)workspace;
  if (plan->blank) {
    memset(out->data, 0, plan->result_bytes);
    write_zero_points(out, 0, wg_tensor_elements(out));
    return;
  }
  wg_walk walk;
  wg_walk_start(&walk, plan, in->indices->data);
  if (!wg_fills_blocks(out->dtype, plan->unit)) {
    copy_bits(&walk, in->params->data, out);
    return;
  }
  const wg_runs runs = {
      .base = in->params->data,
      .stride = plan->unit_bytes,
      .width = plan->run_bytes,
  };
  if (in_range && plan->component_count == 1 && wg_dtypes[plan->indices.dtype].block_bytes >= 4) {
    copy_by_indices(&walk, runs, out->data);
  } else {
    copy_by_offsets(&walk, runs, out, in_range || plan->policy.out_of_bounds != WG_BOUNDS_ZERO);
  }
}

const wg_executor wg_copy_executor = {WG_ACTION_COPY, .execute = execute};
