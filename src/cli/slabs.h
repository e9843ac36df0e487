// Work on all of a table, which goes by in slabs of rows so that it need not fit in memory.
#ifndef WG_CLI_SLABS_H
#define WG_CLI_SLABS_H

#include "cli/input.h"

// `first` is the position of the slab's first row in the table.
typedef wg_status cli_slab_work(void *job, const wg_tensor *slab, int64_t first);

// `row_bytes` is the most memory that the work takes for each row. The table has rank 1 or more.
wg_status cli_each_slab(cli_input *input, int64_t row_bytes, cli_slab_work *work, void *job);

#endif
