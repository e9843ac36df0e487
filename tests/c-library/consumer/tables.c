// Prints what the library finds in a file, as lines of JSON.
//
//   tables read|map FILE                                  every tensor
//   tables read|map FILE NAME DTYPE SCALE ZERO_POINT BIAS  one; an empty word is no option
//   tables read|map INDEX ROW                             a search for one of its own rows
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wasm_gather.h>

static const char *path;
static const char *mapped;
static size_t size, bytes_read;

static void must(wg_status status) {
  if (status == WG_OK) return;
  fprintf(stderr, "%d %s\n", (int)status, wg_error_message());
  exit(1);
}

// ---- Opening: the working directory is the file's folder ----------------------------------------

static const char *read_part(void *context, const char *part, void *into, size_t length,
                             int64_t offset) {
  (void)context;
  const int fd = open(part ? part : path, O_RDONLY);
  const ssize_t got = pread(fd, into, length, offset);
  close(fd);
  bytes_read += length;
  return got == (ssize_t)length ? NULL : "a read failed";
}

static const char *measure_part(void *context, const char *part, int64_t *part_size) {
  (void)context;
  struct stat about;
  if (stat(part, &about)) return "a part is missing";
  *part_size = about.st_size;
  return NULL;
}

static wg_file *open_file(bool map) {
  wg_reader reader = {read_part, NULL, 0, measure_part, path};
  wg_file *file;
  if (measure_part(NULL, path, &reader.size)) exit(2);
  size = (size_t)reader.size;
  if (map) mapped = (const char *)mmap(NULL, size, PROT_READ, MAP_SHARED, open(path, O_RDONLY), 0);
  must(map ? wg_file_open_memory(mapped, size, &file) : wg_file_open(&reader, &file));
  return file;
}

// ---- Printing -----------------------------------------------------------------------------------

static void print_bytes(const char *before, const void *bytes, size_t length) {
  printf("%s\"", before);
  for (size_t i = 0; i < length; i++) printf("%02x", ((const uint8_t *)bytes)[i]);
  printf("\"");
}

static void print_result(const char *key, wg_status status, wg_tensor *result) {
  printf(",\"%s\":{\"status\":%d,\"dtype\":\"%s\"", key, (int)status, wg_dtype_name(result->dtype));
  print_bytes(",\"data\":", result->data, result->capacity);
  printf("}");
  wg_tensor_free(result);
}

static void print_hits(const char *key, wg_hits *hits) {
  printf(",\"%s\":[", key);
  for (size_t i = 0; i < hits->queries * hits->count; i++) {
    printf("%s[%d", i ? "," : "", (int)hits->ids[i]);
    print_bytes(",", &hits->scores[i], sizeof(float));
    if (hits->records) print_bytes(",", hits->records[i], hits->record_lengths[i] + 1);
    printf("]");
  }
  printf("]");
  wg_hits_free(hits);
}

// ---- Tables and indexes -------------------------------------------------------------------------

// The last row and the first are looked up and summed, and the sum is searched for.
static void try_table(const wg_table *table) {
  const wg_tensor *tensor = wg_table_tensor(table);
  int64_t id[] = {tensor->shape.dims[0] - 1, 0};
  const wg_tensor ids = {WG_INT64, {2, {1, 2}}, {WG_QUANT_NONE}, id, sizeof id};
  const uintptr_t at = (uintptr_t)tensor->data - (uintptr_t)mapped;
  printf("{\"inPlace\":%s", mapped && at < size ? "true" : "false");
  wg_tensor rows, sum;
  wg_hits hits;
  bytes_read = 0;
  print_result("rows", wg_table_lookup(table, &ids, &rows), &rows);
  printf(",\"bytesRead\":%zu", bytes_read);
  const wg_status pooled = wg_table_bag(table, &ids, WG_BAG_SUM, &sum);
  if (pooled == WG_OK && tensor->shape.rank == 2) {
    must(wg_table_nearest(table, &sum, NULL, WG_METRIC_DOT, 3, &hits));
    print_hits("hits", &hits);
  }
  print_result("sum", pooled, &sum);
  printf("}");
}

static void try_tensor(const wg_file *file, const char *name, const wg_table_options *options) {
  wg_table *table;
  const wg_status status = wg_table_open(file, name, options, &table);
  printf("\"status\":%d", (int)status);
  if (status != WG_OK) return;
  printf(",\"opened\":");
  try_table(table);
  must(wg_table_load(table));
  printf(",\"loaded\":");
  try_table(table);
  wg_table_close(table);
}

static void try_all(const wg_file *file) {
  for (size_t i = 0; i < wg_file_tensor_count(file); i++) {
    const wg_tensor_info info = wg_file_tensor(file, i);
    print_bytes("{\"name\":", info.name, strlen(info.name));
    if (!info.unsupported) printf(",\"dtype\":\"%s\"", wg_dtype_name(info.tensor.dtype));
    printf(",\"shape\":[");
    for (int axis = 0; axis < info.tensor.shape.rank; axis++)
      printf("%s%lld", axis ? "," : "", (long long)info.tensor.shape.dims[axis]);
    printf("],");
    try_tensor(file, info.name, NULL);
    printf("}\n");
  }
}

static void try_index(const wg_file *file, int64_t id) {
  wg_index *index;
  wg_tensor row;
  wg_hits hits;
  must(wg_index_open(file, &index));
  const wg_index_info about = wg_index_describe(index);
  printf("{\"rows\":%lld,\"width\":%lld,\"metric\":%d,\"metadata\":%s", (long long)about.rows,
         (long long)about.width, (int)about.metric, wg_file_metadata(file));
  must(wg_index_row(index, id, &row));
  must(wg_index_search(index, &row, NULL, 5, 0.06, &hits));
  print_hits("hits", &hits);
  print_result("row", WG_OK, &row);
  printf("}\n");
  wg_index_close(index);
}

static const char *word_or_null(const char *word) {
  return *word ? word : NULL;
}

int main(int argc, char **argv) {
  path = argv[2];
  wg_file *file = open_file(!strcmp(argv[1], "map"));
  if (argc == 3) {
    try_all(file);
  } else if (wg_file_is_index(file)) {
    try_index(file, strtoll(argv[3], NULL, 10));
  } else {
    const wg_table_options options = {word_or_null(argv[4]), word_or_null(argv[5]),
                                      word_or_null(argv[6]), word_or_null(argv[7])};
    printf("{");
    try_tensor(file, argv[3], &options);
    printf("}\n");
  }
  wg_file_close(file);
  return 0;
}
