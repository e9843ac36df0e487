#include "formats/save.h"

#include <stdlib.h>

#include "formats/file.h"
#include "tensor/dtype.h"
#include "tensor/error.h"

wg_status wg_format_to_save(const wg_text *name, wg_format *format) {
  for (*format = 0; *format < WG_FORMAT_COUNT; ++*format) {
    if (wg_formats[*format].write && wg_text_is(name, wg_format_name(*format))) return WG_OK;
  }
  return WG_FAIL(WG_INVALID_ARGUMENT, "format is \"%.*s\", not safetensors, gguf or npy",
                 wg_quoted(name->length), name->bytes);
}

wg_stored wg_stored_like(const wg_tensor *tensor) {
  const wg_quant *quant = &tensor->quant;
  const int64_t scales = wg_tensor_scales(tensor);
  return (wg_stored){
      .tensor = *tensor,
      .scale = {.count = scales, .dtype = WG_FLOAT32},
      .zero_point = {.count = quant->zero_point ? scales : 0, .dtype = WG_INT32},
      .bias = {.count = quant->bias ? scales : 0, .dtype = WG_FLOAT32},
  };
}

// A .safetensors holds any tensor, since we describe the unusual ones in its metadata.
static bool holds(wg_format format, const wg_tensor *tensor) {
  return format == WG_SAFETENSORS ||
         (wg_formats[format].write && !tensor->quant.form && wg_format_has(format, tensor->dtype));
}

static wg_status refuse(wg_format format, const wg_entry *entry) {
  const wg_tensor *tensor = &entry->stored.tensor;
  wg_set_message(".%s cannot hold %s%s;", wg_format_name(format), wg_dtype_name(tensor->dtype),
                 tensor->quant.form ? " with quant" : "");
  for (wg_format other = 0; other < WG_FORMAT_COUNT; other++) {
    if (holds(other, tensor))
      wg_set_message("%s .%s %s", wg_error_message(), wg_format_name(other),
                     other == WG_SAFETENSORS ? "can" : "or");
  }
  return wg_blame_tensor(WG_UNSUPPORTED_TYPE, entry->name, entry->name_length);
}

// A .safetensors keeps a dtype that it lacks as bytes. The other formats need no order.
static int element_bytes(wg_format format, wg_dtype dtype) {
  return format == WG_SAFETENSORS && wg_format_has(format, dtype) ? wg_dtypes[dtype].block_bytes
                                                                  : 1;
}

// Returns the end of the data. A .safetensors allows no padding, so wider elements go first, which
// aligns every tensor to its element size.
static int64_t lay_out(wg_format format, wg_entry *entries, size_t count, int64_t at) {
  const int64_t alignment = wg_formats[format].alignment;
  for (int width = sizeof(int64_t); width > 0; width /= 2) {
    for (wg_entry *entry = entries; entry < entries + count; entry++) {
      wg_stored *stored = &entry->stored;
      if (element_bytes(format, stored->tensor.dtype) == width) {
        stored->offset = at;
        at = (at + wg_tensor_bytes(&stored->tensor) + alignment - 1) & -alignment;
      }
      for (int kind = 0; kind < WG_QUANT_ARRAYS; kind++) {
        wg_stored_array *array = wg_stored_array_of(stored, kind);
        if (element_bytes(format, array->dtype) != width) continue;
        array->offset = at;
        at += wg_bytes_for(array->dtype, array->count);
      }
    }
  }
  return at;
}

// Refuses a header that we could not open again, such as one that uses a name twice.
static wg_status check_opens(const wg_header *header) {
  wg_directory file = {
      .source = {.size = header->file_bytes, .whole = (const uint8_t *)header->bytes}};
  const wg_status status = wg_directory_parse(&file);
  wg_directory_free(&file);
  return status == WG_BAD_FILE ? WG_INVALID_ARGUMENT : status;
}

wg_status wg_write_header(wg_format format, wg_entry *entries, size_t count, wg_header *header) {
  const wg_format_traits *traits = &wg_formats[format];
  for (const wg_entry *entry = entries; entry < entries + count; entry++) {
    if (!holds(format, &entry->stored.tensor)) return refuse(format, entry);
  }
  WG_TRY(wg_check_metadata(header->metadata));
  WG_REQUIRE(format == WG_SAFETENSORS ||
                 !(header->own_metadata || wg_metadata_members(header->metadata).length),
             WG_INVALID_ARGUMENT, "metadata is saved only in a .safetensors, not in a .%s",
             wg_format_name(format));
  const wg_contents contents = {entries, count, header->metadata, header->own_metadata};
  // The formats count offsets from the end of the header. The first run measures that.
  lay_out(format, entries, count, 0);
  wg_text text = {0};
  WG_TRY(traits->write(&text, &contents));
  if (text.length > header->length) header->length = text.length;
  free(header->bytes);
  header->bytes = calloc(1, header->length + WG_HEAD_BYTES);
  WG_REQUIRE(header->bytes, WG_OUT_OF_MEMORY, "no memory is left for the header");
  traits->write(&(wg_text){header->bytes, header->length, 0}, &contents);
  header->file_bytes = lay_out(format, entries, count, (int64_t)header->length);
  return check_opens(header);
}
