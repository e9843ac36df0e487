#include "cli/line_text.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "tensor/error.h"

enum { BYTE_ORDER_MARK = 0xfeff, NOT_A_CHARACTER = -1, MAX_CHARACTER_BYTES = 4 };
enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400 };

typedef struct {
  const uint8_t *at, *end;
  bool big_endian;
} decoder;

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
  return in->big_endian ? first << 8 | second : second << 8 | first;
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

static wg_status end_line(cli_line_text *text) {
  wg_text *line = &text->line;
  WG_TRY(cli_append(line, "", 1));
  WG_TRY(text->visit(text->context, line->bytes, line->length - 1, text->count + 1));
  text->count++;
  line->length = 0;
  return WG_OK;
}

// Printable ASCII is most of any text, and needs no decoding.
static wg_status take_ascii(cli_line_text *text, decoder *in) {
  const uint8_t *start = in->at;
  while (in->at < in->end && *in->at >= ' ' && *in->at <= '~') in->at++;
  text->after_return = false;
  return cli_append(&text->line, start, (size_t)(in->at - start));
}

static wg_status take_character(cli_line_text *text, decoder *in) {
  const bool is_utf8 = text->encoding == CLI_UTF8;
  if (is_utf8 && *in->at >= ' ' && *in->at <= '~') return take_ascii(text, in);
  const wchar_t letter = is_utf8 ? take_utf8(in) : take_utf16(in);
  WG_REQUIRE(letter != NOT_A_CHARACTER, WG_BAD_FILE,
             "this is not valid UTF-%d: save the text as UTF-8", is_utf8 ? 8 : 16);
  WG_REQUIRE(letter != '\0', WG_BAD_FILE,
             "it has a null character, as binary data, UTF-32 and unmarked UTF-16 do: save the "
             "text as UTF-8");
  const bool completes_break = letter == '\n' && text->after_return;
  text->after_return = letter == '\r';
  if (letter == '\r' || letter == '\n') return completes_break ? WG_OK : end_line(text);
  // Files that were joined have several marks.
  if (letter == BYTE_ORDER_MARK && text->line.length == 0) return WG_OK;
  char bytes[MB_LEN_MAX];
  return cli_append(&text->line, bytes, wcrtomb(bytes, letter, &(mbstate_t){0}));
}

static wg_status feed(cli_line_text *text, wg_text *input, bool last) {
  const ptrdiff_t needed = last ? 1 : MAX_CHARACTER_BYTES;
  const uint8_t *bytes = (const uint8_t *)input->bytes;
  if (!text->encoding && input->length >= (size_t)needed) {
    const int mark = input->length < 2 ? 0 : bytes[0] << 8 | bytes[1];
    text->encoding = mark == 0xfffe ? CLI_UTF16_LITTLE : mark == 0xfeff ? CLI_UTF16_BIG : CLI_UTF8;
  }
  decoder in = {bytes, bytes + input->length, text->encoding == CLI_UTF16_BIG};
  while (in.end - in.at >= needed) WG_TRY(take_character(text, &in));
  input->length = (size_t)(in.end - in.at);
  memmove(input->bytes, in.at, input->length);
  return last && text->line.length > 0 ? end_line(text) : WG_OK;
}

wg_status cli_line_text_feed(cli_line_text *text, wg_text *input, bool last) {
  const wg_status status = feed(text, input, last);
  WG_REQUIRE(status == WG_OK, status, "line %zu: %s", text->count + 1, wg_error_message());
  return WG_OK;
}
