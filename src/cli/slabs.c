#include "cli/slabs.h"

#include "cli/progress.h"

wg_status cli_each_slab(cli_input *input, int64_t row_bytes, cli_slab_work *work, void *job) {
  const wg_stored *table = input->table;
  const int64_t rows = table->tensor.shape.dims[0];
  const int64_t group = wg_rows_per_group(table);
  const int64_t most = (CLI_PIECE_BYTES / group / (row_bytes + 1) + 1) * group;
  const int64_t step = wg_least(most, wg_rows_per_slab(table, CLI_PIECE_BYTES));
  for (int64_t first = 0; first < rows; first += step) {
    cli_progress(first, rows, "rows");
    wg_tensor slab;
    wg_status status = wg_read_range(&input->source, table, first, step, &slab);
    if (status == WG_OK) status = work(job, &slab, first);
    wg_free_read_tensor(&slab);
    WG_TRY(status);
  }
  return WG_OK;
}
