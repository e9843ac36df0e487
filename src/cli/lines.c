#include "cli/lines.h"

#include <stdlib.h>

#include "cli/line_text.h"
#include "cli/output.h"
#include "tensor/error.h"

static wg_status read_lines(cli_file file, wg_tensor *text, wg_tensor *ends) {
  wg_text bytes = {0};
  WG_TRY(cli_read_rest(file, &bytes));
  const wg_status status = cli_split_lines(bytes.bytes, bytes.length, &cli_arena, text, ends);
  free(bytes.bytes);
  return status;
}

wg_status cli_read_lines(const char *path, wg_tensor *text, wg_tensor *ends) {
  cli_file file = {.name = path};
  int64_t size;
  WG_TRY(cli_open_or_stdin(&file, &size));
  WG_TRY(cli_protect(file));
  return cli_blame_file(read_lines(file, text, ends), file.name);
}
