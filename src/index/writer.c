#include "index/writer.h"

#include <math.h>

#include "index/checksum.h"
#include "index/postings.h"
#include "index/space.h"
#include "index/stored_rows.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

// The counts of a list, which become the places of its next row, record and postings.
typedef struct wg_list_tally {
  uint32_t rows, record_bytes;
  uint32_t postings, repeats;
  double squares, priors;
} list_tally;

typedef struct wg_row_lists {
  uint32_t first : 31, is_repeat : 1;
  uint32_t second;
} row_lists;

// How often a point has come. A checksum chooses its slot, where the next point may replace it, so
// only what comes often is counted for long.
typedef struct wg_copies {
  uint32_t checksum, count;
} copies;

enum { COPIES_SLOTS = 1 << 16 };

// A row has a position, a stored row, a record and two postings.
enum { WRITES_PER_ROW = 5 };

// ---- Starting -----------------------------------------------------------------------------------

static wg_status record_of(const wg_ivf_writer *writer, uint32_t id, wg_range *record) {
  *record = (wg_range){0};
  if (!writer->records.text) return WG_OK;
  const int32_t *ends = writer->records.ends->data;
  const int64_t start = id > 0 ? ends[id - 1] : 0;
  *record = (wg_range){start, ends[id] - start};
  WG_REQUIRE(start >= 0 && record->length >= 0 && ends[id] <= writer->index->record_bytes,
             WG_INVALID_ARGUMENT, "record %lld does not lie inside the records' text",
             (long long)id);
  return WG_OK;
}

static wg_status check_records(wg_ivf_writer *writer) {
  const wg_tensor *text = writer->records.text, *ends = writer->records.ends;
  wg_ivf *index = writer->index;
  WG_REQUIRE(ends && text->dtype == WG_UINT8 && ends->dtype == WG_INT32, WG_INVALID_ARGUMENT,
             "records are uint8 text, and int32 ends");
  WG_TRY(wg_check_memory(text, "the records' text"));
  WG_TRY(wg_check_memory(ends, "the records' ends"));
  WG_REQUIRE(wg_tensor_elements(ends) == index->row_count, WG_INVALID_ARGUMENT,
             "there are %lld records, but the table has %lld rows",
             (long long)wg_tensor_elements(ends), (long long)index->row_count);
  index->has_records = true;
  index->record_bytes = wg_tensor_elements(text);
  wg_range record = {0};
  for (uint32_t id = 0; id < index->row_count; id++) WG_TRY(record_of(writer, id, &record));
  index->record_bytes = record.offset + record.length;
  return WG_OK;
}

wg_status wg_writer_start(wg_ivf_writer *writer, wg_ivf *index, wg_records records,
                          int64_t batch_rows, wg_arena *arena) {
  const int64_t columns = (int64_t)wg_ivf_columns(index), lists = (int64_t)index->list_count;
  *writer = (wg_ivf_writer){index, .records = records};
  if (records.text) WG_TRY(check_records(writer));
  WG_TAKE(arena, writer->lists, index->row_count);
  WG_TAKE(arena, writer->copies, lists > 0 ? COPIES_SLOTS : 0);
  WG_TAKE(arena, writer->tallies, lists + 1);
  WG_TAKE(arena, writer->sums, lists * columns);
  WG_TAKE(arena, writer->centroid, columns);
  WG_TAKE(arena, writer->spare, columns);
  const size_t row_bytes = sizeof(uint32_t) + wg_ivf_row_bytes(index) + 2 * wg_posting_bytes(index);
  WG_TAKE(arena, writer->buffer, batch_rows * (int64_t)row_bytes);
  // One more makes room for the count.
  const int64_t writes = batch_rows * WRITES_PER_ROW + WG_IVF_TENSORS + 1;
  writer->writes = wg_arena_take(arena, writes, sizeof(wg_piece));
  return writer->writes ? WG_OK : WG_OUT_OF_MEMORY;
}

// ---- Listing writes -----------------------------------------------------------------------------

void wg_writer_clear(wg_ivf_writer *writer) {
  writer->writes->count = 0;
  writer->used = 0;
}

static void add_write(wg_ivf_writer *writer, wg_range range, const void *bytes) {
  wg_pieces *writes = writer->writes;
  if (range.length > 0)
    writes->items[writes->count++] =
        (wg_piece){0, range.offset, range.length, (int64_t)(uintptr_t)bytes};
}

// Gives the bytes that will be written to a row of a tensor.
static uint8_t *write_row(wg_ivf_writer *writer, wg_ivf_tensor tensor, uint32_t row) {
  const wg_range range = wg_ivf_range(writer->index, tensor, row, 1);
  uint8_t *bytes = writer->buffer + writer->used;
  writer->used += (size_t)range.length;
  add_write(writer, range, bytes);
  return bytes;
}

// ---- Laying out ---------------------------------------------------------------------------------

static bool is_repeat(wg_ivf_writer *writer, const float *point) {
  const uint32_t checksum = wg_checksum(0, point, wg_ivf_columns(writer->index) * sizeof *point);
  copies *slot = &writer->copies[checksum % COPIES_SLOTS];
  if (slot->checksum != checksum) *slot = (copies){checksum, 0};
  return ++slot->count > WG_COPIES_BEFORE_REPEATS;
}

static void tally_posting(list_tally *tally, bool repeats) {
  tally->postings += !repeats;
  tally->repeats += repeats;
}

