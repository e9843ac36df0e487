// Runs every kind of kernel on every dtype that decodes, and prints a digest of each result.
// projects.mjs does the same with the WebAssembly module.
#include <stdio.h>
#include <wasm_gather.h>

enum { ROWS = 9, WIDTH = 256, ROOM = ROWS * WIDTH };

static double noise[ROOM], data[ROOM], workspace[1 << 16];
static float scales[ROWS], query[WIDTH], result_scales[ROOM];
static int32_t ids[ROWS] = {8, 0, 7, 1, 6, 2, 5, 3, 4}, best[ROWS];

static void print(wg_status status, const wg_tensor *result) {
  uint32_t digest = 0;
  for (int64_t i = 0; status == WG_OK && i < wg_tensor_bytes(result); i++) {
    digest = digest * 31 + ((const uint8_t *)result->data)[i];
  }
  printf(" %u", (unsigned)digest);
}

static void decode_and_pool(const wg_tensor *table) {
  const wg_tensor bag = {WG_INT32, {2, {1, ROWS}}, {0}, ids, sizeof ids};
  const wg_operands in = {table, &bag, NULL, NULL};
  wg_tensor out = {WG_FLOAT32, {0}, {0}, data, sizeof data};
  wg_plan plan;
  wg_plan_embedding_lookup(&plan, &in, true, (wg_index_policy){0});
  print(wg_run(&plan, &in, &out, workspace), &out);
  for (wg_bag_mode mode = WG_BAG_MEAN; mode <= WG_BAG_MAX; mode++) {
    wg_plan_embedding_bag(&plan, &in,
                          &(wg_bag_options){.mode = mode, .normalize = mode == WG_BAG_SUM});
    print(wg_run(&plan, &in, &out, workspace), &out);
  }
}

static void search(const wg_tensor *table) {
  const wg_tensor vector = {WG_FLOAT32, {1, {WIDTH}}, {0}, query, sizeof query};
  wg_tensor found = {WG_INT32, {0}, {0}, best, sizeof best};
  wg_tensor scores = {WG_FLOAT32, {0}, {0}, data, sizeof data};
  for (wg_metric metric = WG_METRIC_COSINE; metric <= WG_METRIC_L2; metric++) {
    const wg_nearest_request request = {table, &vector, NULL, metric, ROWS};
    print(wg_nearest(&request, workspace, &found, &scores), &scores);
  }
}

static void quantize(const wg_tensor *table) {
  const wg_dtype targets[] = {WG_INT8, WG_INT4,    WG_Q4_1,     WG_Q5_0,
                              WG_Q8_0, WG_FLOAT16, WG_BFLOAT16, WG_BOOL};
  for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
    const wg_quantize_options options = {targets[i], 0};
    wg_tensor out;
    size_t workspace_bytes;
    wg_quantize_result(table, &options, &out, &workspace_bytes);
    out.data = data;
    out.capacity = sizeof data;
    out.quant.scale = result_scales;
    out.quant.capacity = ROOM;
    print(wg_quantize(table, &options, &out, workspace), &out);
  }
}

int main(void) {
  // With one bit of each byte clear, floats of every width are finite, and some are subnormal.
  uint32_t state = 1;
  for (size_t i = 0; i < ROOM * sizeof(double); i++) {
    state = state * 1664525 + 1013904223;
    ((uint8_t *)noise)[i] = (uint8_t)(state >> 24 & 0xbf);
  }
  for (int i = 0; i < ROWS; i++) scales[i] = (float)(i + 1) * 0.1F;
  for (int i = 0; i < WIDTH; i++) query[i] = (float)(i * 37 % 101 - 50) * 0.3F;

  for (wg_dtype dtype = 0; dtype < WG_DTYPE_COUNT; dtype++) {
    if (dtype == WG_FLOAT64 || (dtype >= WG_COMPLEX64 && dtype <= WG_UINT32)) continue;
    wg_tensor table = {dtype, {2, {ROWS, WIDTH}}, {0}, noise, sizeof noise};
    if ((dtype >= WG_INT16 && dtype <= WG_INT2) || dtype == WG_UINT2) {
      table.quant = (wg_quant){.form = WG_QUANT_PER_AXIS, .scale = scales, .capacity = ROWS};
    }
    printf("%d %lld", (int)dtype, (long long)wg_tensor_bytes(&table));
    decode_and_pool(&table);
    search(&table);
    quantize(&table);
    puts("");
  }
  return 0;
}
