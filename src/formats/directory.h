// The tensors of a file whose header has been read, and finding one by name.
#pragma once

#include "formats/format.h"

typedef struct {
  wg_source source;  // holds nothing once the header is read
  wg_parts parts;
  bool wants_sizes;   // the host must set the sizes of the parts
  bool has_metadata;  // a .safetensors or .gguf has keys that we would not write with its tensors
  // The strings of a .safetensors, as metadata.h keeps them: the user's, and those of our own keys.
  // Each has a terminator if it is not empty.
  wg_text metadata, own_metadata;
  wg_format format;
  wg_entry *entries;  // in the header's order; their data lies inside the file or its parts
  wg_entry **by_name;
  size_t count;
  bool has_job;  // the ABI has made the job that opens it
} wg_directory;

// Fills `by_name`, and allows a name to be used twice.
void wg_directory_sort(wg_directory *file);

// Returns one of the entries of a name, counted from 0, or NULL past the last.
const wg_entry *wg_directory_named(const wg_directory *file, const char *name, size_t length,
                                   size_t copy);

// Fills `by_name`. A name that is used twice is refused, or in a model made unique.
wg_status wg_directory_index(wg_directory *file);

// Finds a tensor, and fails if it cannot be read. A NULL name stands for the file's only tensor.
wg_status wg_directory_find(const wg_directory *file, const char *name, size_t length,
                            const wg_entry **found);

// Appends the value of a key of the metadata, which may be one of our own, and returns whether the
// file has it. The key must be at most WG_MAX_SOUGHT_KEY_BYTES long.
bool wg_directory_metadata(const wg_directory *file, const char *key, wg_text *value);
