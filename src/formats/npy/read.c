// NumPy's .npy: 6 bytes of magic, 2 of version, the header's length (2 bytes in version 1, then 4),
// a Python dict with 'descr', 'fortran_order' and 'shape', and the one array.
#include <string.h>

#include "formats/format.h"
#include "formats/literal.h"
#include "formats/npy/npy.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/shape.h"

enum { MAGIC_BYTES = sizeof WG_NPY_MAGIC - 1, LENGTH_AT = MAGIC_BYTES + 2, LATEST_VERSION = 3 };

static void read_descr(wg_literal *in, wg_stored *stored) {
  if (wg_literal_peek(in) == '[') {
    wg_stored_set_unsupported(stored, "a structured type");
    wg_literal_skip(in);
    return;
  }
  wg_text descr = WG_TEXT(16);
  wg_literal_string(in, &descr);
  char *bytes = descr.bytes;
  stored->big_endian = bytes[0] == '>';
  const size_t mark = stored->big_endian || bytes[0] == '<' || bytes[0] == '|' || bytes[0] == '=';
  const wg_text name = {bytes + mark, descr.capacity - mark, descr.length - mark};
  if (wg_text_is(&name, "O")) wg_stored_set_unsupported(stored, "pickled objects");
  // For a type that NumPy lacks, such as bfloat16, people write its name.
  // Packed types are left out: ml_dtypes keeps an int4 in a byte of its own.
  const wg_dtype named = wg_dtype_named(&name);
  if (named < WG_DTYPE_COUNT && wg_block_elements(named) == 1 && !wg_holds_scales(named)) {
    stored->tensor.dtype = named;
  } else {
    wg_stored_set_type_name(stored, WG_NPY, &name);
  }
}

static wg_status read_dict(wg_literal *in, wg_stored *stored) {
  bool has_descr = false, has_order = false, has_shape = false;
  wg_text key = WG_TEXT(16);
  for (int i = 0; wg_literal_member(in, &key, i); i++) {
    if (wg_text_is(&key, "descr")) {
      read_descr(in, stored);
      has_descr = true;
    } else if (wg_text_is(&key, "shape")) {
      wg_literal_shape(in, stored);
      has_shape = true;
    } else if (wg_text_is(&key, "fortran_order")) {
      wg_text word = WG_TEXT(8);
      wg_literal_word(in, &word);
      stored->column_major = wg_text_is(&word, "True");
      has_order |= stored->column_major || wg_text_is(&word, "False");
    } else {
      wg_literal_skip(in);
    }
  }
  WG_TRY(wg_literal_finish(in));
  WG_REQUIRE(has_descr && has_order && has_shape, WG_BAD_FILE,
             "the header lacks one of descr, fortran_order and shape");
  return WG_OK;
}

int64_t wg_npy_header_bytes(wg_source *source, int64_t start) {
  uint8_t head[LENGTH_AT + sizeof(uint32_t)];
  wg_source_copy(source, start, head, sizeof head);
  if (memcmp(head, WG_NPY_MAGIC, MAGIC_BYTES) != 0) return 0;
  const wg_dtype length = head[MAGIC_BYTES] == 1 ? WG_UINT16 : WG_UINT32;
  return LENGTH_AT + wg_dtypes[length].block_bytes + wg_read_integer(length, head + LENGTH_AT, 0);
}

wg_status wg_npy_read_header(wg_source *source, wg_stored *stored) {
  wg_literal in = {.cursor = {.source = source, .at = MAGIC_BYTES, .end = INT64_MAX},
                   .python = true};
  wg_cursor *cursor = &in.cursor;
  const uint64_t version = wg_cursor_unsigned(cursor, 2) & UINT8_MAX;
  const uint64_t length = wg_cursor_unsigned(cursor, version == 1 ? 2 : 4);
  WG_TRY(wg_cursor_check(cursor));
  WG_REQUIRE(version >= 1 && version <= LATEST_VERSION, WG_BAD_FILE,
             "version %lld of .npy is not supported", (long long)version);
  if (wg_cursor_has(cursor, length, 1)) cursor->end = cursor->at + (int64_t)length;
  *stored = (wg_stored){.offset = cursor->end};
  return read_dict(&in, stored);
}

wg_status wg_list_npy(wg_source *source, wg_listing *listing) {
  wg_stored stored;
  WG_TRY(wg_npy_read_header(source, &stored));
  wg_text_print(wg_listing_begin(listing), "array");
  return wg_listing_add(listing, &stored, wg_shape_check(&stored.tensor.shape));
}
