#include <stdio.h>
#include <wasm_gather.h>

int main(void) {
  // Three rows of int8, with a scale for each.
  int8_t codes[3][2] = {{1, 2}, {3, 4}, {5, -6}};
  float scales[3] = {1, 2, 0.5F};
  const wg_tensor table = {
      .dtype = WG_INT8,
      .shape = {2, {3, 2}},
      .quant = {.form = WG_QUANT_PER_AXIS, .axis = 0, .scale = scales, .capacity = 3},
      .data = codes,
      .capacity = sizeof codes,
  };
  int32_t id = 0;
  const wg_tensor ids = {.dtype = WG_INT32, .shape = {1, {1}}, .data = &id, .capacity = sizeof id};
  const wg_operands in = {.params = &table, .indices = &ids};

  // Plan once...
  wg_plan plan;
  if (wg_plan_embedding_lookup(&plan, &in, true, (wg_index_policy){0}) != WG_OK) {
    puts(wg_error_message());
    return 1;
  }

  // ...and run it for each id. A lookup needs no workspace.
  float row[2];
  wg_tensor out = {.dtype = plan.result.dtype, .data = row, .capacity = sizeof row};
  for (id = 1; id <= 3; id++) {
    if (wg_run(&plan, &in, &out, NULL) == WG_OK) {
      printf("%g %g\n", row[0], row[1]);
    } else {
      puts(wg_error_message());
    }
  }
  return 0;
}
