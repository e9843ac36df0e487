// Checking what a bag takes besides its ids. Either tensor may be NULL.
#ifndef WG_OPS_BAG_INPUTS_H
#define WG_OPS_BAG_INPUTS_H

#include "wasm_gather.h"

wg_status wg_check_weights(const wg_plan *plan, const wg_tensor *weights);
wg_status wg_check_offsets(const wg_plan *plan, const wg_tensor *offsets);

#endif
