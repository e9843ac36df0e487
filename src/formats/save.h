// Laying out a file of tensors. Nothing here does I/O or needs a tensor's data, so a host can write
// tensors larger than memory:
//
//   wg_entry entry = {name, strlen(name), wg_stored_like(&tensor)};
//   wg_header header = {0};
//   wg_write_header(format, &entry, 1, &header);
//   ...write the header at 0, the data at `entry.stored.offset`, the scales at `.scale.offset`...
//   free(header.bytes);
//
// The offsets need not follow the entries' order. Only a .gguf has padding, also at its end, which
// must be zeros.
#pragma once

#include "formats/format.h"
#include "formats/metadata.h"

typedef struct {
  // The caller may set these two, which only a .safetensors holds.
  wg_text metadata;  // the user's strings as a JSON object, or empty
  // More members, such as `"wasm_gather.index":"1"`, which are copied unchecked; or NULL.
  const char *own_metadata;

  char *bytes;  // the caller frees them, also after a failure
  // A second call pads the header to this length. So a host that learns the length of the first
  // axis late lays out the file for the maximum, and then overwrites the header.
  size_t length;
  int64_t file_bytes;
} wg_header;

// The format that has a writer and this name, such as "gguf".
wg_status wg_format_to_save(const wg_text *name, wg_format *format);

// Describes a tensor in memory, whose scales and biases are float32 and zero points int32. A
// caller may give those arrays other dtypes that .safetensors has.
wg_stored wg_stored_like(const wg_tensor *tensor);

// Sets every offset in `entries`, whose names are UTF-8. A tensor that the format cannot hold is
// refused, with those that can.
wg_status wg_write_header(wg_format format, wg_entry *entries, size_t count, wg_header *header);
