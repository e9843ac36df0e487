// However the tiler brings a table's rows to the kernels, a bag and a search must give what they
// give on the decoded table. Every allocation is exact, so ASan sees a kernel step past a row's
// end.
#include <math.h>

#include "check.h"
#include "kernels/kernels.h"
#include "ops/execute/rows.h"
#include "ops/row_layout.h"

enum { ROWS = 41, BEST = 2, QUERIES = WG_BATCHED_QUERIES + 1 };
enum { ZERO_POINTS = 1, BIASES = 2 };

static float *random_floats(size_t count) {
  float *values = random_bytes(count * sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = (float)random_below(2001) / 1000 - 1;
  return values;
}

static wg_tensor floats_of(int64_t rows, int64_t width) {
  const size_t count = (size_t)(rows * width);
  return (wg_tensor){WG_FLOAT32,
                     {2, {rows, width}},
                     .data = random_floats(count),
                     .capacity = count * sizeof(float)};
}

// One bag of every row, the last one first.
static float *bag_of(const wg_tensor *table, wg_bag_mode mode, const wg_tensor *weights) {
  int32_t all[ROWS];
  for (int32_t i = 0; i < ROWS; i++) all[i] = ROWS - 1 - i;
  const wg_tensor ids = {WG_INT32, {2, {1, ROWS}}, .data = all, .capacity = sizeof all};
  const wg_operands in = {table, &ids, .weights = weights};
  wg_plan plan;
  CHECK(wg_plan_embedding_bag(&plan, &in, &(wg_bag_options){.mode = mode}) == WG_OK);
  wg_tensor out = floats_of(1, table->shape.dims[1]);
  void *workspace = random_bytes(plan.workspace_bytes);
  CHECK(wg_run(&plan, &in, &out, workspace) == WG_OK);
  free(workspace);
  return out.data;
}

static void check_bag(const wg_tensor *table, const wg_tensor *decoded, wg_bag_mode mode,
                      bool weighted) {
  const wg_tensor weights = floats_of(1, ROWS);
  float *given = bag_of(table, mode, weighted ? &weights : NULL);
  float *expected = bag_of(decoded, mode, weighted ? &weights : NULL);
  for (int64_t i = 0; i < table->shape.dims[1]; i++)
    CHECK(given[i] == expected[i] || (isnan(given[i]) && isnan(expected[i])));
  free(given);
  free(expected);
  free(weights.data);
}

typedef struct {
  int32_t ids[QUERIES * BEST];
} hits;

static hits hits_of(const wg_tensor *table, const wg_tensor *query, wg_metric metric) {
  const wg_nearest_request request = {table, query, NULL, metric, BEST};
  size_t bytes;
  CHECK(wg_nearest_workspace(&request, &bytes) == WG_OK);
  void *workspace = random_bytes(bytes);
  hits best = {0};
  float scores[QUERIES * BEST];
  CHECK(wg_nearest(&request, workspace,
                   &(wg_tensor){WG_INT32, .data = best.ids, .capacity = sizeof best.ids},
                   &(wg_tensor){WG_FLOAT32, .data = scores, .capacity = sizeof scores}) == WG_OK);
  free(workspace);
  return best;
}

static void check_search(const wg_tensor *table, const wg_tensor *decoded, int64_t queries) {
  const wg_tensor query = floats_of(queries, table->shape.dims[1]);
  const wg_metric metric = (wg_metric)random_below(WG_METRIC_HAMMING);
  const hits given = hits_of(table, &query, metric), expected = hits_of(decoded, &query, metric);
  CHECK(memcmp(&given, &expected, sizeof given) == 0);
  free(query.data);
}

// `block` is 0 for a scale for each row.
static void check_table(wg_dtype dtype, int64_t width, int64_t block, int extras) {
  wg_tensor table = {.dtype = dtype, .shape = {2, {ROWS, width}}};
  if (wg_is_integer(dtype)) {
    table.quant =
        (wg_quant){block ? WG_QUANT_BLOCKED : WG_QUANT_PER_AXIS, block > 0, .block_size = block};
    const size_t count = table.quant.capacity = (size_t)wg_tensor_scales(&table);
    table.quant.scale = random_floats(count);
    if (extras & BIASES) table.quant.bias = random_floats(count);
    if (extras & ZERO_POINTS) table.quant.zero_point = random_bytes(count * sizeof(int32_t));
    for (size_t i = 0; extras & ZERO_POINTS && i < count; i++) table.quant.zero_point[i] %= 200;
  }
  table.capacity = (size_t)wg_tensor_bytes(&table);
  uint8_t *bytes = table.data = random_bytes(table.capacity);
  // Without this bit in any byte, every float is finite.
  for (size_t i = 0; !wg_is_integer(dtype) && i < table.capacity; i++) bytes[i] &= 0xbf;

  const wg_tensor decoded = floats_of(ROWS, width);
  const wg_row_layout layout = wg_row_layout_of(&table);
  for (int64_t row = 0; row < ROWS; row++)
    wg_decode_row(&(wg_rows){.table = &table, .layout = &layout}, row,
                  (float *)decoded.data + row * width);
  check_bag(&table, &decoded, WG_BAG_SUM, false);
  check_bag(&table, &decoded, WG_BAG_SUM, true);
  check_bag(&table, &decoded, WG_BAG_MAX, false);
  check_search(&table, &decoded, 1);
  check_search(&table, &decoded, QUERIES);
  void *const all[] = {bytes, decoded.data, table.quant.scale, table.quant.zero_point,
                       table.quant.bias};
  for (size_t i = 0; i < COUNT(all); i++) free(all[i]);
}

int main(void) {
  static const int64_t widths[] = {1,  7,  15, 16, 17, 18, 23,  31,  32,  33,
                                   34, 47, 50, 64, 66, 99, 256, 514, 1280};
  static const int64_t blocks[] = {0, 16, 32, 48};
  for (wg_dtype dtype = 0; dtype < WG_DTYPE_COUNT; dtype++) {
    // Those that exceed float32 are scored in their own precision.
    if (!wg_kernels[dtype].decode || wg_exceeds_float32(dtype)) continue;
    for (size_t w = 0; w < COUNT(widths); w++) {
      if (wg_holds_scales(dtype) && !wg_fills_blocks(dtype, widths[w])) continue;
      const size_t forms = wg_is_integer(dtype) && widths[w] < 1000 ? 4 * COUNT(blocks) : 1;
      for (size_t form = 0; form < forms; form++)
        check_table(dtype, widths[w], blocks[form / 4], form % 4);
    }
  }
  return 0;
}
