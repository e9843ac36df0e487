// The interface to files, where things go wrong: nothing may leak, or be left half made.
#include "check.h"
#include "formats/save.h"
#include "tensor/memory.h"

enum { ROWS = 50, WIDTH = 16 };

// A .safetensors in which "codes" has int8 rows with a scale each. Row i holds i / 2 throughout.
static uint8_t *saved;
static size_t saved_bytes;

static void save(void) {
  const wg_tensor codes = {WG_INT8, {2, {ROWS, WIDTH}}, .quant.form = WG_QUANT_PER_AXIS};
  const wg_tensor other = {WG_FLOAT32, .shape = {1, {1}}};
  wg_entry entries[] = {{"codes", 5, wg_stored_like(&codes)}, {"other", 5, wg_stored_like(&other)}};
  wg_header header = {0};
  CHECK(wg_write_header(WG_SAFETENSORS, entries, COUNT(entries), &header) == WG_OK);
  saved_bytes = (size_t)header.file_bytes;
  saved = memcpy(random_bytes(saved_bytes), header.bytes, header.length);
  free(header.bytes);
  for (int row = 0; row < ROWS; row++) {
    memset(saved + entries->stored.offset + row * WIDTH, row, WIDTH);
    memcpy(saved + entries->stored.scale.offset + row * 4, &(float){0.5F}, 4);
  }
}

static const char *read_until_failure(void *reads_left, const char *part, void *into, size_t length,
                                      int64_t offset) {
  CHECK(!part);
  if ((*(int *)reads_left)-- == 0) return "the disk is on fire";
  memcpy(into, saved + offset, length);
  return NULL;
}

static wg_status use_table(wg_table *table) {
  int32_t id[] = {40, 2};
  const wg_tensor ids = {WG_INT32, {2, {1, 2}}, .data = id, .capacity = sizeof id};
  wg_tensor mean;
  wg_hits hits = {0};
  wg_status status = wg_table_bag(table, &ids, WG_BAG_MEAN, &mean);
  CHECK(status == WG_OK ? ((float *)mean.data)[WIDTH - 1] == 10.5F : !mean.data);
  if (status == WG_OK) status = wg_table_nearest(table, &mean, NULL, WG_METRIC_L2, 1, &hits);
  CHECK(status == WG_OK ? hits.count == 1 && hits.ids[0] == 21 : !hits.ids);
  wg_hits_free(&hits);
  wg_tensor_free(&mean);
  return status;
}

// Each read fails in its turn. A table outlives the failure.
static void test_failing_reads(void) {
  int failures = 0;
  for (wg_status status = WG_IO_ERROR; status != WG_OK; failures++) {
    int reads_left = failures;
    const wg_reader reader = {read_until_failure, &reads_left, .size = (int64_t)saved_bytes};
    wg_file *file;
    wg_table *table = NULL;
    status = wg_file_open(&reader, &file);
    CHECK(!file == (status != WG_OK));
    if (status == WG_OK) status = wg_table_open(file, "codes", NULL, &table);
    if (status == WG_OK) status = use_table(table);
    if (status == WG_OK) status = wg_table_load(table);
    if (status != WG_OK) CHECK_FAILS(status, WG_IO_ERROR, "the disk is on fire");
    CHECK(!table || use_table(table) == WG_OK);
    wg_table_close(table);
    wg_file_close(file);
    CHECK(wg_memory_used() == 0);
  }
  CHECK(failures > 4);
}

