// Looks up rows of an int8 table that stays in flash. Nothing here or in the library uses a heap.
#include <wasm_gather.h>

#include "board.h"

enum { ROWS = 3, WIDTH = 4 };

static const int8_t CODES[ROWS][WIDTH] = {{1, 2, 3, 4}, {10, 20, 30, 40}, {-128, -2, 2, 126}};
static const float SCALES[ROWS] = {1, 2, 0.5F};

// The library never writes to its inputs, so the casts are safe.
static const wg_tensor TABLE = {
    .dtype = WG_INT8,
    .shape = {2, {ROWS, WIDTH}},
    .quant = {.form = WG_QUANT_PER_AXIS, .axis = 0, .scale = (float *)SCALES, .capacity = ROWS},
    .data = (void *)CODES,
    .capacity = sizeof CODES,
};

// The values of this table are all whole numbers.
static void print_row(const float *row) {
  for (int i = 0; i < WIDTH; i++) {
    board_print_int((int)row[i]);
    board_print(i + 1 < WIDTH ? " " : "\n");
  }
}

static void print_error(void) {
  board_print(wg_error_message());
  board_print("\n");
}

int main(void) {
  int32_t id = 0;
  const wg_tensor ids = {.dtype = WG_INT32, .shape = {1, {1}}, .data = &id, .capacity = sizeof id};
  const wg_operands in = {.params = &TABLE, .indices = &ids};
  static wg_plan plan;
  if (wg_plan_embedding_lookup(&plan, &in, true, (wg_index_policy){0}) != WG_OK) {
    print_error();
    return 1;
  }

  float row[WIDTH];
  wg_tensor out = {.dtype = WG_FLOAT32, .data = row, .capacity = sizeof row};
  for (id = 1; id <= ROWS; id++) {
    if (wg_run(&plan, &in, &out, NULL) == WG_OK) {
      print_row(row);
    } else {
      print_error();
    }
  }
  return 0;
}
