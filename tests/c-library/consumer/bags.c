// Prints the bits of a weighted sum and a mean, which fused or reordered arithmetic would change.
// It is both C and C++.
#include <stdio.h>
#include <string.h>
#include <wasm_gather.h>

#ifdef IN_CONSUMER
#if __has_include("tensor/error.h")
#error private headers are on the include path
#endif
#if !defined(__FAST_MATH__) || defined(__wasm_simd128__)
#error private flags have reached this file
#endif
#endif

enum { ROWS = 7, WIDTH = 67 };

static int8_t codes[ROWS * WIDTH];
static int32_t ids[ROWS] = {6, 0, 1, 5, 2, 4, 3};
static float scales[ROWS] = {0.1F, 0.3F, 0.7F, 1.1F, 1.3F, 1.7F, 1.9F};
static float workspace[4096];

static wg_tensor matrix(wg_dtype dtype, int64_t rows, int64_t width, void *data, size_t bytes) {
  wg_tensor tensor;
  memset(&tensor, 0, sizeof tensor);
  tensor.dtype = dtype;
  tensor.shape.rank = 2;
  tensor.shape.dims[0] = rows;
  tensor.shape.dims[1] = width;
  tensor.data = data;
  tensor.capacity = bytes;
  return tensor;
}

static void print_bag(const wg_operands *in, wg_bag_mode mode) {
  uint32_t bits[WIDTH];
  wg_tensor out = matrix(WG_FLOAT32, 1, WIDTH, bits, sizeof bits);
  wg_plan plan;
  wg_bag_options options;
  memset(&options, 0, sizeof options);
  options.mode = mode;
  if (wg_plan_embedding_bag(&plan, in, &options) != WG_OK ||
      wg_run(&plan, in, &out, workspace) != WG_OK) {
    puts(wg_error_message());
    return;
  }
  for (int i = 0; i < WIDTH; i++) printf("%u\n", (unsigned)bits[i]);
}

int main(void) {
  for (int i = 0; i < ROWS * WIDTH; i++) codes[i] = (int8_t)(i * 37 % 255 - 127);
  wg_tensor table = matrix(WG_INT8, ROWS, WIDTH, codes, sizeof codes);
  table.quant.form = WG_QUANT_PER_AXIS;
  table.quant.scale = scales;
  table.quant.capacity = ROWS;
  const wg_tensor bag = matrix(WG_INT32, 1, ROWS, ids, sizeof ids);
  const wg_tensor weights = matrix(WG_FLOAT32, 1, ROWS, scales, sizeof scales);
  wg_operands in = {&table, &bag, NULL, &weights};
  print_bag(&in, WG_BAG_SUM);
  in.weights = NULL;
  print_bag(&in, WG_BAG_MEAN);
  return 0;
}
