// Text that is counted in full, and kept as far as there is room. It is not terminated.
#ifndef WG_TENSOR_TEXT_H
#define WG_TENSOR_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  char *bytes;
  size_t room;
  size_t length;
} wg_text;

static inline void wg_text_put(wg_text *text, int byte) {
  if (text->length < text->room) text->bytes[text->length] = (char)byte;
  text->length++;
}

static inline size_t wg_text_kept(const wg_text *text) {
  return text->length < text->room ? text->length : text->room;
}

bool wg_text_is(const wg_text *text, const char *word);

// Appends `byte` until the text is so long.
void wg_text_pad(wg_text *text, size_t length, int byte);

// Sets some bytes to a little-endian number, and leaves the length.
void wg_text_patch(wg_text *text, size_t at, uint64_t value, size_t bytes);

// Appends. printf would double the size of the module, so the only conversions are
// %s, %.*s, %d, %zu, %lld and %llu.
__attribute__((format(printf, 2, 3))) void wg_text_print(wg_text *text, const char *format, ...);
void wg_text_vprint(wg_text *text, const char *format, va_list args);

#endif
