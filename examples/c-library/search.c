// Lists a file's tensors, pools two rows of one, and finds the rows nearest to their mean.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <wasm_gather.h>

static const char *read_at(void *fd, const char *part, void *into, size_t length, int64_t offset) {
  (void)part;
  for (size_t done = 0; done < length;) {  // a read may be short, as under wasmtime
    const ssize_t got = pread(*(int *)fd, (char *)into + done, length - done, offset + done);
    if (got <= 0) return "cannot read the file";
    done += got;
  }
  return NULL;
}

int main(int argc, char **argv) {
  int fd = argc == 3 ? open(argv[1], O_RDONLY) : -1;
  if (fd < 0) return puts("usage: search FILE TENSOR, where FILE can be read"), 2;
  const wg_reader reader = {.read = read_at, .context = &fd, .size = lseek(fd, 0, SEEK_END)};
  wg_tensor ids = {WG_INT32, {2, {1, 2}}, .data = (int32_t[]){500, 42}, .capacity = 8};
  wg_tensor rows = {0}, mean = {0};
  wg_file *file;
  wg_table *table = NULL;
  wg_hits hits = {0};
  const bool failed = wg_file_open(&reader, &file) || wg_table_open(file, argv[2], NULL, &table) ||
                      wg_table_lookup(table, &ids, &rows) ||            // reads two rows
                      wg_table_bag(table, &ids, WG_BAG_MEAN, &mean) ||  // likewise
                      wg_table_load(table) ||  // optional: it pays if there are many searches
                      wg_table_nearest(table, &mean, NULL, WG_METRIC_COSINE, 3, &hits);
  if (failed) puts(wg_error_message());
  for (size_t i = 0; file && i < wg_file_tensor_count(file); i++)
    puts(wg_file_tensor(file, i).name);
  for (size_t i = 0; i < hits.count; i++) printf("%d: %.3f\n", (int)hits.ids[i], hits.scores[i]);

  wg_hits_free(&hits);
  wg_tensor_free(&mean);
  wg_tensor_free(&rows);
  wg_table_close(table);
  wg_file_close(file);
  return failed;
}
