// Reads its input as calls of the ABI, with arbitrary arguments. One table is both resident and
// outside the module, in the host's arrays or in a file, and whatever a job gives must equal what
// the resident copy gives. In the end, no memory is in use.
#include "abi_handles.h"
#include "abi_places.h"
#include "abi_tables.h"
#include "abi_trials.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static void (*const TRIALS[])(void) = {
      try_lookup, try_lookup, try_lookup,     try_lookup,     try_search,       try_load,
      try_layout, try_index,  try_table_open, try_table_rows, try_table_search, try_bad_handles};
  input = bytes;
  input_end = bytes + wg_min((int64_t)size, 512);
  max_allocation = 32 << 10;
  allocations_to_failure = 0;
  changes = 0;
  ran_out = forgot = false;
  table = resident = NULL;
  outside = (source){0};
  keep(text_of("a"));  // which also overwrites what the last input left in the shape buffer

  const int place = take(PLACES);
  wg_directory *file = choose_table(place);
  if (table) keep(retained(table));
  // Its descriptors keep a file.
  const bool released = rarely();
  if (released) wg_abi_file_release(file);
  for (int trials = 0; table && trials < 8 && input < input_end; trials++) {
    ONE_OF(TRIALS)();
    meddle();
  }

  while (pool_count > 0) wg_abi_tensor_release(pool[--pool_count]);
  wg_abi_tensor_release(table);
  wg_abi_tensor_release(resident);
  if (!released) wg_abi_file_release(file);
  for (int i = 0; place != IN_ARRAYS && i < PARTS; i++) free(outside.parts[i].bytes);
  EXPECT(wg_abi_memory_used() == 0);
  return 0;
}
