#include "formats/format.h"
#include "tensor/dtype.h"
#include "tensor/error.h"

// ggml's limits.
enum { MAX_NAME_BYTES = 63, MAX_RANK = 4 };

enum { U32 = 4, U64 = 8 };

static void put_unsigned(wg_text *header, uint64_t value, size_t bytes) {
  wg_text_patch(header, header->length, value, bytes);
  header->length += bytes;
}

wg_status wg_write_gguf(wg_text *header, const wg_contents *contents) {
  const wg_entry *entries = contents->entries;
  const size_t count = contents->count;
  wg_text_print(header, WG_GGUF_MAGIC);
  put_unsigned(header, WG_GGUF_VERSION, U32);
  put_unsigned(header, count, U64);
  put_unsigned(header, 0, U64);  // pairs
  for (const wg_entry *entry = entries; entry < entries + count; entry++) {
    const wg_tensor *tensor = &entry->stored.tensor;
    if (entry->name_length > MAX_NAME_BYTES || tensor->shape.rank > MAX_RANK) {
      wg_set_message(".gguf cannot hold a %s; .safetensors can", entry->name_length > MAX_NAME_BYTES
                                                                     ? "name of over 63 bytes"
                                                                     : "rank above 4");
      return wg_blame_tensor(WG_INVALID_ARGUMENT, entry->name, entry->name_length);
    }
    put_unsigned(header, entry->name_length, U64);
    for (size_t i = 0; i < entry->name_length; i++) wg_text_put(header, entry->name[i]);
    put_unsigned(header, (uint64_t)tensor->shape.rank, U32);
    for (int axis = tensor->shape.rank; axis--;)
      put_unsigned(header, (uint64_t)tensor->shape.dims[axis], U64);
    put_unsigned(header, (uint64_t)wg_dtypes[tensor->dtype].gguf, U32);
    put_unsigned(header, (uint64_t)entry->stored.offset, U64);
  }
  wg_text_pad(header, (header->length + WG_GGUF_ALIGNMENT - 1) & -(size_t)WG_GGUF_ALIGNMENT, 0);
  return WG_OK;
}
