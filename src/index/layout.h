// An index as its file holds it. It is an inverted file (IVF): rows are clustered, and each cluster
// has a list of short postings. docs/index-format.md specifies it.
#pragma once

#include "formats/directory.h"
#include "formats/save.h"
#include "tensor/arena.h"

enum { WG_IVF_MAX_ROWS = 100000000, WG_IVF_MAX_WIDTH = 1 << 16 };

// The names of the metrics that an index may have.
extern const char *const wg_ivf_metrics[WG_METRIC_L2 + 1];

// The file's tensors. Opening reads those before WG_IVF_POSITIONS, and they stay in memory.
typedef enum {
  WG_IVF_ORIGIN,
  WG_IVF_SPREAD,
  WG_IVF_LISTS,
  WG_IVF_MEANS,
  WG_IVF_SCALES,
  WG_IVF_CHECKSUM,
  WG_IVF_CENTROIDS,
  WG_IVF_POSITIONS,
  WG_IVF_POSTINGS,
  WG_IVF_ROWS,
  WG_IVF_RECORDS,
  WG_IVF_TENSORS,
} wg_ivf_tensor;

// Of equal rows, those after this many are repeats. A search for so few hits needs none of them.
enum { WG_COPIES_BEFORE_REPEATS = 16 };

// A list ends where the next starts. Rows are stored in the order of their first lists, and the
// postings of repeats come last in each.
typedef struct {
  uint32_t first_row, first_posting, first_repeat;
  uint32_t checksum, repeats_checksum;  // of its postings before `first_repeat`, and from there on
} wg_ivf_list;

// Over the rows whose first list it is. With its centroid, these rank a list for a query.
typedef struct {
  float length;  // the root mean square
  float prior;
} wg_list_means;

typedef struct {
  wg_metric metric;
  int64_t row_count, posting_count, record_bytes;
  size_t width, list_count;
  bool has_records;
  bool has_floats;  // rows are float32, and not codes
  int64_t offsets[WG_IVF_TENSORS];
  float *centroid_lengths;  // only of an index that was opened

  union {
    void *resident[WG_IVF_POSITIONS];
    struct {
      float *origin, *spread;  // see space.h
      wg_ivf_list *lists;      // and one more, for the ends
      wg_list_means *means;
      float *scales;
      uint32_t *checksum;  // of all the others
      uint8_t *centroids;  // int4
    };
  };
} wg_ivf;

// A posting starts with this, and goes on with a bit for each column of the space.
typedef struct {
  uint32_t position;  // of its row
  float prior;
  uint16_t factor, correction;  // bfloat16
} wg_posting_head;

// A stored row starts with this, and goes on with its values.
typedef struct {
  uint32_t checksum;  // of all that follows it
  uint32_t id;
  uint32_t record_offset, record_length, record_checksum;
} wg_row_head;

// Unless they are float32, the values are this and a code each: along * origin + scale * code.
typedef struct {
  float along, scale;
} wg_row_factors;

// The width of centroids and postings. Narrow rows are padded, since more bits give better
// estimates.
static inline size_t wg_ivf_columns(const wg_ivf *index) {
  return index->width < 128 ? 128 : (index->width + 31) / 32 * 32;
}

static inline size_t wg_posting_bytes(const wg_ivf *index) {
  return sizeof(wg_posting_head) + wg_ivf_columns(index) / 8;
}

static inline size_t wg_ivf_row_bytes(const wg_ivf *index) {
  return sizeof(wg_row_head) +
         (index->has_floats ? index->width * sizeof(float) : sizeof(wg_row_factors) + index->width);
}

wg_tensor wg_ivf_centroids(const wg_ivf *index);
void wg_decode_centroid(const wg_ivf *index, size_t list, float *centroid);

// The bytes of the file that hold `count` rows of a tensor, from `first` on.
wg_range wg_ivf_range(const wg_ivf *index, wg_ivf_tensor tensor, int64_t first, int64_t count);
wg_range wg_ivf_whole(const wg_ivf *index, wg_ivf_tensor tensor);

// Gives the resident tensors their memory, for `list_count` lists or fewer.
wg_status wg_ivf_allocate(wg_ivf *index, wg_arena *arena);

// Sets the offsets, and writes the header.
wg_status wg_ivf_lay_out(wg_ivf *index, wg_header *header);

// Whether a file claims to be an index, of any version.
bool wg_is_ivf(const wg_directory *file);

// Sets all but the resident tensors from a file's directory, or says why that is not an index's.
wg_status wg_ivf_describe(wg_ivf *index, const wg_directory *file);
