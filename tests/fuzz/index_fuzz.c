// The reader of indexes. One with lists is longer than any input, so an input is a list of changes
// to a sound one, after a byte that chooses the index and one that chooses the search.
#include "index_host.h"

enum { KINDS = 6, CHANGE_BYTES = 7 };

static float values[ROWS * MAX_WIDTH];

static index_file sound_index(unsigned kind) {
  static index_file built[KINDS];
  if (!built[kind].bytes) {
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
      values[i] = sinf((float)(i * i % 9973));
    built[kind] = build_index(values, kind < 4 ? ROWS : 5 * (kind - 4), kind % 2 ? 9 : MAX_WIDTH,
                              (wg_metric)(kind % 3));
  }
  return built[kind];
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (size < 2) return 0;
  const index_file sound = sound_index(bytes[0] % KINDS);
  const index_file file = {malloc(sound.size), sound.size};
  memcpy(file.bytes, sound.bytes, sound.size);
  // A change is a place and four bytes. Half the places are in the header and the resident tensors.
  for (const uint8_t *at = bytes + 2; at + CHANGE_BYTES <= bytes + size; at += CHANGE_BYTES) {
    const size_t place =
        (size_t)(at[0] | at[1] << 8) * (at[2] & 1 ? 4 : 1) % (at[2] & 1 ? SIZE_MAX : 2048);
    memcpy(file.bytes + place % (file.size - 3), at + 3, at[2] & 2 ? 4 : 1);
  }
  const wg_status status = open_and_search(file, values, bytes[1]);
  EXPECT(status == WG_OK || size >= 2 + CHANGE_BYTES);
  free(file.bytes);
  return 0;
}
