#include "tensor/error.h"

#include <string.h>

#include "tensor/config.h"
#include "tensor/text.h"

// WebAssembly without atomics has one thread, and LLVM 14 will not link thread-local data for it.
// Bare metal has no runtime to give a thread its data.
#if (defined(__wasm__) && !defined(__wasm_atomics__)) || WG_BARE_METAL
#define PER_THREAD
#else
#define PER_THREAD _Thread_local
#endif

enum { MESSAGE_BYTES = 512, LIST_BYTES = 192 };

static PER_THREAD char message[MESSAGE_BYTES];

void wg_set_message(const char *format, ...) {
  char draft[MESSAGE_BYTES] = "";
  va_list args;
  va_start(args, format);
  wg_text_vprint(&(wg_text){draft, MESSAGE_BYTES - 1, 0}, format, args);
  va_end(args);
  memcpy(message, draft, sizeof message);
}

const char *wg_error_message(void) {
  return message;
}

const char *wg_list_text(const int64_t *values, size_t count) {
  static PER_THREAD char texts[2][LIST_BYTES];
  static PER_THREAD int turn;
  wg_text text = {texts[turn ^= 1], LIST_BYTES - 1, 0};
  wg_text_put(&text, '[');
  for (size_t i = 0; i < count && text.length < text.capacity; i++) {
    wg_text_print(&text, "%s%lld", i ? ", " : "", (long long)values[i]);
  }
  wg_text_put(&text, ']');
  text.bytes[wg_text_kept(&text)] = '\0';
  return text.bytes;
}

const char *wg_shape_text(const wg_shape *shape) {
  return wg_list_text(shape->dims, (size_t)shape->rank);
}
