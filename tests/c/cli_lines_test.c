// Text files as editors and shells save them. The compiler's own literals give each encoding.
#include <locale.h>
#include <uchar.h>

#include "check.h"
#include "cli/line_text.h"
#include "tensor/text.h"

static wg_arena arena = {.available = INT64_MAX};
static wg_tensor text, ends;

// It splits a copy of exactly that size, so that ASan sees any step outside.
static wg_status split(const void *bytes, size_t length) {
  void *copy = memcpy(random_bytes(length), bytes, length);
  const wg_status status = cli_split_lines(copy, length, &arena, &text, &ends);
  free(copy);
  return status;
}

#define SPLIT(literal) split(literal, sizeof(literal) - sizeof *(literal))

// `expected` has a bar after each line.
static bool lines_are(const char *expected) {
  CHECK(text.dtype == WG_UINT8 && text.shape.rank == 1);
  CHECK(ends.dtype == WG_INT32 && ends.shape.rank == 1);
  wg_text joined = WG_TEXT(100);
  int32_t start = 0;
  for (int64_t line = 0; line < ends.shape.dims[0]; line++) {
    const int32_t end = ((const int32_t *)ends.data)[line];
    wg_text_print(&joined, "%.*s|", end - start, (const char *)text.data + start);
    start = end;
  }
  return wg_text_is(&joined, expected) && start == text.shape.dims[0];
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
  wg_arena_free(&arena);
  return 0;
}
