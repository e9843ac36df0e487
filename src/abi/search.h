// A search in linear memory, for the exports that give it rows.
#ifndef WG_ABI_SEARCH_H
#define WG_ABI_SEARCH_H

#include "abi/abi.h"
#include "ops/search.h"

typedef struct {
  wg_search search;  // started
  wg_shape table_shape;
  wg_resident *rows;          // int64: the distinct rows that it is limited to, in order; or NULL
  wg_resident *ids, *scores;  // the result
} wg_held_search;

// Ends the search, and makes its result.
wg_status wg_held_search_finish(wg_held_search *held);

#endif
