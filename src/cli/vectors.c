#include "cli/vectors.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/lines.h"
#include "cli/output.h"
#include "cli/vector_text.h"
#include "formats/save.h"

enum { NPY_HEADER_BYTES = 256 };  // enough for any shape

// The values are read in behind the space for a header, and so become a .npy where they lie.
static wg_status open_json(cli_input *input, wg_text head, wg_dtype dtype) {
  cli_vector_text text = {dtype};
  wg_tensor descriptor;
  WG_TRY(cli_append(&text.values, (char[NPY_HEADER_BYTES]){0}, NPY_HEADER_BYTES));
  WG_TRY(cli_visit_lines(input->file, head, cli_vector_text_line, &text));
  WG_TRY(cli_vector_text_finish(&text, &descriptor));
  wg_header header = {0};
  WG_TRY(wg_write_header(WG_NPY, &(wg_entry){"", 0, wg_stored_like(&descriptor)}, 1, &header));
  char *npy =
      memcpy(text.values.bytes + NPY_HEADER_BYTES - header.length, header.bytes, header.length);
  free(header.bytes);
  input->is_json = true;
  return wg_file_open_memory(npy, (size_t)header.file_bytes, &input->opened);
}

// A pipe cannot seek, so this reads it whole.
static wg_status open_piped(cli_input *input, wg_text bytes) {
  WG_TRY(cli_read_rest(input->file, &bytes));
  return wg_file_open_memory(bytes.bytes, bytes.length, &input->opened);
}

// Looks past what may start a text: byte order marks, white space, and the zeros of UTF-16.
static int first_letter(const wg_text *head) {
  size_t at = 0;
  while (at < head->length && strchr("\xef\xbb\xbf\xfe\xff \t\r\n", head->bytes[at])) at++;
  return at < head->length ? (uint8_t)head->bytes[at] : ' ';
}

static bool is_json_lines(const cli_input *input, const wg_text *head) {
  wg_source source = wg_source_of(head->bytes, head->length);
  wg_format format;
  // Any JSON object is sniffed as the index of a model's shards.
  if (wg_sniff(&source, &format) == WG_OK && format != WG_SAFETENSORS_INDEX) return false;
  const int first = first_letter(head);
  if (first < ' ' || first > '~') return false;  // the library says what it seems to be
  const char *extension = strrchr(input->file.name, '.');
  return input->size < 0 || first == '[' ||
         (extension && (!strcasecmp(extension, ".jsonl") || !strcasecmp(extension, ".ndjson")));
}

wg_status cli_open_vectors(cli_input *input, const char *path, wg_dtype dtype) {
  *input = (cli_input){.file.name = path};
  wg_text head = {0};
  WG_TRY(cli_open_or_stdin(&input->file, &input->size));
  const char *name = input->file.name;
  for (bool ended = false; !ended && head.length < WG_HEAD_BYTES;)
    WG_TRY(cli_read_more(input->file, &head, &ended));
  const bool is_json = is_json_lines(input, &head);
  if (!is_json && input->size >= 0) {
    free(head.bytes);
    close(input->file.fd);
    return cli_open_file(input, path);
  }
  WG_TRY(cli_protect(input->file));
  return cli_blame_file(is_json ? open_json(input, head, dtype) : open_piped(input, head), name);
}
