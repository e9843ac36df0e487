// Splits a text file's bytes into lines of UTF-8. It relies on the locale being UTF-8.
#pragma once

#include "tensor/arena.h"

// `text` gets all the lines end to end, without their breaks (uint8), and `ends` where each one
// ends in it (int32). A break is LF, CRLF or CR, and is optional after the last line. The bytes are
// UTF-8, or UTF-16 with a byte order mark. A failure names the line.
wg_status cli_split_lines(const void *bytes, size_t length, wg_arena *arena, wg_tensor *text,
                          wg_tensor *ends);
