// What the fuzzers of the readers share. Beyond the sanitizers, it checks that reading a
// header in chunks agrees with reading it whole, and that single rows agree with the whole
// tensor.
#ifndef WG_TESTS_FUZZ_READER_H
#define WG_TESTS_FUZZ_READER_H

#include <stdlib.h>
#include <string.h>

#include "fetch/host.h"
#include "fetch/lookup.h"
#include "fetch/scan.h"
#include "formats/metadata.h"
#include "ops/cast.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/shape.h"
#include "tensor/tensor.h"

enum { PARTS_TRIED = 4, TENSORS_TRIED = 4, ROWS_TRIED = 4, ELEMENTS_TRIED = 64 };

static void expect(bool condition) {
  if (!condition) abort();
}

static void expect_same_element(const wg_tensor *a, int64_t in_a, const wg_tensor *b,
                                int64_t in_b) {
  if (wg_is_gguf(a->dtype)) {
    const size_t bytes = wg_dtypes[a->dtype].block_bytes;
    const int shift = wg_dtypes[a->dtype].block_shift;
    expect(!memcmp((const char *)a->data + (size_t)(in_a >> shift) * bytes,
                   (const char *)b->data + (size_t)(in_b >> shift) * bytes, bytes));
    return;
  }
  expect(wg_read_integer(a->dtype, a->data, in_a) == wg_read_integer(b->dtype, b->data, in_b));
  if (a->quant.form == WG_QUANT_NONE) return;
  in_a = wg_scale_index(a, in_a);
  in_b = wg_scale_index(b, in_b);
  expect(wg_read_integer(WG_UINT32, a->quant.scale, in_a) ==
         wg_read_integer(WG_UINT32, b->quant.scale, in_b));
  expect(!a->quant.zero_point || a->quant.zero_point[in_a] == b->quant.zero_point[in_b]);
}

// A gather on the stored tensor gives the rows of the loaded one.
static void try_rows(const wg_host *host, const wg_stored *stored, const wg_tensor *whole) {
  const int64_t count = whole->shape.dims[0];
  const int64_t width = wg_shape_stride(&whole->shape, 0);
  int64_t ids[ROWS_TRIED] = {count - 1, 0, count / 3, count - 1};
  const wg_tensor indices = {WG_INT64, {1, {ROWS_TRIED}}, .data = ids, .capacity = sizeof ids};
  const wg_operands in = {.params = &stored->tensor, .indices = &indices};
  wg_plan plan;
  if (wg_plan_gather(&plan, &in, 0, 0, (wg_index_policy){0}) != WG_OK) return;
  wg_lookup lookup;
  wg_arena arena = {.available = INT64_MAX};
  wg_tensor rows;
  const wg_outside_table table = {*stored, host->parts, &wg_file_storage};
  expect(wg_lookup_begin(&lookup, &table, &plan, &in) == WG_OK);
  expect(wg_host_run(host, &lookup.job) == WG_OK);
  expect(wg_run_in_arena(&arena, &lookup.plan, &lookup.operands, &rows) == WG_OK);
  for (int i = 0; i < ROWS_TRIED; i++) {
    for (int64_t at = width - 1; at >= 0; at -= width / ELEMENTS_TRIED + 1) {
      expect_same_element(whole, ids[i] * width + at, &rows, i * width + at);
    }
  }
  wg_arena_free(&arena);
  wg_job_free(&lookup.job);
}

static wg_status compare_slab(void *whole, const wg_tensor *slab, wg_candidates rows) {
  const int64_t skipped = rows.first_id * wg_shape_stride(&slab->shape, 0);
  const int64_t elements = wg_tensor_elements(slab);
  for (int64_t at = elements - 1; at >= 0; at -= elements / ELEMENTS_TRIED + 1) {
    expect_same_element(whole, skipped + at, slab, at);
  }
  return WG_OK;
}

static void try_scan(const wg_host *host, const wg_stored *stored, wg_tensor *whole) {
  const wg_scan_request request = {
      .slab_bytes = wg_tensor_bytes(whole) / 3, .visit = compare_slab, .context = whole};
  wg_scan scan;
  const wg_outside_table table = {*stored, host->parts, &wg_file_storage};
  wg_scan_begin(&scan, &table, request);
  expect(wg_host_run(host, &scan.job) == WG_OK && scan.visited == whole->shape.dims[0]);
  wg_job_free(&scan.job);
}

static void try_tensor(const wg_host *host, const wg_directory *file, const wg_entry *entry) {
  wg_tensor whole;
  if (wg_directory_find(file, entry->name, entry->name_length, &entry) != WG_OK) return;
  if (wg_host_load(host, &entry->stored, &whole) == WG_OK && whole.shape.rank > 0 &&
      whole.shape.dims[0] > 0) {
    try_rows(host, &entry->stored, &whole);
    if (whole.shape.rank > 1 && wg_tensor_bytes(&whole) > 0) try_scan(host, &entry->stored, &whole);
  }
  wg_tensor_free(&whole);
}

