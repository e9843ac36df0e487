#include "cli/real.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tensor/error.h"

enum { QUOTED_BYTES = 40, MAX_EXPONENT_DIGITS = 3 };

// Adds digits to `number` for as long as it can hold them, and gives their count.
static int take_digits(const char **at, uint64_t *number) {
  const char *start = *at;
  for (; **at >= '0' && **at <= '9' && *number < UINT64_MAX / 10; ++*at)
    *number = *number * 10 + (uint64_t)(**at - '0');
  return (int)(*at - start);
}

// strtod computes in 128-bit floats, which WebAssembly has only in software. An estimate in doubles
// is within a few of their steps, and that nearly always leaves one float32 that it can round to.
static bool estimate_float32(const char *at, const char *end, double *value) {
  const bool negative = *at == '-';
  uint64_t digits = 0, power = 0;
  at += negative;
  if (!take_digits(&at, &digits)) return false;
  const bool has_point = *at == '.';
  at += has_point;
  int exponent = has_point ? -take_digits(&at, &digits) : 0;
  if (*at == 'e') {
    const int sign = *++at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';
    const int count = take_digits(&at, &power);
    if (count == 0 || count > MAX_EXPONENT_DIGITS) return false;
    exponent += sign * (int)power;
  }
  const double estimate = (double)digits * pow(10, exponent);
  const float low = (float)(estimate * (1 - 0x1p-48)), high = (float)(estimate * (1 + 0x1p-48));
  *value = negative ? -low : low;
  return at == end && low == high && isfinite(high);
}

wg_status cli_read_real(const char *word, size_t length, wg_dtype dtype, double *value) {
  const size_t quoted = length > 2 && word[0] == '"' && word[length - 1] == '"';
  const char *start = word + quoted, *end = word + length - quoted;
  if (dtype == WG_FLOAT32 && estimate_float32(start, end, value)) return WG_OK;
  char *stop;
  *value = strtod(start, &stop);
  if (dtype == WG_FLOAT32) *value = (float)*value;
  const int shown = (int)(end - start < QUOTED_BYTES ? end - start : QUOTED_BYTES);
  // strtod also takes hexadecimal.
  const bool is_decimal = !memchr(word, 'x', length) && !memchr(word, 'X', length);
  WG_REQUIRE(stop == end && stop > start && is_decimal, WG_BAD_FILE, "\"%.*s\" is not a number",
             shown, start);
  const bool names_infinity = strchr("fFyY", end[-1]);
  WG_REQUIRE(!isinf(*value) || names_infinity, WG_BAD_FILE, "%.*s is too large for %s", shown,
             start, wg_dtype_name(dtype));
  return WG_OK;
}