static void check_refusals(const wg_file *file) {
  wg_table *table;
  wg_index *index;
  CHECK(!wg_file_tensor(file, 2).name && !wg_file_is_index(file));
  CHECK_FAILS(wg_index_open(file, &index), WG_BAD_FILE, "index");
  CHECK_FAILS(wg_table_open(file, NULL, NULL, &table), WG_INVALID_ARGUMENT, "name a tensor");
  CHECK_FAILS(wg_table_open(file, "codes", &(wg_table_options){.scale = "absent"}, &table),
              WG_INVALID_ARGUMENT, "no tensor is named \"absent\"");
  CHECK(!table && !index);

  // Options change one table, and not the file.
  CHECK(wg_table_open(file, "codes", &(wg_table_options){.dtype = "uint4"}, &table) == WG_OK);
  CHECK(wg_table_tensor(table)->shape.dims[1] == 2 * WIDTH);
  int32_t id = ROWS;
  const wg_tensor ids = {WG_INT32, {1, {1}}, .data = &id, .capacity = sizeof id};
  const wg_tensor listed = wg_file_tensor(file, 0).tensor;
  const wg_operands in = {.params = &listed, .indices = &ids};
  wg_plan plan;
  wg_tensor result;
  CHECK(wg_plan_gather(&plan, &in, 0, 0, (wg_index_policy){0}) == WG_OK);
  CHECK_FAILS(wg_table_run(table, &plan, &in, &result), WG_INVALID_ARGUMENT, "on this table");
  wg_table_close(table);

  const char *const OUTSIDE = "out of bounds for the 50 rows of axis 0, in tensor \"codes\"";
  float zeros[WIDTH] = {0};
  const wg_tensor query = {WG_FLOAT32, {1, {WIDTH}}, .data = zeros, .capacity = sizeof zeros};
  wg_hits hits;
  CHECK(wg_table_open(file, "codes", NULL, &table) == WG_OK);
  CHECK_FAILS(wg_table_run(table, &plan, &in, &result), WG_INDEX_OUT_OF_BOUNDS, OUTSIDE);
  CHECK_FAILS(wg_table_nearest(table, &query, &ids, WG_METRIC_L2, 1, &hits), WG_INDEX_OUT_OF_BOUNDS,
              OUTSIDE);
  const wg_tensor no_data = {WG_INT32, {1, {1}}, .capacity = sizeof id};
  CHECK_FAILS(wg_table_lookup(table, &no_data, &result), WG_INVALID_ARGUMENT, "data and capacity");
  CHECK_FAILS(wg_table_lookup(table, NULL, &result), WG_INVALID_ARGUMENT, "ids are NULL");
  CHECK_FAILS(wg_table_nearest(table, NULL, &ids, WG_METRIC_L2, 1, &hits), WG_INVALID_ARGUMENT,
              "query is NULL");
  CHECK(!result.data && !hits.ids);

  // A gather keeps the codes, and brings their scales.
  id = 7;
  CHECK(wg_table_run(table, &plan, &in, &result) == WG_OK);
  CHECK(*(int8_t *)result.data == 7 && *result.quant.scale == 0.5F);
  wg_tensor_free(&result);
  CHECK(wg_table_nearest(table, &query, &ids, WG_METRIC_L2, 3, &hits) == WG_OK);
  CHECK(hits.count == 1 && hits.ids[0] == 7 && hits.scores[0] == (float)WIDTH * 3.5F * 3.5F);
  wg_hits_free(&hits);
  wg_table_close(table);
}

static void test_refusals(void) {
  wg_file *file;
  CHECK_FAILS(wg_file_open_memory(NULL, 1, &file), WG_INVALID_ARGUMENT, "NULL");
  CHECK_FAILS(wg_file_open_memory(NULL, 0, &file), WG_BAD_FILE, "empty");
  CHECK_FAILS(wg_file_open_memory(saved, saved_bytes - 1, &file), WG_BAD_FILE, "cut off");
  wg_reader reader = {read_until_failure, &(int){-1}, .size = -1};
  CHECK_FAILS(wg_file_open(&reader, &file), WG_INVALID_ARGUMENT, "-1 is not the size");
  reader.size = (int64_t)saved_bytes;
  reader.name = "model.safetensors";
  CHECK_FAILS(wg_file_open(&reader, &file), WG_INVALID_ARGUMENT, "both or neither");
  reader.name = NULL;
  for (int in_memory = 0; in_memory < 2; in_memory++) {
    CHECK(!(in_memory ? wg_file_open_memory(saved, saved_bytes, &file)
                      : wg_file_open(&reader, &file)));
    check_refusals(file);
    wg_file_close(file);
  }
  CHECK(wg_memory_used() == 0);
}

// The bytes may lie at any address. UBSan would see a float that is read where it is not aligned.
static void test_alignments(void) {
  for (size_t shift = 0; shift < 4; shift++) {
    uint8_t *block = random_bytes(shift + saved_bytes);
    wg_file *file;
    wg_table *codes, *floats;
    CHECK(wg_file_open_memory(memcpy(block + shift, saved, saved_bytes), saved_bytes, &file) ==
          WG_OK);
    CHECK(wg_table_open(file, "codes", NULL, &codes) == WG_OK && use_table(codes) == WG_OK);
    CHECK(wg_table_open(file, "other", NULL, &floats) == WG_OK);
    CHECK(wg_table_tensor(codes)->data && !wg_table_tensor(floats)->data == (shift != 0));
    wg_table_close(floats);
    wg_table_close(codes);
    wg_file_close(file);
    free(block);
  }
}

int main(void) {
  save();
  test_failing_reads();
  test_refusals();
  test_alignments();
  free(saved);
  return 0;
}
