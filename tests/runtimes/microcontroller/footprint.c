// Runs one OPERATION on an int8 table, in ways that succeed and ways that fail, and prints the most
// stack that it took. The linker drops the other operations.
#include <wasm_gather.h>

#include "board.h"

enum { ROWS = 4, WIDTH = 40, IDS = 2 };

static const int8_t CODES[ROWS][WIDTH] = {{1}, {2}, {3}, {4}};
static const float SCALES[ROWS] = {1, 2, 3, 4};
static const wg_tensor TABLE = {
    WG_INT8,
    {2, {ROWS, WIDTH}},
    {WG_QUANT_PER_AXIS, .scale = (float *)SCALES, .capacity = ROWS},
    (void *)CODES,
    sizeof CODES,
};

// The caller's memory is on the stack of `main`, so that all static RAM is the library's.
typedef struct {
  wg_plan plan;
  wg_operands in;
  wg_index_policy policy;
  wg_bag_options bag;
  wg_nearest_request request;
  wg_tensor ids, query, out, found;
  int64_t id_values[IDS];
  float values[IDS * WIDTH], scales[IDS * WIDTH];
  int32_t found_values[IDS];
  double workspace[512];
} memory;

static inline wg_status run(memory *own, wg_status planned) {
  own->out.dtype = own->plan.result.dtype;
  return planned == WG_OK ? wg_run(&own->plan, &own->in, &own->out, own->workspace) : planned;
}

static inline wg_status gather(memory *own) {
  return run(own, wg_plan_gather(&own->plan, &own->in, 0, 0, own->policy));
}

static inline wg_status lookup(memory *own) {
  return run(own, wg_plan_embedding_lookup(&own->plan, &own->in, true, own->policy));
}

static inline wg_status bag(memory *own) {
  own->bag = (wg_bag_options){.normalize = true, .policy = own->policy};
  return run(own, wg_plan_embedding_bag(&own->plan, &own->in, &own->bag));
}

static inline wg_status search(memory *own) {
  own->ids.shape.rank = 1;
  own->ids.shape.dims[0] = IDS;
  return wg_nearest(&own->request, own->workspace, &own->found, &own->out);
}

// Fills the free RAM with a pattern, and then finds the lowest word that the operation changed.
__attribute__((noinline)) static int stack_of(wg_status (*volatile operation)(memory *),
                                              memory *own, wg_status *status) {
  extern uint32_t bss_end[];
  const uint32_t paint = 0xa5c3e187;
  volatile uint32_t *top, *word;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (word = bss_end; word < top; word++) *word = paint;
  *status = operation(own);
  for (word = bss_end; *word == paint;) word++;
  return (int)((uintptr_t)top - (uintptr_t)word);
}

int main(void) {
  memory own = {
      .in = {&TABLE, &own.ids},
      .request = {&TABLE, &own.query, &own.ids, WG_METRIC_COSINE, IDS},
      .query = {WG_INT8, {1, {WIDTH}}, .data = (void *)CODES, .capacity = WIDTH},
      .out = {WG_FLOAT32, .quant = {.scale = own.scales, .capacity = IDS * WIDTH},
              .data = own.values, .capacity = sizeof own.values},
      .found = {WG_INT32, .data = own.found_values, .capacity = sizeof own.found_values},
  };
  int most = 0, failures = 0;
  for (int way = 0; way < 4; way++) {
    // The longest number makes the deepest message.
    own.id_values[1] = way & 1 ? INT64_MIN : ROWS - 1;
    own.policy.out_of_bounds = way & 2 ? WG_BOUNDS_ZERO : WG_BOUNDS_ERROR;
    own.ids = (wg_tensor){
        WG_INT64, {2, {1, IDS}}, .data = own.id_values, .capacity = sizeof own.id_values};
    wg_status status;
    const int bytes = stack_of(OPERATION, &own, &status);
    if (bytes > most) most = bytes;
    if (status != WG_OK && (status != WG_INDEX_OUT_OF_BOUNDS || !(way & 1))) return 1;
    failures += status != WG_OK;
  }
  board_print_int(most);
  return failures == 0;
}
