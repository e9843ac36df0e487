// Building an index of any floats. Three bytes choose the table's shape, the metric and the search,
// and the rest are its values, over and over.
#include "index_host.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static float values[ROWS * MAX_WIDTH];
  if (size < 4) return 0;
  const size_t length = sizeof values;
  for (size_t i = 0; i < length; i++) ((uint8_t *)values)[i] = bytes[3 + i % (size - 3)];
  const index_file file = build_index(values, bytes[0] & 128 ? bytes[0] % 32 : ROWS,
                                      bytes[1] % (MAX_WIDTH + 1), (wg_metric)(bytes[0] % 3));
  // The query may have values that the table does not.
  if (file.bytes)
    EXPECT(open_and_search(file, values + (size_t)(ROWS - 1) * MAX_WIDTH, bytes[2]) == WG_OK);
  free(file.bytes);
  return 0;
}
