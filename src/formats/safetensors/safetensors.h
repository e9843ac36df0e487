// .safetensors: the header's length in 8 bytes, a JSON map from each name to its "dtype", "shape"
// and "data_offsets", and the data, from whose start those offsets count. The map's "__metadata__"
// holds strings, where we describe the tensors that the format cannot express.
//
// A sharded model has an index: a JSON file whose "weight_map" names the file of each tensor.
#pragma once

#include "formats/directory.h"
#include "formats/metadata.h"

#define WG_METADATA_KEY "__metadata__"

// docs/files.md specifies these. The version goes up when an older reader would misread a file.
#define WG_VERSION_KEY WG_OWN_KEY_PREFIX "version"
#define WG_TABLES_KEY WG_OWN_KEY_PREFIX "tables"
#define WG_SAVED_VERSION "1"

// Takes a file with the entries of all its shards, and drops each copy of a tensor that the index
// places in another shard. A tensor that the index does not name stays. `by_name` is left invalid.
wg_status wg_apply_weight_map(wg_directory *file);
