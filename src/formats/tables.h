// Declaring how a file's tensors are to be read: as another dtype, and with scales that are other
// tensors of the file. The user may declare this, and so may a .safetensors that we saved.
#pragma once

#include "formats/directory.h"

// A field that is zero keeps what the file says, or is inferred from the shapes.
typedef struct {
  wg_text dtype;  // its name; the bytes along the last axis are read as this type
  const wg_entry *arrays[WG_QUANT_ARRAYS];
  int64_t zero_point;  // with `has_zero_point`: one for all, in place of an array of them
  bool has_zero_point;
  const wg_shape *shape;
  int64_t block_size;  // how many elements along the last axis share a scale
  wg_quant quant;      // if it has a form, it is used as it is, and `block_size` is not
} wg_declaration;

// Changes an entry, which has come from `wg_directory_find`, or fails and leaves it as it was.
wg_status wg_declare(const wg_entry *table, const wg_declaration *declaration);

// The same, from the JSON of the option `tables`: a map from names to declarations.
wg_status wg_declare_tables(wg_directory *file, const char *json, size_t length);

// The same for a saved file's description, which also sets `is_array` on the arrays.
wg_status wg_declare_saved(wg_directory *file, const wg_text *json);
