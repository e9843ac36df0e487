#include "index/layout.h"

#include <string.h>

#include "kernels/kernels.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

// The version goes up when an older reader would misread an index.
#define VERSION_KEY "wasm_gather.index"
#define METRIC_KEY "wasm_gather.metric"
#define VERSION "1"

const char *const wg_ivf_metrics[WG_METRIC_L2 + 1] = {"cosine", "dot", "l2"};

static const char *const NAMES[WG_IVF_TENSORS] = {
    [WG_IVF_ORIGIN] = "origin",     [WG_IVF_SPREAD] = "spread",
    [WG_IVF_LISTS] = "lists",       [WG_IVF_MEANS] = "means",
    [WG_IVF_SCALES] = "scales",     [WG_IVF_CENTROIDS] = "centroids",
    [WG_IVF_CHECKSUM] = "checksum", [WG_IVF_POSITIONS] = "positions",
    [WG_IVF_POSTINGS] = "postings", [WG_IVF_ROWS] = "rows",
    [WG_IVF_RECORDS] = "records",
};

// Every tensor is a matrix of 4-byte values or of bytes.
typedef struct {
  wg_dtype dtype;
  int64_t rows;
  size_t columns;
} matrix;

static matrix matrix_of(const wg_ivf *index, wg_ivf_tensor tensor) {
  const int64_t lists = (int64_t)index->list_count;
  switch (tensor) {
    case WG_IVF_ORIGIN: return (matrix){WG_FLOAT32, 1, index->width};
    case WG_IVF_SPREAD: return (matrix){WG_FLOAT32, 1, 1};
    case WG_IVF_LISTS: return (matrix){WG_UINT32, lists + 1, 5};
    case WG_IVF_MEANS: return (matrix){WG_FLOAT32, lists, 2};
    case WG_IVF_SCALES: return (matrix){WG_FLOAT32, lists, 1};
    case WG_IVF_CENTROIDS: return (matrix){WG_UINT8, lists, wg_ivf_columns(index) / 2};
    case WG_IVF_CHECKSUM: return (matrix){WG_UINT32, 1, 1};
    case WG_IVF_POSITIONS: return (matrix){WG_UINT32, index->row_count, 1};
    case WG_IVF_POSTINGS: return (matrix){WG_UINT8, index->posting_count, wg_posting_bytes(index)};
    case WG_IVF_ROWS: return (matrix){WG_UINT8, index->row_count, wg_ivf_row_bytes(index)};
    default: return (matrix){WG_UINT8, index->record_bytes, 1};
  }
}

static wg_tensor descriptor_of(const wg_ivf *index, wg_ivf_tensor tensor) {
  const matrix form = matrix_of(index, tensor);
  return (wg_tensor){form.dtype, .shape = {2, {form.rows, (int64_t)form.columns}}};
}

static size_t tensor_count(const wg_ivf *index) {
  return index->has_records ? WG_IVF_TENSORS : WG_IVF_RECORDS;
}

wg_tensor wg_ivf_centroids(const wg_ivf *index) {
  return (wg_tensor){WG_INT4,
                     {2, {(int64_t)index->list_count, (int64_t)wg_ivf_columns(index)}},
                     {WG_QUANT_PER_AXIS, .scale = index->scales, .capacity = index->list_count},
                     index->centroids,
                     (size_t)wg_ivf_whole(index, WG_IVF_CENTROIDS).length};
}

void wg_decode_centroid(const wg_ivf *index, size_t list, float *centroid) {
  const size_t columns = wg_ivf_columns(index);
  wg_decode_span(centroid, &(wg_span){WG_INT4, index->centroids, (uint64_t)list * columns, columns,
                                      columns, .scale = index->scales + list});
}

wg_range wg_ivf_range(const wg_ivf *index, wg_ivf_tensor tensor, int64_t first, int64_t count) {
  const matrix form = matrix_of(index, tensor);
  const int64_t row_bytes = (int64_t)form.columns * (form.dtype == WG_UINT8 ? 1 : 4);
  return (wg_range){index->offsets[tensor] + first * row_bytes, count * row_bytes};
}

wg_range wg_ivf_whole(const wg_ivf *index, wg_ivf_tensor tensor) {
  return wg_ivf_range(index, tensor, 0, matrix_of(index, tensor).rows);
}

wg_status wg_ivf_allocate(wg_ivf *index, wg_arena *arena) {
  for (wg_ivf_tensor tensor = 0; tensor < WG_IVF_POSITIONS; tensor++) {
    index->resident[tensor] = wg_arena_take(arena, wg_ivf_whole(index, tensor).length, 1);
    if (!index->resident[tensor]) return WG_OUT_OF_MEMORY;
  }
  return WG_OK;
}

