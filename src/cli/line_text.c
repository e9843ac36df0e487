#include "cli/line_text.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "tensor/error.h"
#include "tensor/text.h"

enum { BYTE_ORDER_MARK = 0xfeff, NOT_A_CHARACTER = -1 };
enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400 };

typedef struct {
  const uint8_t *at, *end;
  enum { UTF8, UTF16_LITTLE, UTF16_BIG } encoding;
} decoder;

static decoder decoder_of(const uint8_t *bytes, size_t length) {
  decoder in = {bytes, bytes + length, UTF8};
  if (length >= 2 && !memcmp(bytes, "\xff\xfe", 2)) in.encoding = UTF16_LITTLE;
  if (length >= 2 && !memcmp(bytes, "\xfe\xff", 2)) in.encoding = UTF16_BIG;
  return in;
}

static wchar_t take_utf8(decoder *in) {
  const size_t left = (size_t)(in->end - in->at);
  wchar_t letter;
  const size_t used = mbrtowc(&letter, (const char *)in->at, left, &(mbstate_t){0});
  if (used > left) return NOT_A_CHARACTER;
  in->at += used;
  return letter;
}

static wchar_t take_code_unit(decoder *in) {
  if (in->end - in->at < 2) return NOT_A_CHARACTER;
  const uint8_t first = *in->at++, second = *in->at++;
  return in->encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static bool is_surrogate(wchar_t unit, wchar_t kind) {
  return unit >= kind && unit < kind + SURROGATES;
}

static wchar_t take_utf16(decoder *in) {
  const wchar_t unit = take_code_unit(in);
  if (is_surrogate(unit, LOW_SURROGATE)) return NOT_A_CHARACTER;
  if (!is_surrogate(unit, HIGH_SURROGATE)) return unit;
  const wchar_t low = take_code_unit(in);
  if (!is_surrogate(low, LOW_SURROGATE)) return NOT_A_CHARACTER;
  return 0x10000 + (unit - HIGH_SURROGATE) * SURROGATES + (low - LOW_SURROGATE);
}

// While `ends` is NULL, the lines are only measured.
typedef struct {
  wg_text text;
  int32_t *ends;
  size_t count;
} lines;

static void put_letter(wg_text *text, wchar_t letter) {
  char bytes[MB_LEN_MAX];
  const size_t length = wcrtomb(bytes, letter, &(mbstate_t){0});
  for (size_t i = 0; i < length; i++) wg_text_put(text, bytes[i]);
}

static void end_line(lines *out) {
  if (out->ends) out->ends[out->count] = (int32_t)out->text.length;
  out->count++;
}

static wg_status split(decoder in, lines *out) {
  bool line_begun = false;
  for (wchar_t letter, previous = 0; in.at < in.end; previous = letter) {
    letter = in.encoding == UTF8 ? take_utf8(&in) : take_utf16(&in);
    WG_REQUIRE(letter != NOT_A_CHARACTER, WG_BAD_FILE,
               "line %zu: this is not valid UTF-%d: save the text as UTF-8", out->count + 1,
               in.encoding == UTF8 ? 8 : 16);
    WG_REQUIRE(letter != '\0', WG_BAD_FILE,
               "line %zu: it has a null character, as binary data, UTF-32 and unmarked UTF-16 do: "
               "save the text as UTF-8",
               out->count + 1);
    if (letter == '\r' || letter == '\n') {
      if (letter == '\r' || previous != '\r') end_line(out);
      line_begun = false;
    } else if (line_begun || letter != BYTE_ORDER_MARK) {  // files that were joined have several
      put_letter(&out->text, letter);
      line_begun = true;
    }
  }
  if (line_begun) end_line(out);
  return WG_OK;
}

wg_status cli_split_lines(const void *bytes, size_t length, wg_arena *arena, wg_tensor *text,
                          wg_tensor *ends) {
  const decoder in = decoder_of(bytes, length);
  lines measured = {0};
  WG_TRY(split(in, &measured));
  lines out = {.text.capacity = measured.text.length};
  WG_TAKE(arena, out.text.bytes, (int64_t)measured.text.length);
  WG_TAKE(arena, out.ends, (int64_t)measured.count);
  WG_TRY(split(in, &out));
  *text =
      (wg_tensor){WG_UINT8, {1, {(int64_t)out.text.length}}, {0}, out.text.bytes, out.text.length};
  *ends =
      (wg_tensor){WG_INT32, {1, {(int64_t)out.count}}, {0}, out.ends, out.count * sizeof *out.ends};
  return WG_OK;
}
