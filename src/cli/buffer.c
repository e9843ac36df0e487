#include "cli/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "tensor/error.h"

enum { FIRST_BYTES = 64 << 10 };

wg_status cli_reserve(wg_text *buffer, size_t more) {
  if (buffer->bytes && more <= buffer->capacity - buffer->length) return WG_OK;
  WG_REQUIRE(more <= CLI_MAX_GROWN_BYTES - buffer->length, WG_OUT_OF_MEMORY,
             "it is held whole, and must be under 1 GiB");
  size_t capacity = FIRST_BYTES;
  while (capacity < buffer->length + more) capacity *= 2;
  char *larger = realloc(buffer->bytes, capacity);
  WG_REQUIRE(larger, WG_OUT_OF_MEMORY, "no memory is left to hold it whole");
  *buffer = (wg_text){larger, capacity, buffer->length};
  return WG_OK;
}

wg_status cli_append(wg_text *buffer, const void *bytes, size_t length) {
  WG_TRY(cli_reserve(buffer, length));
  memcpy(buffer->bytes + buffer->length, bytes, length);
  buffer->length += length;
  return WG_OK;
}
