// The memory of a search's result.
#pragma once

#include "wasm_gather.h"

// Leaves the ids and scores for the caller to fill.
wg_status wg_hits_allocate(wg_hits *hits, size_t queries, size_t count);

// Copies the records of one query's hits, which lie end to end in `text`.
wg_status wg_hits_set_records(wg_hits *hits, const uint8_t *text, const uint32_t *ends);