// ---- Writing ------------------------------------------------------------------------------------

wg_status wg_ivf_lay_out(wg_ivf *index, wg_header *header) {
  wg_entry entries[WG_IVF_TENSORS];
  for (wg_ivf_tensor tensor = 0; tensor < WG_IVF_TENSORS; tensor++) {
    const wg_tensor like = descriptor_of(index, tensor);
    entries[tensor] =
        (wg_entry){(char *)NAMES[tensor], strlen(NAMES[tensor]), wg_stored_like(&like)};
  }
  wg_text own = WG_TEXT(80);
  wg_text_print(&own, "\"" VERSION_KEY "\":\"" VERSION "\",\"" METRIC_KEY "\":\"%s\"",
                wg_ivf_metrics[index->metric]);
  header->own_metadata = own.bytes;
  const wg_status status = wg_write_header(WG_SAFETENSORS, entries, tensor_count(index), header);
  header->own_metadata = NULL;
  for (size_t i = 0; i < WG_IVF_TENSORS; i++) index->offsets[i] = entries[i].stored.offset;
  return status;
}

// ---- Reading ------------------------------------------------------------------------------------

bool wg_is_ivf(const wg_directory *file) {
  return wg_directory_metadata(file, VERSION_KEY, &(wg_text){0});
}

static wg_status read_metadata(wg_ivf *index, const wg_directory *file) {
  wg_text word = WG_TEXT(20);
  WG_REQUIRE(wg_directory_metadata(file, VERSION_KEY, &word) && !file->parts.count, WG_BAD_FILE,
             "the file is not an index: make one with buildIndex, or the verb index");
  WG_REQUIRE(wg_text_is(&word, VERSION), WG_BAD_FILE,
             "the index needs a newer wasm-gather: its version is %.*s, not " VERSION,
             (int)wg_text_kept(&word), word.bytes);
  word.length = 0;
  wg_directory_metadata(file, METRIC_KEY, &word);
  for (index->metric = 0; index->metric <= WG_METRIC_L2; index->metric++) {
    if (wg_text_is(&word, wg_ivf_metrics[index->metric])) return WG_OK;
  }
  return WG_FAIL(WG_BAD_FILE, "the index is damaged: its metric is \"%.*s\"",
                 (int)wg_text_kept(&word), word.bytes);
}

// Takes the sizes from some of the shapes. The caller then checks every shape against them.
static void read_sizes(wg_ivf *index, const wg_stored *const *stored) {
  const int64_t *rows = stored[WG_IVF_ROWS]->tensor.shape.dims;
  const int64_t *origin = stored[WG_IVF_ORIGIN]->tensor.shape.dims;
  index->row_count = wg_min(rows[0], WG_IVF_MAX_ROWS);
  index->width = (size_t)wg_min(origin[1], WG_IVF_MAX_WIDTH);
  index->has_floats = rows[1] != (int64_t)wg_ivf_row_bytes(index);
  index->list_count = (size_t)wg_min(stored[WG_IVF_MEANS]->tensor.shape.dims[0], index->row_count);
  index->posting_count = stored[WG_IVF_POSTINGS]->tensor.shape.dims[0];
  index->has_records = stored[WG_IVF_RECORDS];
  if (index->has_records) index->record_bytes = stored[WG_IVF_RECORDS]->tensor.shape.dims[0];
}

wg_status wg_ivf_describe(wg_ivf *index, const wg_directory *file) {
  *index = (wg_ivf){0};
  WG_TRY(read_metadata(index, file));
  const wg_stored *stored[WG_IVF_TENSORS];
  for (wg_ivf_tensor tensor = 0; tensor < WG_IVF_TENSORS; tensor++) {
    const wg_entry *entry = wg_directory_named(file, NAMES[tensor], strlen(NAMES[tensor]), 0);
    // Only the records may be absent, and then no other tensor may stand in their place.
    WG_REQUIRE(entry || (tensor == WG_IVF_RECORDS && file->count == WG_IVF_RECORDS), WG_BAD_FILE,
               "the index is damaged: it has no tensor \"%s\"", NAMES[tensor]);
    stored[tensor] = entry ? &entry->stored : NULL;
  }
  read_sizes(index, stored);
  for (wg_ivf_tensor tensor = 0; tensor < tensor_count(index); tensor++) {
    const wg_tensor expected = descriptor_of(index, tensor);
    WG_REQUIRE(
        !stored[tensor]->unsupported[0] && wg_tensor_alike(&stored[tensor]->tensor, &expected),
        WG_BAD_FILE, "the index is damaged: its tensor \"%s\" has the wrong dtype or shape",
        NAMES[tensor]);
    index->offsets[tensor] = stored[tensor]->offset;
  }
  return WG_OK;
}
