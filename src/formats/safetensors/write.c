#include <string.h>

#include "formats/safetensors/safetensors.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

enum { LENGTH_BYTES = 8, ALIGNMENT = 8 };

// A quote inside the declarations, which are JSON in a JSON string.
#define Q "\\\""

// Writes a name without its quotes. `escape` is a backslash, or two inside the declarations.
static void put_name(wg_text *header, const wg_entry *entry, const char *escape) {
  static const char HEX[] = "0123456789abcdef";
  for (size_t i = 0; i < entry->name_length; i++) {
    const uint8_t byte = (uint8_t)entry->name[i];
    if (byte >= ' ' && byte != '"' && byte != '\\') {
      wg_text_put(header, byte);
    } else {
      wg_text_print(header, "%su00%d%.*s", escape, byte >> 4, 1, &HEX[byte & 15]);
    }
  }
}

static bool has_array(wg_stored *stored, int kind) {
  return stored->tensor.quant.form &&
         (kind == WG_ARRAY_SCALE || wg_stored_array_of(stored, kind)->count);
}

static void put_declaration(wg_text *header, wg_entry *entry) {
  wg_stored *stored = &entry->stored;
  const wg_quant *quant = &stored->tensor.quant;
  put_name(header, entry, "\\\\");
  wg_text_print(header, Q ":{" Q "dtype" Q ":" Q "%s" Q "," Q "shape" Q ":%s",
                wg_dtype_name(stored->tensor.dtype), wg_shape_text(&stored->tensor.shape));
  for (int kind = 0; kind < WG_QUANT_ARRAYS; kind++) {
    if (!has_array(stored, kind)) continue;
    wg_text_print(header, "," Q "%s" Q ":" Q, wg_array_names[kind]);
    put_name(header, entry, "\\\\");
    wg_text_print(header, ".quant.%s" Q, wg_array_names[kind]);
  }
  static const char NUMBER[] = "," Q "%s" Q ":%lld";
  if (quant->form >= WG_QUANT_PER_AXIS)
    wg_text_print(header, NUMBER, "axis", (long long)quant->axis);
  if (quant->form == WG_QUANT_BLOCKED)
    wg_text_print(header, NUMBER, "blockSize", (long long)quant->block_size);
  if (stored->has_min_max) {
    wg_text_print(header, NUMBER, "minBits",
                  (long long)wg_read_integer(WG_UINT32, &stored->min, 0));
    wg_text_print(header, NUMBER, "maxBits",
                  (long long)wg_read_integer(WG_UINT32, &stored->max, 0));
  }
  wg_text_put(header, '}');
}

// Writes what comes before a member of the metadata, which the first one opens.
static void begin_member(wg_text *header, bool *opened) {
  wg_text_print(header, *opened ? "," : "\"" WG_METADATA_KEY "\":{");
  *opened = true;
}

static void put_tables(wg_text *header, const wg_contents *contents, bool *opened) {
  size_t declared = 0;
  for (size_t i = 0; i < contents->count; i++) {
    const wg_tensor *tensor = &contents->entries[i].stored.tensor;
    if (!tensor->quant.form && wg_dtypes[tensor->dtype].safetensors[0]) continue;
    if (!declared) begin_member(header, opened);
    wg_text_print(header, declared++ ? "," Q
                                     : "\"" WG_VERSION_KEY "\":\"" WG_SAVED_VERSION
                                       "\",\"" WG_TABLES_KEY "\":\"{" Q);
    put_declaration(header, &contents->entries[i]);
  }
  if (declared) wg_text_print(header, "}\"");
}

// Returns whether there was any to write.
static bool put_metadata(wg_text *header, const wg_contents *contents) {
  bool opened = false;
  put_tables(header, contents, &opened);
  if (contents->own_metadata) {
    begin_member(header, &opened);
    wg_text_print(header, "%s", contents->own_metadata);
  }
  const wg_text members = wg_metadata_members(contents->metadata);
  if (members.length) {
    begin_member(header, &opened);
    wg_text_print(header, "%.*s", (int)members.length, members.bytes);
  }
  if (opened) wg_text_put(header, '}');
  return opened;
}

// Writes what follows a tensor's name. A dtype that the format lacks is saved as U8, with the last
// axis counted in bytes, or as one flat list if its rows end inside a byte.
static void put_fields(wg_text *header, wg_tensor tensor, int64_t offset) {
  const int64_t bytes = wg_tensor_bytes(&tensor);
  wg_shape *shape = &tensor.shape;
  if (!wg_dtypes[tensor.dtype].safetensors[0]) {
    if (shape->rank && wg_fills_blocks(tensor.dtype, wg_line_elements(&tensor))) {
      shape->dims[shape->rank - 1] = wg_stored_bytes(&tensor, wg_line_elements(&tensor));
    } else {
      *shape = (wg_shape){1, {bytes}};
    }
    tensor.dtype = WG_UINT8;
  }
  wg_text_print(header, "\":{\"dtype\":\"%s\",\"shape\":%s,\"data_offsets\":[%lld,%lld]}",
                wg_dtypes[tensor.dtype].safetensors, wg_shape_text(shape), (long long)offset,
                (long long)(offset + bytes));
}

static wg_shape shape_of_array(const wg_tensor *tensor, int64_t count) {
  if (tensor->quant.form != WG_QUANT_BLOCKED || count != wg_tensor_scales(tensor)) {
    return (wg_shape){tensor->quant.form != WG_QUANT_PER_TENSOR, {count}};
  }
  wg_shape shape = tensor->shape;
  shape.dims[tensor->quant.axis] = wg_blocks_on_axis(tensor);
  return shape;
}

wg_status wg_write_safetensors(wg_text *header, const wg_contents *contents) {
  wg_text_pad(header, LENGTH_BYTES, 0);
  wg_text_put(header, '{');
  const char *before = put_metadata(header, contents) ? "," : "";
  for (size_t i = 0; i < contents->count; i++, before = ",") {
    wg_entry *entry = &contents->entries[i];
    wg_stored *stored = &entry->stored;
    WG_REQUIRE(!wg_text_is(&(wg_text){entry->name, entry->name_length, entry->name_length},
                           WG_METADATA_KEY),
               WG_INVALID_ARGUMENT,
               ".safetensors cannot hold a tensor named " WG_METADATA_KEY "; .gguf can");
    wg_text_print(header, "%s\"", before);
    put_name(header, entry, "\\");
    put_fields(header, stored->tensor, stored->offset);
    for (int kind = 0; kind < WG_QUANT_ARRAYS; kind++) {
      if (!has_array(stored, kind)) continue;
      const wg_stored_array *array = wg_stored_array_of(stored, kind);
      wg_text_print(header, ",\"");
      put_name(header, entry, "\\");
      wg_text_print(header, ".quant.%s", wg_array_names[kind]);
      put_fields(header,
                 (wg_tensor){.dtype = array->dtype,
                             .shape = shape_of_array(&stored->tensor, array->count)},
                 array->offset);
    }
  }
  wg_text_put(header, '}');
  wg_text_pad(header, header->capacity, ' ');  // see `wg_header.length`
  wg_text_pad(header, (header->length + ALIGNMENT - 1) & -(size_t)ALIGNMENT, ' ');
  wg_text_patch(header, 0, header->length - LENGTH_BYTES, LENGTH_BYTES);
  return WG_OK;
}
