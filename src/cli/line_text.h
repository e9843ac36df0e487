// Splits a text file into lines of UTF-8, as its bytes arrive. A break is LF, CRLF or CR, and is
// optional after the last line. The bytes are UTF-8, or UTF-16 with a byte order mark. It relies on
// the locale being UTF-8.
#pragma once

#include "cli/buffer.h"

// `line` has a terminator in place of its break. `number` counts from 1.
typedef wg_status cli_line_visitor(void *context, const char *line, size_t length, size_t number);

// Set the first two fields. `line.bytes` is the caller's to free.
typedef struct {
  cli_line_visitor *visit;
  void *context;
  enum { CLI_UNKNOWN_ENCODING, CLI_UTF8, CLI_UTF16_LITTLE, CLI_UTF16_BIG } encoding;
  wg_text line;
  size_t count;  // of finished lines
  bool after_return;
} cli_line_text;

// Takes the bytes out of `input`. Unless they are the last, it may leave up to three, which may be
// part of a character. Any failure, the visitor's too, names the line.
wg_status cli_line_text_feed(cli_line_text *text, wg_text *input, bool last);
