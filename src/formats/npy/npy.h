// The header of a .npy, which is also that of each member of an .npz.
#pragma once

#include "formats/source.h"

// The length of the header at `start`. It is 0 if no .npy starts there, or until the source holds
// its first bytes, which this requests.
int64_t wg_npy_header_bytes(wg_source *source, int64_t start);

// Reads the header that follows the magic at the start of the source. The shape is not checked.
wg_status wg_npy_read_header(wg_source *source, wg_stored *stored);
