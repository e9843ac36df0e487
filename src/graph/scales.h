// A stored tensor's scales.
#ifndef WG_GRAPH_SCALES_H
#define WG_GRAPH_SCALES_H

#include "formats/stored.h"
#include "tensor/arena.h"

// Gives one description the quantisation of another, and its range.
void wg_copy_scales(wg_stored *to, const wg_stored *from);

// Brings them from a file that is held whole into `tensor`, which is as `stored` describes it.
wg_status wg_take_scales(wg_arena *arena, const wg_stored *stored, const uint8_t *file,
                         wg_tensor *tensor);

#endif
