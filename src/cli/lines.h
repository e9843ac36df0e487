// A text file, or standard input for "-", as lines of UTF-8. line_text.h has the rules.
#pragma once

#include "cli/line_text.h"
#include "cli/system.h"

// Shows a visitor the lines that start in `head` and go on in the rest of the file. It frees
// `head`.
wg_status cli_visit_lines(cli_file file, wg_text head, cli_line_visitor *visit, void *context);

// `text` gets all the lines end to end, without their breaks (uint8), and `ends` where each one
// ends in it (int32).
wg_status cli_read_lines(const char *path, wg_tensor *text, wg_tensor *ends);
