// Putting an index's file together. It sees every row twice: first to tally its lists, and once
// those are laid out, to write it. It does no I/O, but lists the writes for a host.
#pragma once

#include "fetch/job.h"
#include "index/clusters.h"

// Each row's text. `ends` says where each ends in `text`, and the next starts there.
typedef struct {
  const wg_tensor *text;  // uint8; NULL if there are no records
  const wg_tensor *ends;  // int32
} wg_records;

// A row in all its forms. It has no point in an index without lists.
typedef struct {
  uint32_t id;
  const float *values, *point;
  float prior;
} wg_indexed_row;

typedef struct {
  wg_ivf *index;
  wg_records records;
  wg_pieces *writes;  // each copies from its address to its offset; the caller empties the list

  struct wg_row_lists *lists;  // of each row
  struct wg_copies *copies;
  struct wg_list_tally *tallies;
  float *sums;  // of each list's points
  float *centroid, *spare;
  uint8_t *buffer;  // for what the writes point at
  size_t used;      // of the buffer
} wg_ivf_writer;

// Checks the records, and makes memory for `index->list_count` lists or fewer. The caller takes the
// writes at least once in `batch_rows` rows.
wg_status wg_writer_start(wg_ivf_writer *writer, wg_ivf *index, wg_records records,
                          int64_t batch_rows, wg_arena *arena);

void wg_writer_clear(wg_ivf_writer *writer);

wg_status wg_writer_tally(wg_ivf_writer *writer, const wg_indexed_row *row, wg_list_pair pair);

// Lays out the lists and the file, and lists the header's write.
wg_status wg_writer_lay_out(wg_ivf_writer *writer, wg_header *header);

wg_status wg_writer_put(wg_ivf_writer *writer, const wg_indexed_row *row);

// Lists the writes of the resident tensors.
void wg_writer_finish(wg_ivf_writer *writer);
