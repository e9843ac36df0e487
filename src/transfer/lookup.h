// Looking up rows of a table that stays in its source. The host plans a gather on axis 0, a lookup
// or a bag on the stored tensor, which has no data. Then:
//
//   1. `wg_lookup_begin` starts a transfer of the rows that the plan needs.
//   2. The host completes the transfer.
//   3. `wg_lookup_replan` gives the plan that has the same result on the rows that came.
#ifndef WG_TRANSFER_LOOKUP_H
#define WG_TRANSFER_LOOKUP_H

#include "transfer/transfer.h"

// Checks the ids, and leaves in `rows` the position of each in the transfer's table, or -1 where it
// is padding or selects nothing. `rows` may be the data of int64 `ids`.
wg_status wg_lookup_begin(wg_transfer *transfer, const wg_stored *stored, const wg_plan *asked,
                          const wg_tensor *ids, int64_t *rows);

// `in` has the transfer's table, and `rows` as its indices.
wg_status wg_lookup_replan(wg_plan *plan, const wg_plan *asked, const wg_operands *in);

#endif