// The public interface uses a table where it lies if it can, and must find the same bytes.
static void try_in_place(const wg_host *host, const wg_file *file, const wg_entry *entry) {
  wg_table *table;
  wg_tensor whole;
  const bool is_named = strlen(entry->name) == entry->name_length;
  if (!is_named || wg_table_open(file, entry->name, &(wg_table_options){.raw = true}, &table))
    return;
  if (wg_table_tensor(table)->data) {
    expect(wg_host_load(host, &entry->stored, &whole) == WG_OK);
    expect(!memcmp(whole.data, wg_table_tensor(table)->data, whole.capacity));
    wg_tensor_free(&whole);
  }
  wg_table_close(table);
}

// Starts from one page, so that small inputs too take several passes.
static wg_status parse_in_chunks(const uint8_t *bytes, int64_t size, wg_directory *file) {
  *file = (wg_directory){.source.size = size};
  wg_source_want(&file->source, 0, 1);
  do {
    for (const wg_chunk *wanted; (wanted = wg_source_next_wanted(&file->source));) {
      memcpy(wanted->bytes, bytes + wanted->offset, wanted->length);
    }
    WG_TRY(wg_directory_parse(file));
  } while (file->source.wanting);
  return WG_OK;
}

// Each part that the file names is the file once more.
static wg_status measure_part(void *source, size_t part, int64_t *size) {
  (void)part;
  *size = ((const wg_source *)source)->size;
  return WG_OK;
}

// No name leaves the folder, and no read its part, which would leave `source` failed.
static void try_parts(wg_source *source) {
  wg_directory file = {.source.size = source->size, .parts.own_name = "fuzz-00001-of-00002.gguf"};
  wg_host host = wg_host_of(source);
  host.measure = measure_part;
  host.parts = &file.parts;
  const bool opened = wg_host_open(&host, &file) == WG_OK;
  for (size_t i = 0; i < file.parts.count; i++) {
    const char *name = file.parts.items[i].name;
    expect(name[0] != '/' && strncmp(name, "../", 3) != 0 && !strstr(name, "/../"));
  }
  const int64_t size = opened ? wg_size_with_parts(&file.parts, source->size) : 0;
  for (size_t i = 0; opened && i < file.count; i++) {
    const wg_stored *stored = &file.entries[i].stored;
    const int64_t length = stored->unsupported[0] ? 0
                           : stored->list_bytes   ? stored->list_bytes
                                                  : wg_tensor_bytes(&stored->tensor);
    expect(!length || (stored->offset >= 0 && stored->offset + length <= size));
  }
  // With many parts, opening does not check their sizes.
  const bool reads = opened && file.parts.count > 0 && file.parts.count <= PARTS_TRIED;
  for (size_t i = 0; reads && i < file.count && i < TENSORS_TRIED; i++) {
    try_tensor(&host, &file, &file.entries[file.count - 1 - i]);
  }
  wg_directory_free(&file);
}

// Gives libFuzzer's verdict: -1 keeps a file of another format out of the corpus.
static int fuzz_reader(wg_format format, const uint8_t *bytes, size_t size) {
  wg_source source = wg_source_of(bytes, size);
  wg_format found;
  if (wg_sniff(&source, &found) == WG_OK &&
      strcmp(wg_format_name(found), wg_format_name(format)) != 0)
    return -1;
  try_parts(&source);

  const wg_host host = wg_host_of(&source);
  wg_directory in_chunks;
  wg_directory at_once = {.source = source};
  const wg_status status = parse_in_chunks(bytes, source.size, &in_chunks);
  expect(status == wg_directory_parse(&at_once));
  wg_file *file;
  expect(status == wg_file_open_memory(bytes, size, &file));
  if (status == WG_OK) {
    const wg_entry *entry;
    expect(in_chunks.count == at_once.count);
    expect(in_chunks.metadata.length == at_once.metadata.length);
    expect(wg_check_metadata(in_chunks.metadata) == WG_OK);
    expect((wg_directory_find(&at_once, NULL, 0, &entry) == WG_INVALID_ARGUMENT) ==
           (at_once.count != 1));
    for (size_t i = 0; i < at_once.count && i < TENSORS_TRIED; i++) {
      expect(in_chunks.entries[i].stored.offset == at_once.entries[i].stored.offset);
      try_tensor(&host, &in_chunks, &in_chunks.entries[i]);
      try_in_place(&host, file, &in_chunks.entries[i]);
    }
  }
  expect(wg_source_check(&source) == WG_OK);  // nothing outside the file was asked for
  wg_file_close(file);
  wg_directory_free(&in_chunks);
  wg_directory_free(&at_once);
  return 0;
}

#endif
