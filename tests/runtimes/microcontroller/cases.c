// Prints a line for each case: the bytes of its results in hexadecimal, or its error.
#include "cases.h"

#include "board.h"

static _Alignas(16) uint8_t arena[112 << 10];
static size_t used;

// Gives memory that is aligned to `alignment`, and to nothing larger.
static void *take(size_t bytes, size_t alignment) {
  const size_t start = (used + 15) / 16 * 16 + alignment;
  used = start + bytes;
  if (used > sizeof arena) __builtin_trap();
  return arena + start;
}

static wg_tensor with_memory(wg_tensor tensor, size_t alignment) {
  tensor.capacity = (size_t)wg_tensor_bytes(&tensor);
  tensor.data = take(tensor.capacity, alignment);
  tensor.quant.capacity = (size_t)wg_tensor_scales(&tensor);
  tensor.quant.scale = take(tensor.quant.capacity * sizeof(float), sizeof(float));
  return tensor;
}

static void print_data(const wg_tensor *tensor) {
  const uint8_t *at = tensor->data, *end = at + wg_tensor_bytes(tensor);
  while (at < end) {
    char text[129] = "";
    for (size_t i = 0; i + 1 < sizeof text && at < end; at++) {
      text[i++] = "0123456789abcdef"[*at >> 4];
      text[i++] = "0123456789abcdef"[*at & 15];
    }
    board_print(text);
  }
}

static wg_status plan_and_run(const test_case *own) {
  const wg_operands in = {own->table, own->indices, NULL, own->weights};
  const wg_index_policy policy = {.out_of_bounds = own->bounds};
  wg_plan plan;
  wg_status status = own->operation == GATHER ? wg_plan_gather(&plan, &in, own->axis, 0, policy)
                     : own->operation == LOOKUP
                         ? wg_plan_embedding_lookup(&plan, &in, true, policy)
                         : wg_plan_embedding_bag(&plan, &in, &(wg_bag_options){.mode = own->mode});
  if (status != WG_OK) return status;
  // A gather's result is aligned as little as its table is.
  wg_tensor out = with_memory(
      plan.result, own->operation == GATHER ? (uintptr_t)own->table->data % 16 : sizeof(float));
  status = wg_run(&plan, &in, &out, take(plan.workspace_bytes, sizeof(float)));
  if (status == WG_OK) print_data(&out);
  return status;
}

static wg_status search(const test_case *own) {
  const wg_nearest_request request = {own->table, own->queries, NULL, own->metric, own->k};
  size_t bytes;
  wg_status status = wg_nearest_workspace(&request, &bytes);
  if (status != WG_OK) return status;
  const wg_shape shape = {2, {own->queries->shape.dims[0], own->k}};
  wg_tensor ids = with_memory((wg_tensor){WG_INT32, .shape = shape}, sizeof(int32_t));
  wg_tensor scores = with_memory((wg_tensor){WG_FLOAT32, .shape = shape}, sizeof(float));
  status = wg_nearest(&request, take(bytes, sizeof(double)), &ids, &scores);
  if (status != WG_OK) return status;
  print_data(&ids);
  print_data(&scores);
  return WG_OK;
}

static wg_status quantize(const test_case *own) {
  const wg_quantize_options options = {.dtype = own->dtype};
  wg_tensor out;
  size_t bytes;
  wg_status status = wg_quantize_result(own->table, &options, &out, &bytes);
  if (status != WG_OK) return status;
  out = with_memory(out, sizeof(float));
  status = wg_quantize(own->table, &options, &out, take(bytes, sizeof(float)));
  if (status == WG_OK) print_data(&out);
  return status;
}

static bool flushes_subnormals(void) {
  const volatile float subnormal = 1e-40F;
  const volatile bool flushes = subnormal == 0;
  return flushes;
}

int main(void) {
#ifdef __ARM_FP
  // Start-up code does this in a program that is linked with -ffast-math.
  __asm__ volatile("vmsr fpscr, %0" : : "r"(1 << 24));
  if (!flushes_subnormals()) return 1;
#endif
  const bool flushed = flushes_subnormals();
  for (const test_case *own = CASES; own < CASES + CASE_COUNT; own++, used = 0) {
    const wg_status status = own->operation == SEARCH     ? search(own)
                             : own->operation == QUANTIZE ? quantize(own)
                                                          : plan_and_run(own);
    if (status != WG_OK) board_print(wg_error_message());
    board_print("\n");
  }
  return flushes_subnormals() != flushed;
}
