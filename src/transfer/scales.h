// The scales of a tensor in a file that is held whole, as a transfer would bring them.
#ifndef WG_TRANSFER_SCALES_H
#define WG_TRANSFER_SCALES_H

#include "formats/stored.h"

// Fills the scales of `into`, and its zero points and biases if `stored` has any. The caller has
// given each of those room for `wg_tensor_scales(into)` values.
wg_status wg_load_scales(const wg_stored *stored, const uint8_t *file, wg_tensor *into);

#endif