wg_status wg_writer_tally(wg_ivf_writer *writer, const wg_indexed_row *row, wg_list_pair pair) {
  const size_t columns = wg_ivf_columns(writer->index);
  list_tally *tally = &writer->tallies[pair.first];
  wg_range record;
  WG_TRY(record_of(writer, row->id, &record));
  const bool repeats = is_repeat(writer, row->point);
  writer->lists[row->id] = (row_lists){pair.first & INT32_MAX, repeats, pair.second};
  tally->rows++;
  tally->record_bytes += (uint32_t)record.length;
  tally->squares += wg_sums(row->point, row->point, columns).squares;
  tally->priors += row->prior;
  wg_add_row(writer->sums + pair.first * columns, row->point, columns);
  tally_posting(tally, repeats);
  if (pair.second != WG_NO_LIST) tally_posting(&writer->tallies[pair.second], repeats);
  return WG_OK;
}

static void describe_list(wg_ivf_writer *writer, size_t list) {
  wg_ivf *index = writer->index;
  const list_tally *tally = &writer->tallies[list];
  const size_t columns = wg_ivf_columns(index);
  float *mean = writer->sums + list * columns;
  int8_t *codes = (int8_t *)writer->spare;
  wg_divide(mean, columns, (float)tally->rows);
  index->scales[list] = wg_encode_symmetric(codes, mean, columns, 7);
  wg_pack_nibbles(index->centroids, (uint64_t)list * columns, codes, columns);
  index->means[list] = (wg_list_means){(float)sqrt(tally->squares / tally->rows),
                                       (float)(tally->priors / tally->rows)};
}

// A list that is no row's first has no centroid, and so stays empty.
wg_status wg_writer_lay_out(wg_ivf_writer *writer, wg_header *header) {
  wg_ivf *index = writer->index;
  list_tally next = {0};
  for (size_t list = 0; list < index->list_count; list++) {
    const list_tally tally = writer->tallies[list];
    index->lists[list] = (wg_ivf_list){next.rows, next.postings, .first_repeat = next.postings};
    if (tally.rows == 0) continue;
    describe_list(writer, list);
    index->lists[list].first_repeat = next.repeats = next.postings + tally.postings;
    writer->tallies[list] = next;
    next.rows += tally.rows;
    next.record_bytes += tally.record_bytes;
    next.postings = next.repeats + tally.repeats;
  }
  index->lists[index->list_count] =
      (wg_ivf_list){(uint32_t)index->row_count, .first_posting = next.postings};
  index->posting_count = next.postings;
  WG_TRY(wg_ivf_lay_out(index, header));
  add_write(writer, (wg_range){0, (int64_t)header->length}, header->bytes);
  return WG_OK;
}

// ---- Writing ------------------------------------------------------------------------------------

static void put_posting(wg_ivf_writer *writer, const wg_indexed_row *row, uint32_t position,
                        size_t list, bool repeats) {
  const wg_ivf *index = writer->index;
  if (index->lists[list].first_row == index->lists[list + 1].first_row) return;
  list_tally *next = &writer->tallies[list];
  const uint32_t place = repeats ? next->repeats++ : next->postings++;
  uint8_t *posting = write_row(writer, WG_IVF_POSTINGS, place);
  // Residuals are from the centroid as the file stores it.
  wg_decode_centroid(index, list, writer->centroid);
  wg_write_posting(index, posting, (wg_posting_head){position, .prior = row->prior}, row->point,
                   writer->centroid, writer->spare);
  wg_ivf_list *own = &index->lists[list];
  *(repeats ? &own->repeats_checksum : &own->checksum) +=
      wg_postings_checksum(index, place, posting, 1);
}

wg_status wg_writer_put(wg_ivf_writer *writer, const wg_indexed_row *row) {
  const wg_ivf *index = writer->index;
  const row_lists pair = writer->lists[row->id];
  list_tally *next = &writer->tallies[pair.first];
  const uint32_t position = next->rows++;
  memcpy(write_row(writer, WG_IVF_POSITIONS, row->id), &position, sizeof position);

  wg_range record;
  WG_TRY(record_of(writer, row->id, &record));
  wg_row_head head = {.id = row->id, .record_offset = next->record_bytes};
  if (record.length > 0) {
    const uint8_t *text = (const uint8_t *)writer->records.text->data + record.offset;
    head.record_length = (uint32_t)record.length;
    head.record_checksum = wg_checksum(row->id, text, head.record_length);
    next->record_bytes += head.record_length;
    add_write(writer, wg_ivf_range(index, WG_IVF_RECORDS, head.record_offset, record.length), text);
  }
  wg_write_stored_row(index, write_row(writer, WG_IVF_ROWS, position), position, head, row->values,
                      writer->spare);

  if (index->list_count == 0) return WG_OK;
  put_posting(writer, row, position, pair.first, pair.is_repeat);
  if (pair.second != WG_NO_LIST) put_posting(writer, row, position, pair.second, pair.is_repeat);
  return WG_OK;
}

void wg_writer_finish(wg_ivf_writer *writer) {
  const wg_ivf *index = writer->index;
  *index->checksum = wg_resident_checksum(index);
  for (wg_ivf_tensor tensor = 0; tensor < WG_IVF_POSITIONS; tensor++) {
    add_write(writer, wg_ivf_whole(index, tensor), index->resident[tensor]);
  }
}
