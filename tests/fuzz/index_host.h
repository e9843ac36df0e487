// What the fuzzers of indexes share: building one in memory, and searching any file as one.
#ifndef WG_TESTS_FUZZ_INDEX_HOST_H
#define WG_TESTS_FUZZ_INDEX_HOST_H

#include <math.h>
#include <string.h>

#include "expect.h"
#include "fetch/host.h"
#include "index/build.h"
#include "index/open.h"
#include "index/search.h"
#include "tensor/shape.h"

enum { ROWS = 1100, MAX_WIDTH = 40 };  // just enough rows to have lists

typedef struct {
  uint8_t *bytes;
  size_t size;
} index_file;

// Gives no bytes if the table is refused. The record of row i is i % 4 bytes long.
static index_file build_index(const float *values, int64_t rows, int64_t width, wg_metric metric) {
  static uint8_t letters[3 * ROWS];
  static int32_t places[ROWS];
  for (int i = 1; i < ROWS; i++) places[i] = places[i - 1] + i % 4;
  const wg_tensor text = {WG_UINT8, {1, {sizeof letters}}, {0}, letters, sizeof letters};
  const wg_tensor ends = {WG_INT32, {1, {rows}}, {0}, places, sizeof places};
  const wg_outside_table table =
      wg_host_table(&(wg_tensor){WG_FLOAT32, .shape = {2, {rows, width}}});
  wg_source source = wg_source_of(values, (size_t)(rows * width) * sizeof *values);
  const wg_host host = wg_host_of(&source);
  wg_ivf_build build;
  wg_job *job = &build.scan.job;
  EXPECT(wg_ivf_build_begin(&build, &table, &(wg_ivf_options){metric, .records = {&text, &ends}}) ==
         WG_OK);
  index_file file = {0};
  int64_t written = 0;
  while (wg_job_next(job) == WG_OK && !job->done) {
    const wg_pieces *writes = build.writer.writes;
    for (const wg_piece *write = writes->items; write < writes->items + writes->count; write++) {
      if (!file.bytes) file.bytes = malloc(file.size = (size_t)build.header.file_bytes);
      memcpy(file.bytes + write->offset, wg_piece_memory(write), (size_t)write->length);
      written += write->length;
    }
    EXPECT(wg_host_supply(&host, job) == WG_OK);
  }
  EXPECT(written == (int64_t)file.size && job->done == (file.bytes != NULL));
  wg_ivf_build_free(&build);
  wg_job_free(job);
  return file;
}

// The bits of `choices` say how. A search may find damage, but must otherwise give rows that it
// may.
static wg_status try_search(const wg_host *host, const wg_ivf *index, const float *values,
                            unsigned choices) {
  static const double EFFORTS[] = {1e-9, 0.05, 1, INFINITY};
  static const int64_t KS[] = {1, 3, 10, 2000};
  int32_t listed[ROWS];
  const int32_t step = choices & 16 ? 2 : 300;
  int64_t count = 0;
  for (int32_t id = 0; id < wg_min(index->row_count, ROWS); id += step) listed[count++] = id;
  const wg_tensor ids = {WG_INT32, {1, {count}}, {0}, listed, sizeof listed};
  const wg_tensor query = {
      WG_FLOAT32, {1, {(int64_t)index->width}}, {0}, (void *)values, MAX_WIDTH * sizeof *values};
  const wg_ivf_request request = {&query, choices & 32 ? &ids : NULL, KS[choices & 3],
                                  EFFORTS[choices >> 2 & 3], choices & 64 ? 100 : 1 << 20};
  wg_ivf_search search;
  wg_status status = wg_ivf_search_begin(&search, index, &request);
  if (status == WG_OK) status = wg_host_run(host, &search.job);
  EXPECT(status == WG_OK || status == WG_BAD_FILE);
  if (status == WG_OK)
    EXPECT((int64_t)search.count == wg_min(request.k, request.ids ? count : index->row_count));
  for (size_t i = 0; status == WG_OK && i < search.count; i++) {
    EXPECT(search.ids[i] >= 0 && search.ids[i] < index->row_count);
    EXPECT(!request.ids || search.ids[i] % step == 0);
  }
  wg_job_free(&search.job);
  return status;
}

// `query` has MAX_WIDTH values.
static wg_status open_and_search(index_file file, const float *query, unsigned choices) {
  wg_source source = wg_source_of(file.bytes, file.size);
  const wg_host host = wg_host_of(&source);
  wg_directory directory = {.source.size = source.size};
  wg_ivf_open open = {0};
  wg_status status = wg_host_open(&host, &directory);
  if (status == WG_OK) status = wg_ivf_open_begin(&open, &directory);
  if (status == WG_OK) status = wg_host_run(&host, &open.job);
  if (status == WG_OK && open.index.width <= MAX_WIDTH)
    status = try_search(&host, &open.index, query, choices);
  wg_job_free(&open.job);
  wg_directory_free(&directory);
  return status;
}

#endif
