// Reading a file's directory of tensors, from its header alone. Nothing here does I/O.
#pragma once

#include "formats/directory.h"

// Parses as far as the bytes in memory allow. It starts from `source.size`, with `parts.own_name`
// if the host can open other files. The directory is complete when neither chunks of the source
// nor sizes are wanted; fetch/open.h brings them, and calls this again.
wg_status wg_directory_parse(wg_directory *file);

// Call this after a failure too.
void wg_directory_free(wg_directory *file);
