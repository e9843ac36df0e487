#include "fetch/open.h"

#include "tensor/error.h"

// For a host whose requests are costly.
enum { FEW_PARTS = 16 };

// A chunk may reach from one part into the next.
static wg_status want_header(wg_job *job, wg_directory *file) {
  wg_source *source = &file->source;
  for (const wg_chunk *wanted; (wanted = wg_source_next_wanted(source));) {
    for (int64_t done = 0; done < (int64_t)wanted->length;) {
      wg_range range = {wanted->offset + done, (int64_t)wanted->length - done};
      const int64_t part = wg_part_of(&file->parts, &range);
      WG_TRY(wg_job_add(job, part, range, (uintptr_t)(wanted->bytes + done)));
      done += range.length;
    }
  }
  return wg_source_check(source);
}

static wg_status want_sizes(wg_open *open) {
  const size_t count = open->file->parts.count;
  WG_TAKE(&open->job.scratch, open->sizes, (int64_t)count);
  for (size_t i = 0; i < count; i++) {
    const wg_range size = {WG_SIZE_OF_PART, sizeof(int64_t)};
    WG_TRY(wg_job_add(&open->job, (int64_t)i + 1, size, (uintptr_t)&open->sizes[i]));
  }
  return WG_OK;
}

static wg_status step(wg_job *job) {
  wg_open *open = (wg_open *)job;
  wg_directory *file = open->file;
  for (size_t i = 0; open->sizes && i < file->parts.count; i++) {
    WG_TRY(wg_part_set_size(&file->parts.items[i], open->sizes[i]));
  }
  open->sizes = NULL;
  wg_arena_free(&job->scratch);
  job->done = open->parsed;
  if (job->done) return WG_OK;

  WG_TRY(wg_directory_parse(file));
  if (file->source.wanting) return want_header(job, file);
  open->parsed = !file->wants_sizes;
  // Shards need their sizes to be read at all. External data is only checked against its size.
  const bool checks =
      wg_formats[file->format].is_model && file->parts.count <= open->max_checked_parts;
  return file->wants_sizes || checks ? want_sizes(open) : WG_OK;
}

void wg_open_begin(wg_open *open, wg_directory *file) {
  *open = (wg_open){wg_job_of(step), .file = file, .max_checked_parts = FEW_PARTS};
  // The readers have already chosen how far to read ahead.
  open->job.max_gap = 0;
}
