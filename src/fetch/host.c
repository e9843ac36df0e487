#include "fetch/host.h"

#include <string.h>

#include "fetch/load.h"
#include "fetch/open.h"
#include "fetch/reads.h"
#include "tensor/error.h"
#include "tensor/memory.h"
#include "tensor/shape.h"

// Pieces that share a read pass through a buffer, which should stay in the processor's cache.
enum { READ_BYTES = 256 << 10 };

static wg_status read_source(void *source, size_t part, wg_range range, void *into) {
  (void)part;
  wg_source_copy(source, range.offset, into, (size_t)range.length);
  return wg_source_check(source);
}

wg_host wg_host_of(wg_source *source) {
  return (wg_host){.read = read_source, .context = source};
}

static wg_status do_read(const wg_host *host, const wg_read *read, const wg_piece *pieces,
                         uint8_t *buffer) {
  const size_t part = (size_t)read->part;
  const wg_range range = {read->offset, read->length};
  if (read->offset == WG_SIZE_OF_PART)
    return host->measure(host->context, part, wg_piece_memory(pieces));
  if (read->count == 1) return host->read(host->context, part, range, wg_piece_memory(pieces));
  WG_TRY(host->read(host->context, part, range, buffer));
  for (const wg_piece *piece = pieces; piece < pieces + read->count; piece++) {
    memcpy(wg_piece_memory(piece), buffer + (piece->offset - read->offset), (size_t)piece->length);
  }
  return WG_OK;
}

static wg_status read_each(const wg_host *host, const wg_job *job) {
  for (size_t i = 0; i < job->count; i++) {
    const wg_piece *piece = &job->pieces->items[i];
    WG_TRY(do_read(host, &(wg_read){piece->part, piece->offset, piece->length, .count = 1}, piece,
                   NULL));
  }
  return WG_OK;
}

static wg_status read_merged(const wg_host *host, wg_job *job) {
  const wg_reads *reads;
  WG_TRY(wg_job_reads(job, READ_BYTES, 0, &reads));
  const wg_read *end = reads->items + reads->count;
  int64_t longest = 0;
  for (const wg_read *read = reads->items; read < end; read++) {
    if (read->count > 1) longest = wg_max(longest, read->length);
  }
  uint8_t *buffer;
  WG_TAKE(&job->scratch, buffer, longest);
  for (const wg_read *read = reads->items; read < end; read++) {
    WG_TRY(do_read(host, read, &job->pieces->items[read->first], buffer));
  }
  return WG_OK;
}

wg_status wg_host_supply(const wg_host *host, wg_job *job) {
  WG_TRY(host->is_memory ? read_each(host, job) : read_merged(host, job));
  return wg_job_mark(job, 0, job->count, WG_PIECE_SUPPLIED);
}

wg_status wg_host_run(const wg_host *host, wg_job *job) {
  for (;;) {
    WG_TRY(wg_job_next(job));
    if (job->done) return WG_OK;
    WG_TRY(wg_host_supply(host, job));
  }
}

wg_status wg_host_read(const wg_host *host, wg_range range, void *into) {
  for (int64_t done = 0; done < range.length;) {
    wg_range next = {range.offset + done, wg_min(range.length - done, WG_MAX_PIECE_BYTES)};
    const int64_t part = wg_part_of(host->parts, &next);
    WG_TRY(host->read(host->context, (size_t)part, next, (char *)into + done));
    done += next.length;
  }
  return WG_OK;
}

static wg_status run_and_free(const wg_host *host, wg_job *job) {
  const wg_status status = wg_host_run(host, job);
  wg_job_free(job);
  return status;
}

wg_status wg_host_open(const wg_host *host, wg_directory *file) {
  wg_open open;
  wg_open_begin(&open, file);
  open.max_checked_parts = WG_MAX_PARTS;
  return run_and_free(host, &open.job);
}

wg_status wg_host_load_into(const wg_host *host, const wg_stored *stored, const wg_tensor *into) {
  wg_load load;
  const wg_outside_table table = wg_stored_table(host, stored);
  wg_load_begin(&load, &table, into);
  return run_and_free(host, &load.job);
}

wg_status wg_host_load(const wg_host *host, const wg_stored *stored, wg_tensor *loaded) {
  *loaded = stored->tensor;
  WG_TRY(wg_tensor_allocate(loaded, wg_stored_extras(stored)));
  return wg_host_load_into(host, stored, loaded);
}
