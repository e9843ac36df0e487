// Bags: the rows of each are pooled a tile at a time.
#include <string.h>

#include "kernels/kernels.h"
#include "ops/execute/execute.h"
#include "ops/execute/tiler.h"
#include "ops/indices.h"

int64_t wg_pool_workspace(const wg_plan *plan) {
  return plan->params.dtype == WG_FLOAT32 ? 0 : WG_TILER_ROWS * plan->run * (int64_t)sizeof(float);
}

typedef struct {
  const wg_plan *plan;
  const wg_operands *in;
  wg_rows rows;
  wg_tiler tiler;
  float weights[WG_TILE_ROWS];  // of the rows in the tile
  float *out;                   // the current bag's row
  size_t pooled;                // how many rows are in it
} pooling;

// Takes the next ids before `end`, and leaves in the tile the rows that count towards the bag.
static size_t take_members(pooling *state, size_t end) {
  wg_rows *rows = &state->rows;
  const float *weights = state->in->weights ? state->in->weights->data : NULL;
  const size_t first = rows->done;
  const size_t count = wg_rows_next(rows, end - first);
  const int64_t padding = state->plan->bag.padding_index;
  size_t members = 0;
  for (size_t i = 0; i < count; i++) {
    const int64_t row = rows->tile[i];
    if (row < 0 || row == padding) continue;
    if (weights) state->weights[members] = weights[first + i];
    rows->tile[members++] = row;
  }
  return members;
}

static void pool_members(pooling *state, size_t count) {
  const wg_tile *tile = &state->tiler.tile;
  const bool maxima = state->plan->bag.mode == WG_BAG_MAX;
  const size_t max = state->tiler.max_rows;
  for (size_t first = 0; first < count; first += tile->count, state->pooled += tile->count) {
    wg_tiler_take(&state->tiler, state->rows.tile + first,
                  count - first < max ? count - first : max);
    if (maxima && state->pooled == 0)
      memcpy(state->out, tile->values.rows[0], tile->width * sizeof(float));
    wg_pool(state->out, tile, maxima, state->in->weights ? state->weights + first : NULL);
  }
}

// Gives the position of the first id after a bag.
static size_t bag_end(const pooling *state, size_t bag, size_t bags) {
  const wg_tensor *offsets = state->in->offsets;
  if (bag + 1 == bags) return state->plan->index_count;
  if (offsets) return (size_t)wg_index_at(offsets->dtype, offsets->data, bag + 1);
  return state->rows.done + (size_t)state->plan->indices.shape.dims[1];
}

static void execute(const wg_plan *plan, const wg_operands *in, const wg_tensor *result,
                    void *workspace, bool in_range) {
  (void)in_range;
  float *out = result->data;
  const size_t width = plan->row.width;
  const size_t bags = (size_t)plan->result.shape.dims[0];
  pooling state = {.plan = plan, .in = in};
  wg_rows_of_plan(&state.rows, plan, in);
  wg_tiler_start(&state.tiler, &state.rows,
                 plan->bag.mode == WG_BAG_MAX ? WG_FOR_MAXIMA : WG_FOR_SUMS, workspace);
  for (size_t bag = 0; bag < bags; bag++, out += width) {
    state.out = memset(out, 0, width * sizeof *out);
    state.pooled = 0;
    for (const size_t end = bag_end(&state, bag, bags); state.rows.done < end;) {
      pool_members(&state, take_members(&state, end));
    }
    if (plan->bag.mode == WG_BAG_MEAN && state.pooled > 1)
      wg_divide(out, width, (float)state.pooled);
    if (plan->bag.normalize) wg_normalize(out, width);
  }
}

const wg_executor wg_pool_executor = {WG_ACTION_POOL, wg_check_bags, execute};
