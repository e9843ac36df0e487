// A file's first bytes tell its format, or else what it is.
#include <string.h>

#include "formats/format.h"
#include "formats/literal.h"
#include "formats/npz/npz.h"
#include "formats/npz/zip.h"
#include "formats/tflite/schema.h"
#include "tensor/error.h"
#include "tensor/shape.h"

enum { MIN_FILE_BYTES = 10, QUOTED_BYTES = 60 };

static bool starts(const char *head, const char *magic) {
  return !memcmp(head, magic, strlen(magic));
}

static bool mentions(const char *head, const char *word) {
  for (size_t at = WG_ZIP_LOCAL_BYTES; at + strlen(word) <= WG_HEAD_BYTES; at++) {
    if (starts(head + at, word)) return true;
  }
  return false;
}

// The files that people mistake for tables.
static const char *lookalike(const char *head, const char *text) {
  if (starts(head, WG_ZIP_LOCAL_MAGIC)) {
    if (mentions(head, ".pkl"))
      return "a PyTorch checkpoint (a zipped pickle): convert it to .safetensors";
    return "a zip archive: unzip it";
  }
  if (head[0] == '\x80' && head[1] >= 2 && head[1] <= 5)
    return "a Python pickle: convert it to .safetensors";
  if (starts(head, "\x1f\x8b")) return "compressed with gzip: decompress it";
  if (starts(head, "\x89HDF")) return "HDF5: convert it to .safetensors";
  if (starts(text, "version https://git-lfs")) return "a Git LFS pointer: run git lfs pull";
  if (starts(text, "<?xml")) return "XML, perhaps a server's error page";
  if (starts(text, "<")) return "an HTML page, perhaps a server's error page";
  return NULL;
}

// Fills `head`, which holds zeros, and returns what follows a byte order mark and white space.
static const char *read_head(wg_source *source, char *head) {
  wg_source_copy(source, 0, head, (size_t)wg_min(source->size, WG_HEAD_BYTES));
  const char *text = starts(head, "\xef\xbb\xbf") ? head + 3 : head;
  while (wg_is_space(*text) && text < head + WG_HEAD_BYTES / 4) text++;
  return text;
}

wg_status wg_refuse_unknown(wg_source *source) {
  const int64_t size = source->size;
  WG_REQUIRE(size > 0, WG_BAD_FILE, "the file is empty");
  char head[WG_HEAD_BYTES] = {0};
  const char *text = read_head(source, head);
  const char *kind = lookalike(head, text);
  WG_REQUIRE(!kind, WG_BAD_FILE, "the file is %s", kind);
  WG_REQUIRE(size >= MIN_FILE_BYTES, WG_BAD_FILE, "the file is cut off at %d bytes", (int)size);
  int printable = 0;
  while (printable < QUOTED_BYTES && text[printable] >= ' ' && text[printable] <= '~') printable++;
  wg_set_message("the file is not .safetensors, .npy, .npz, .gguf, .onnx or .tflite");
  WG_REQUIRE(printable < MIN_FILE_BYTES && *text != '{', WG_BAD_FILE,
             "%s, but text that starts: %.*s", wg_error_message(), printable, text);
  return WG_BAD_FILE;
}

// A model starts with field 1, its small IR version, and goes on with a later field.
static bool is_onnx(const uint8_t *head) {
  const bool is_field = head[2] >= 0x10 && (head[2] & 5) == 0;
  // The length that starts a .safetensors may look the same, and ends with zeros.
  return head[0] == 8 && head[1] < 64 && is_field && (head[4] | head[5] | head[6] | head[7]);
}

// The file starts with a length, whose high bytes are not text, and goes on with JSON.
static bool is_safetensors(const char *head) {
  const bool short_length = !(head[4] | head[5] | head[6] | head[7]);
  if (head[8] == '{') return short_length || head[7] < '\t' || head[7] > '~';
  return short_length && wg_is_space(head[8]);
}

wg_status wg_sniff(wg_source *source, wg_format *format) {
  char head[WG_HEAD_BYTES] = {0};
  const char *text = read_head(source, head);
  // The formats that have a magic are tried first.
  *format = starts(head, WG_NPY_MAGIC)          ? WG_NPY
            : starts(head, WG_GGUF_MAGIC)       ? WG_GGUF
            : starts(head + 4, WG_TFLITE_MAGIC) ? WG_TFLITE
            : wg_is_npz(source)                 ? WG_NPZ
            : is_onnx((const uint8_t *)head)    ? WG_ONNX
            : is_safetensors(head)              ? WG_SAFETENSORS
                                                : WG_SAFETENSORS_INDEX;
  return *format != WG_SAFETENSORS_INDEX || *text == '{' ? WG_OK : wg_refuse_unknown(source);
}
