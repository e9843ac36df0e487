// Quantising, searching and pooling through the C interface, on memory of exactly the sizes that it
// asks for. Values are compared with NumPy's in tests/search.
#include <math.h>

#include "check.h"

enum { ROWS = 37, BEST = 3 };

static void give_memory(wg_tensor *tensor) {
  tensor->capacity = (size_t)wg_tensor_bytes(tensor);
  tensor->data = random_bytes(tensor->capacity);
  tensor->quant.capacity = (size_t)wg_tensor_scales(tensor);
  tensor->quant.scale = random_bytes(tensor->quant.capacity * sizeof(float));
}

static void free_memory(const wg_tensor *tensor) {
  free(tensor->data);
  free(tensor->quant.scale);
}

static wg_tensor random_table(int64_t width) {
  wg_tensor table = {.dtype = WG_FLOAT32, .shape = {2, {ROWS, width}}};
  give_memory(&table);
  for (size_t at = 0; at < table.capacity; at += sizeof(float)) {
    const float value = (float)random_below(2001) / 1000 - 1;
    memcpy((char *)table.data + at, &value, sizeof value);
  }
  return table;
}

static wg_tensor quantized(const wg_tensor *table, wg_quantize_options options) {
  wg_tensor result;
  size_t bytes;
  CHECK(wg_quantize_result(table, &options, &result, &bytes) == WG_OK);
  give_memory(&result);
  void *workspace = random_bytes(bytes);
  result.capacity--;
  CHECK_FAILS(wg_quantize(table, &options, &result, workspace), WG_INVALID_ARGUMENT,
              "capacity of out");
  result.capacity++;
  CHECK(wg_quantize(table, &options, &result, workspace) == WG_OK);
  free(workspace);
  return result;
}

static wg_tensor last_row(const wg_tensor *table) {
  const size_t bytes = table->capacity / ROWS;
  return (wg_tensor){table->dtype,
                     {1, {table->shape.dims[1]}},
                     .data = (char *)table->data + (ROWS - 1) * bytes,
                     .capacity = bytes};
}

// The last row is the one that a kernel could read past, and it is nearest to itself.
static void check_search(const wg_tensor *table, const wg_tensor *query, wg_metric metric,
                         const wg_tensor *ids) {
  const wg_nearest_request request = {table, query, ids, metric, BEST};
  size_t bytes;
  CHECK(wg_nearest_workspace(&request, &bytes) == WG_OK);
  void *workspace = random_bytes(bytes);
  int32_t best[BEST] = {-1};
  float scores[BEST];
  wg_tensor found = {WG_INT32, .data = best, .capacity = sizeof best - 1};
  wg_tensor scored = {WG_FLOAT32, .data = scores, .capacity = sizeof scores};
  CHECK_FAILS(wg_nearest(&request, workspace, &found, &scored), WG_INVALID_ARGUMENT, "of a result");
  CHECK(best[0] == -1);
  found.capacity++;
  CHECK(wg_nearest(&request, workspace, &found, &scored) == WG_OK);
  CHECK(best[0] == ROWS - 1 && found.shape.rank == 1 && scored.shape.dims[0] == BEST);
  free(workspace);
}

// A bag of the last row, twice, has that row as its mean.
static void check_bag(const wg_tensor *table, const float *row) {
  int32_t twice[] = {ROWS - 1, ROWS - 1};
  const wg_tensor ids = {WG_INT32, {2, {1, 2}}, .data = twice, .capacity = sizeof twice};
  const wg_operands in = {.params = table, .indices = &ids};
  wg_plan plan;
  CHECK(wg_plan_embedding_bag(&plan, &in, &(wg_bag_options){0}) == WG_OK);
  wg_tensor out = plan.result;
  give_memory(&out);
  void *workspace = random_bytes(plan.workspace_bytes);
  CHECK(wg_run(&plan, &in, &out, workspace) == WG_OK);
  for (int64_t i = 0; i < table->shape.dims[1]; i++)
    CHECK(fabsf(((float *)out.data)[i] - row[i]) < 0.13F);
  free(workspace);
  free_memory(&out);
}

static void check_dtype(int64_t width, wg_quantize_options options) {
  static int32_t some[] = {5, ROWS - 1, 0, 5, 20};
  const wg_tensor ids = {WG_INT32, {1, {COUNT(some)}}, .data = some, .capacity = sizeof some};
  const wg_tensor floats = random_table(width);
  const wg_tensor table = quantized(&floats, options);
  const bool bits = options.dtype == WG_BOOL;
  const wg_tensor query = last_row(bits ? &table : &floats);
  for (int metric = WG_METRIC_COSINE; metric <= WG_METRIC_HAMMING; metric++) {
    if (bits != (metric == WG_METRIC_HAMMING)) continue;
    check_search(&table, &query, (wg_metric)metric, NULL);
    check_search(&table, &query, (wg_metric)metric, &ids);
  }
  if (!bits) check_bag(&table, query.data);
  free_memory(&floats);
  free_memory(&table);
}

// Such a table and query take more workspace, since they are scored as doubles.
static void check_wide(int64_t width, wg_dtype dtype) {
  wg_tensor table = {.dtype = dtype, .shape = {2, {ROWS, width}}};
  give_memory(&table);
  for (size_t at = 0; dtype == WG_FLOAT64 && at < table.capacity; at += sizeof(double))
    memcpy((char *)table.data + at, &(double){random_below(2001) - 1000.0}, sizeof(double));
  const wg_tensor query = last_row(&table);
  check_search(&table, &query, WG_METRIC_COSINE, NULL);
  check_search(&table, &query, WG_METRIC_L2, NULL);
  free_memory(&table);
}

int main(void) {
  static const wg_quantize_options any_width[] = {
      {WG_FLOAT32, 0}, {WG_FLOAT16, 0}, {WG_BFLOAT16, 0}, {WG_BOOL, 0},  {WG_INT8, 0},
      {WG_INT8, 32},   {WG_INT8, 5},    {WG_INT4, 0},     {WG_INT4, 64}, {WG_INT4, 3}};
  for (int64_t width = 60; width <= 97; width++) {
    check_wide(width, WG_FLOAT64);
    check_wide(width, WG_INT32);
    for (size_t i = 0; i < COUNT(any_width); i++) check_dtype(width, any_width[i]);
    for (int dtype = WG_Q4_0; dtype <= WG_Q8_0 && width % 32 == 0; dtype++) {
      check_dtype(width, (wg_quantize_options){(wg_dtype)dtype, 0});
    }
  }
  return 0;
}
