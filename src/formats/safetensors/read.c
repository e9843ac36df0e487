#include "formats/literal.h"
#include "formats/safetensors/safetensors.h"
#include "tensor/error.h"
#include "tensor/shape.h"

// Returns whether the list has two offsets, and they ascend.
static bool read_offsets(wg_literal *in, wg_range *data) {
  int64_t offsets[2] = {0};
  int count = 0;
  for (; wg_literal_item(in, "[]", count); count++) offsets[count > 0] = wg_literal_count(in);
  *data = (wg_range){offsets[0], offsets[1] - offsets[0]};
  return count == 2 && data->length >= 0;
}

static wg_status read_tensor(wg_literal *in, wg_stored *stored) {
  bool has_dtype = false, has_shape = false, has_offsets = false;
  wg_range data = {0};
  wg_text key = WG_TEXT(16);
  for (int i = 0; wg_literal_member(in, &key, i); i++) {
    if (wg_text_is(&key, "dtype")) {
      wg_text name = WG_TEXT(16);
      wg_literal_string(in, &name);
      wg_stored_set_type_name(stored, WG_SAFETENSORS, &name);
      has_dtype = true;
    } else if (wg_text_is(&key, "shape")) {
      wg_literal_shape(in, stored);
      has_shape = true;
    } else if (wg_text_is(&key, "data_offsets")) {
      has_offsets |= read_offsets(in, &data);
    } else {
      wg_literal_skip(in);
    }
  }
  WG_TRY(wg_cursor_check(&in->cursor));
  WG_REQUIRE(has_dtype && has_shape && has_offsets, WG_BAD_FILE,
             "the header lacks one of dtype, shape and ascending data_offsets");
  WG_TRY(wg_shape_check(&stored->tensor.shape));
  if (!stored->unsupported[0]) WG_TRY(wg_stored_check_length(stored, data.length, false));
  stored->offset = in->cursor.end + data.offset;
  wg_source_spans(in->cursor.source, stored->offset, data.length);
  return wg_cursor_check(&in->cursor);
}

static wg_status check_version(wg_literal *in) {
  wg_text version = WG_TEXT(20);
  wg_literal_string(in, &version);
  WG_REQUIRE(wg_text_is(&version, WG_SAVED_VERSION), WG_BAD_FILE,
             "the file needs a newer wasm-gather: its " WG_VERSION_KEY
             " is %.*s, not " WG_SAVED_VERSION,
             (int)wg_text_kept(&version), version.bytes);
  return WG_OK;
}

// The format allows only strings, but some writers put other values there, which we leave out.
static wg_status read_metadata(wg_literal *in, wg_listing *listing) {
  wg_literal ahead = *in;
  wg_literal_skip(in);
  WG_TRY(wg_cursor_check(&in->cursor));
  for (int i = 0; wg_literal_item(&ahead, "{}", i); i++) {
    const int64_t start = ahead.cursor.at;
    wg_text key = WG_TEXT(20);
    wg_literal_key(&ahead, &key);
    const bool is_string = wg_literal_peek(&ahead) == '"';
    if (wg_text_is(&key, WG_TABLES_KEY)) {
      wg_literal_string(&ahead, &listing->tables);
    } else if (wg_text_is(&key, WG_VERSION_KEY)) {
      WG_TRY(check_version(&ahead));
    } else {
      listing->has_metadata = true;
      wg_literal_skip(&ahead);
    }
    if (is_string) {
      wg_metadata_add(wg_is_own_key(&key) ? &listing->own_metadata : &listing->metadata,
                      ahead.cursor.source, (wg_range){start, ahead.cursor.at - start});
    }
  }
  return WG_OK;
}

wg_status wg_list_safetensors(wg_source *source, wg_listing *listing) {
  wg_literal in = {.cursor = {.source = source, .end = INT64_MAX}};
  wg_cursor *cursor = &in.cursor;
  const uint64_t length = wg_cursor_unsigned(cursor, sizeof length);
  if (wg_cursor_has(cursor, length, 1)) cursor->end = cursor->at + (int64_t)length;

  for (int i = 0; wg_literal_item(&in, "{}", i); i++) {
    wg_text key = WG_TEXT(16);
    wg_literal ahead = in;
    wg_literal_key(&ahead, &key);
    if (wg_text_is(&key, WG_METADATA_KEY)) {
      in = ahead;
      WG_TRY(read_metadata(&in, listing));
    } else {
      wg_stored stored = {0};
      wg_literal_key(&in, wg_listing_begin(listing));
      WG_TRY(wg_cursor_check(&in.cursor));
      WG_TRY(wg_listing_add(listing, &stored, read_tensor(&in, &stored)));
    }
  }
  return wg_literal_finish(&in);
}
