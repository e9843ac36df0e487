// Text files as editors and shells save them. The compiler's own literals give each encoding.
#include <locale.h>
#include <uchar.h>

#include "check.h"
#include "cli/line_text.h"

static char joined[100];  // the lines, with a bar after each

static wg_status join(void *count, const char *line, size_t length, size_t number) {
  CHECK(number == ++*(size_t *)count && strlen(line) == length);
  snprintf(joined + strlen(joined), sizeof joined - strlen(joined), "%s|", line);
  return WG_OK;
}

// Each read comes in memory of exactly its size, so that ASan sees any step outside.
static wg_status split_in_reads(const char *bytes, size_t size, size_t max_read) {
  cli_line_text text = {join, &(size_t){0}};
  wg_status status = WG_OK;
  *joined = '\0';
  for (size_t at = 0, left = 0, length = 1; status == WG_OK && length > 0; at += length) {
    length = size - at < max_read ? size - at : max_read;
    wg_text input = {random_bytes(left + length), left + length, left + length};
    memcpy(input.bytes, bytes + at - left, input.length);
    status = cli_line_text_feed(&text, &input, length == 0);
    left = input.length;
    CHECK(status != WG_OK || !memcmp(input.bytes, bytes + at + length - left, left));
    free(input.bytes);
  }
  free(text.line.bytes);
  return status;
}

// The size of the reads must change nothing.
static wg_status split(const void *bytes, size_t size) {
  const wg_status status = split_in_reads(bytes, size, size);
  char first[sizeof joined];
  memcpy(first, joined, sizeof joined);
  for (size_t max_read = 1; max_read < size; max_read++)
    CHECK(split_in_reads(bytes, size, max_read) == status && !strcmp(first, joined));
  return status;
}

#define SPLIT(literal) split(literal, sizeof(literal) - sizeof *(literal))

static bool lines_are(const char *expected) {
  return !strcmp(joined, expected);
}

static void test_breaks(void) {
  static const char *const CASES[][2] = {
      {"", ""},
      {"\n", "|"},
      {"a", "a|"},
      {"a\n\n b\t\n", "a|| b\t|"},
      {"a\r\n\r\nb", "a||b|"},
      {"a\r\rb\r", "a||b|"},
      {"\n\ra\n\n", "||a||"},
      {"a\u2028b\fc", "a\u2028b\fc|"},
      {"\ufeff", ""},
      {"\ufeff\na\n\ufeffb\ufeff", "|a|b\ufeff|"},
  };
  for (size_t i = 0; i < COUNT(CASES); i++)
    CHECK(split(CASES[i][0], strlen(CASES[i][0])) == WG_OK && lines_are(CASES[i][1]));
}

static void test_encodings(void) {
// In UTF-16, the first two letters have the bytes of line breaks.
#define LETTERS "\u010a\u0a0d \u00e9\ud7ff\ue000\U00010000\U0001f600\U0010ffff"
  CHECK(SPLIT(LETTERS "\n\nz") == WG_OK && lines_are(LETTERS "||z|"));
  char16_t wide[] = u"\ufeff" LETTERS "\r\n\r\nz\r\n";
  CHECK(SPLIT(wide) == WG_OK && lines_are(LETTERS "||z|"));
  for (size_t i = 0; i < COUNT(wide); i++) wide[i] = __builtin_bswap16(wide[i]);
  CHECK(SPLIT(wide) == WG_OK && lines_are(LETTERS "||z|"));
}

static void test_refusals(void) {
  // Latin-1, a cut letter, a lone continuation, an overlong form, a surrogate, and past Unicode.
  static const char *const NOT_UTF8[] = {"a\ncaf\xe9\nz", "a\r\n\xe2\x82",  "\n\x80",
                                         "\n\xc0\x80",    "\n\xed\xa0\x80", "\n\xf4\x90\x80\x80"};
  for (size_t i = 0; i < COUNT(NOT_UTF8); i++) {
    CHECK_FAILS(split(NOT_UTF8[i], strlen(NOT_UTF8[i])), WG_BAD_FILE,
                "line 2: this is not valid UTF-8");
  }
  CHECK_FAILS(SPLIT(u"\ufeff\n\xd83d"), WG_BAD_FILE, "line 2: this is not valid UTF-16");
  CHECK_FAILS(SPLIT(u"\ufeff\xd83dz"), WG_BAD_FILE, "line 1: this is not valid UTF-16");
  CHECK_FAILS(SPLIT(u"\ufeff\xde00z"), WG_BAD_FILE, "line 1: this is not valid UTF-16");
  CHECK_FAILS(SPLIT("\xff\xfez"), WG_BAD_FILE, "line 1: this is not valid UTF-16");
  CHECK_FAILS(SPLIT(u"no mark"), WG_BAD_FILE, "line 1: it has a null character");
  CHECK_FAILS(SPLIT(U"\ufeffUTF-32"), WG_BAD_FILE, "line 1: it has a null character");
}

int main(void) {
  CHECK(setlocale(LC_CTYPE, "C.UTF-8"));
  test_breaks();
  test_encodings();
  test_refusals();
  return 0;
}
