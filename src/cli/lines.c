#include "cli/lines.h"

#include <stdlib.h>

#include "cli/output.h"
#include "cli/progress.h"
#include "tensor/error.h"

wg_status cli_visit_lines(cli_file file, wg_text head, cli_line_visitor *visit, void *context) {
  cli_line_text text = {visit, context};
  for (bool ended = false; !ended;) {
    WG_TRY(cli_read_more(file, &head, &ended));
    WG_TRY(cli_line_text_feed(&text, &head, ended));
    cli_progress(text.count, 0, "lines read");
  }
  free(head.bytes);
  free(text.line.bytes);
  return WG_OK;
}

typedef struct {
  wg_text text, ends;
} kept_lines;

static wg_status keep_line(void *context, const char *line, size_t length, size_t number) {
  (void)number;
  kept_lines *kept = context;
  WG_TRY(cli_append(&kept->text, line, length));
  return cli_append(&kept->ends, &(int32_t){(int32_t)kept->text.length}, sizeof(int32_t));
}

wg_status cli_read_lines(const char *path, wg_tensor *text, wg_tensor *ends) {
  cli_file file = {.name = path};
  int64_t size;
  kept_lines kept = {0};
  WG_TRY(cli_open_or_stdin(&file, &size));
  WG_TRY(cli_protect(file));
  WG_TRY(cli_blame_file(cli_visit_lines(file, (wg_text){0}, keep_line, &kept), file.name));
  const int64_t count = kept.ends.length / sizeof(int32_t);
  *text = (wg_tensor){WG_UINT8, {1, {kept.text.length}}, {0}, kept.text.bytes, kept.text.length};
  *ends = (wg_tensor){WG_INT32, {1, {count}}, {0}, kept.ends.bytes, kept.ends.length};
  return WG_OK;
}
