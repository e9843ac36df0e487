// Lookups that decode: each stored row goes straight into the result as float32.
#include <string.h>

#include "ops/execute/execute.h"
#include "ops/execute/rows.h"

static void execute(const wg_plan *plan, const wg_operands *in, const wg_tensor *result,
                    void *workspace, bool in_range) {
  (void)workspace, (void)in_range;
  float *out = result->data;
  const size_t width = plan->row.width;
  wg_rows rows;
  wg_rows_of_plan(&rows, plan, in);
  for (size_t count; (count = wg_rows_next(&rows, WG_TILE_ROWS)) > 0;) {
    for (size_t i = 0; i < count; i++, out += width) {
      if (rows.tile[i] < 0) {
        memset(out, 0, width * sizeof *out);
      } else {
        wg_decode_row(&rows, rows.tile[i], out);
      }
    }
  }
}

const wg_executor wg_decode_executor = {WG_ACTION_DECODE, .execute = execute};
