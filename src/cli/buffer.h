// Bytes that grow as they are read.
#pragma once

#include "tensor/text.h"
#include "wasm_gather.h"

// A buffer that doubles stops here: the next size would not fit in 4 GiB beside those before it.
enum { CLI_MAX_GROWN_BYTES = 1 << 30 };

// Makes space for `more` bytes after the end of a buffer, which is NULL or from malloc.
wg_status cli_reserve(wg_text *buffer, size_t more);

wg_status cli_append(wg_text *buffer, const void *bytes, size_t length);
