#include "reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  return fuzz_reader(WG_NPZ, bytes, size);
}
