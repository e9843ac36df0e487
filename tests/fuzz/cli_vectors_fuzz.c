// Parses JSON lines. Beyond the sanitizers, it checks that the size of the reads changes nothing,
// that the values fill the shape, and that each float32 is what strtod's double rounds to.
#include <locale.h>
#include <math.h>
#include <string.h>

#include "cli/real.h"
#include "cli/vector_text.h"
#include "expect.h"

static bool parse(const uint8_t *bytes, size_t size, size_t max_chunk, cli_vector_text *vectors) {
  cli_line_text lines = {cli_vector_text_line, vectors};
  wg_text input = {0};
  wg_status status = WG_OK;
  for (size_t at = 0, length = 1; status == WG_OK && length > 0; at += length) {
    length = size - at < max_chunk ? size - at : max_chunk;
    EXPECT(cli_append(&input, bytes + at, length) == WG_OK);
    status = cli_line_text_feed(&lines, &input, length == 0);
  }
  free(input.bytes);
  free(lines.line.bytes);
  wg_tensor descriptor;
  if (status != WG_OK || cli_vector_text_finish(vectors, &descriptor) != WG_OK) return false;
  EXPECT(wg_tensor_check(&descriptor) == WG_OK);
  EXPECT(wg_tensor_bytes(&descriptor) == (int64_t)vectors->values.length);
  return true;
}

static void try_as_text(const uint8_t *bytes, size_t size) {
  cli_vector_text floats = {WG_FLOAT32}, doubles = {WG_FLOAT64};
  if (parse(bytes, size, size, &floats)) {
    EXPECT(parse(bytes, size, 1, &doubles) && doubles.values.length == 2 * floats.values.length);
    for (size_t i = 0; i < floats.values.length / sizeof(float); i++) {
      const float quick = ((float *)floats.values.bytes)[i];
      const float exact = (float)((double *)doubles.values.bytes)[i];
      EXPECT(isnan(exact) ? isnan(quick) : quick == exact && signbit(quick) == signbit(exact));
    }
  }
  free(floats.values.bytes);
  free(doubles.values.bytes);
}

// Rounding is hardest halfway between two floats.
static void try_midpoint(const uint8_t *bytes) {
  float low;
  memcpy(&low, bytes, sizeof low);
  const double midpoint = ((double)low + nextafterf(low, 0)) / 2;
  if (!isfinite(midpoint)) return;
  for (int digits = 8; digits < 22; digits++) {
    char word[64];
    double value;
    const int length = snprintf(word, sizeof word, "%.*g", digits, midpoint);
    EXPECT(cli_read_real(word, (size_t)length, WG_FLOAT32, &value) == WG_OK);
    EXPECT(value == (float)strtod(word, NULL));
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static bool has_locale;
  if (!has_locale) has_locale = setlocale(LC_CTYPE, "C.UTF-8");
  try_as_text(bytes, size);
  if (size >= sizeof(float)) try_midpoint(bytes);
  return 0;
}
