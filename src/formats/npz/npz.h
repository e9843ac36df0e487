// NumPy's .npz: a zip archive with a member NAME.npy for each array.
#pragma once

#include "formats/source.h"

// Whether the file is a zip archive that starts with an array, or that has no member at all.
bool wg_is_npz(wg_source *source);
