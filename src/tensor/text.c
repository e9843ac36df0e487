#include "tensor/text.h"

#include <string.h>

bool wg_text_is(const wg_text *text, const char *word) {
  return text->length == strlen(word) && text->length <= text->capacity &&
         !memcmp(text->bytes, word, text->length);
}

void wg_text_pad(wg_text *text, size_t length, int byte) {
  while (text->length < length) wg_text_put(text, byte);
}

void wg_text_patch(wg_text *text, size_t at, uint64_t value, size_t bytes) {
  if (at + bytes <= text->capacity) memcpy(text->bytes + at, &value, bytes);
}

static void put_string(wg_text *text, const char *string, size_t max_length) {
  for (size_t i = 0; i < max_length && string[i]; i++) wg_text_put(text, string[i]);
}

static void put_unsigned(wg_text *text, uint64_t value) {
  char digits[sizeof "18446744073709551615"];
  size_t count = 0;
  do {
    digits[count++] = (char)('0' + value % 10);
  } while ((value /= 10) > 0);
  while (count > 0) wg_text_put(text, digits[--count]);
}

static void put_signed(wg_text *text, int64_t value) {
  if (value < 0) wg_text_put(text, '-');
  put_unsigned(text, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

// Steps past `conversion` if the format continues with it.
static bool take(const char **format, const char *conversion) {
  const size_t length = strlen(conversion);
  if (strncmp(*format, conversion, length) != 0) return false;
  *format += length;
  return true;
}

void wg_text_vprint(wg_text *text, const char *format, va_list args) {
  while (*format) {
    if (*format != '%') {
      wg_text_put(text, *format++);
    } else if (take(&format, "%s")) {
      put_string(text, va_arg(args, const char *), SIZE_MAX);
    } else if (take(&format, "%.*s")) {
      const size_t max_length = (size_t)va_arg(args, int);
      put_string(text, va_arg(args, const char *), max_length);
    } else if (take(&format, "%d")) {
      put_signed(text, va_arg(args, int));
    } else if (take(&format, "%lld")) {
      put_signed(text, va_arg(args, long long));
    } else if (take(&format, "%zu")) {
      put_unsigned(text, va_arg(args, size_t));
    } else if (take(&format, "%llu")) {
      put_unsigned(text, va_arg(args, unsigned long long));
    } else if (take(&format, "%%")) {
      wg_text_put(text, '%');
    } else {
      // The types of the remaining arguments are unknown, so none of them may be read.
      put_string(text, format, SIZE_MAX);
      return;
    }
  }
}

void wg_text_print(wg_text *text, const char *format, ...) {
  va_list args;
  va_start(args, format);
  wg_text_vprint(text, format, args);
  va_end(args);
}
