// Files: .safetensors, .npy, .npz, .gguf, .tflite and .onnx. wasm_gather.h includes this.
//
// Unlike the operations, these functions allocate. What one fails to make is left NULL or empty,
// and may be closed or freed all the same.
#ifndef WASM_GATHER_FILES_H
#define WASM_GATHER_FILES_H

// ---- Opening and listing ------------------------------------------------------------------------

typedef struct wg_file wg_file;

// How the library gets a file's bytes. Each function returns NULL, or else the message with which
// the library's call is to fail, as WG_IO_ERROR.
//
// A model may have parts: shards or external data. `part` is NULL for the file itself, and
// otherwise a path from the file's folder that stays inside that folder.
typedef struct {
  // Copies exactly `length` bytes.
  const char *(*read)(void *context, const char *part, void *into, size_t length, int64_t offset);
  void *context;
  int64_t size;

  // A reader that can read parts sets both of these. Opening measures every part.
  const char *(*measure)(void *context, const char *part, int64_t *size);
  const char *name;  // of the file, without its folder. GGUF shards are found by their names
} wg_reader;

// Both read the header. The reader's context, or the bytes, must outlive the file.
wg_status wg_file_open(const wg_reader *reader, wg_file **file);
wg_status wg_file_open_memory(const void *bytes, size_t size, wg_file **file);

// Close its tables and its index first.
void wg_file_close(wg_file *file);

// Such as "gguf".
const char *wg_file_format(const wg_file *file);

// The strings of a .safetensors, as a JSON object.
const char *wg_file_metadata(const wg_file *file);

typedef struct {
  const char *name;         // NULL past the last tensor
  wg_tensor tensor;         // its dtype, shape and form of quantisation, with no data
  const char *unsupported;  // NULL, or why it cannot be read; then only its shape is valid
} wg_tensor_info;

size_t wg_file_tensor_count(const wg_file *file);
wg_tensor_info wg_file_tensor(const wg_file *file, size_t position);

// ---- Tables -------------------------------------------------------------------------------------

// A tensor of a file. Unless it is loaded, each operation reads only what it needs.
typedef struct wg_table wg_table;

// How to read a table whose file does not say. A field that is zero keeps what the file says.
typedef struct {
  const char *dtype;       // the name of a type to read each row's bytes as
  const char *scale;       // the name of the tensor that holds its scales
  const char *zero_point;  // likewise; or one integer for all, such as "8"
  const char *bias;        // likewise
  int64_t block_size;      // the columns that share a scale, where the shapes leave doubt
  bool raw;                // allows codes whose scales are unknown, which are otherwise refused
} wg_table_options;

// `name` may be NULL for a file's only tensor, and `options` for none.
//
// If the file is in memory, the table is used where it lies and counts as loaded. That needs
// row-major, little-endian data of under 2 GiB, which is aligned to its element type.
wg_status wg_table_open(const wg_file *file, const char *name, const wg_table_options *options,
                        wg_table **table);
void wg_table_close(wg_table *table);

// The tensor to plan on. Once the table is loaded it has data, for `wg_run` and `wg_nearest` too.
const wg_tensor *wg_table_tensor(const wg_table *table);

// Reads all of the table into memory, where it stays until the table is closed.
wg_status wg_table_load(wg_table *table);

// Runs any plan that was made on the table's tensor. Free the result with `wg_tensor_free`.
wg_status wg_table_run(const wg_table *table, const wg_plan *plan, const wg_operands *in,
                       wg_tensor *result);

// These plan and run the usual cases: a lookup, and bags whose ids are [bags, length]. Both give
// float32, which rounds float64 and large integers. An id out of bounds is an error.
wg_status wg_table_lookup(const wg_table *table, const wg_tensor *ids, wg_tensor *rows);
wg_status wg_table_bag(const wg_table *table, const wg_tensor *ids, wg_bag_mode mode,
                       wg_tensor *pooled);

// Only for a tensor that the library has allocated.
void wg_tensor_free(wg_tensor *tensor);

// ---- Searching ----------------------------------------------------------------------------------

// The arrays hold `count` hits for each query in turn, best first.
typedef struct {
  size_t queries, count;
  int32_t *ids;
  float *scores;
  char **records;          // of an index that has them, or else NULL. Each is terminated
  size_t *record_lengths;  // in bytes, since a record may hold zeros
} wg_hits;

void wg_hits_free(wg_hits *hits);

// Does what `wg_nearest` does. A table that is not loaded is read 4 MiB at a time. `ids` may be
// NULL.
wg_status wg_table_nearest(const wg_table *table, const wg_tensor *query, const wg_tensor *ids,
                           wg_metric metric, int64_t k, wg_hits *hits);

// An approximate index, of which a search reads a small part.
typedef struct wg_index wg_index;

bool wg_file_is_index(const wg_file *file);
wg_status wg_index_open(const wg_file *file, wg_index **index);
void wg_index_close(wg_index *index);

typedef struct {
  int64_t rows, width;
  wg_metric metric;
} wg_index_info;

wg_index_info wg_index_describe(const wg_index *index);

// `query` is one vector, and `ids` may be NULL. `effort` scales how much is read: 1 is usual, and
// INFINITY scores every row.
wg_status wg_index_search(const wg_index *index, const wg_tensor *query, const wg_tensor *ids,
                          int64_t k, double effort, wg_hits *hits);

// Reads one row as the index stores it, as float32. Free it with `wg_tensor_free`.
wg_status wg_index_row(const wg_index *index, int64_t id, wg_tensor *row);

#endif
