// Numbers that come from the host, and several that go back to it.
#pragma once

#include "tensor/error.h"

extern int64_t wg_io_buffer[4];

// Checks a count or a size that has no upper limit. `name` is that of the parameter.
static inline wg_status wg_check_not_negative(int64_t value, const char *name) {
  WG_REQUIRE(value >= 0, WG_INVALID_ARGUMENT, "%s is %lld, and cannot be negative", name,
             (long long)value);
  return WG_OK;
}
