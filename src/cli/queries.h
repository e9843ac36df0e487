// What --query names.
#pragma once

#include "wasm_gather.h"

// JSON has no dtypes, so its numbers take one that suits the table. Then a row that one verb has
// printed is the same query as that row.
wg_status cli_load_queries(const char *path, const wg_tensor *table, wg_tensor *queries);
