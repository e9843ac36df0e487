#include "fetch/job.h"

#include <string.h>

#include "tensor/error.h"
#include "tensor/memory.h"
#include "tensor/shape.h"

// A request costs more than this many bytes that are not needed.
enum { MAX_GAP_BYTES = 8 << 10 };

wg_job wg_job_of(wg_status (*step)(wg_job *job)) {
  return (wg_job){step, .max_gap = MAX_GAP_BYTES, .scratch.available = INT64_MAX,
                  .arena.available = INT64_MAX};
}

static wg_status check_supplied(const wg_job *job) {
  size_t missing = 0;
  while (missing < job->count && job->states[missing] == WG_PIECE_SUPPLIED) missing++;
  if (missing == job->count) return WG_OK;
  const wg_piece *piece = &job->pieces->items[missing];
  return WG_FAIL(WG_IO_ERROR, "piece %zu was not supplied: %lld bytes at %lld of part %lld",
                 missing, (long long)piece->length, (long long)piece->offset,
                 (long long)piece->part);
}

wg_status wg_job_next(wg_job *job) {
  WG_TRY(check_supplied(job));
  job->count = 0;
  while (job->count == 0 && !job->done) {
    WG_TRY(job->step(job));
    job->started = true;
    if (job->pauses) break;
  }
  if (job->done) return WG_OK;
  job->pieces->count = (int64_t)job->count;
  memset(job->states, WG_PIECE_WANTED, job->count);
  return WG_OK;
}

wg_status wg_job_mark(wg_job *job, size_t first, size_t count, wg_piece_state state) {
  WG_REQUIRE(first <= job->count && count <= job->count - first, WG_INVALID_ARGUMENT,
             "%zu pieces from piece %zu on are not among the job's %zu", count, first, job->count);
  uint8_t *states = job->states;
  // A piece only moves on to a later state, and none is later than supplied.
  if (state == WG_PIECE_SUPPLIED && count > 0) {
    memset(states + first, WG_PIECE_SUPPLIED, count);
    return WG_OK;
  }
  for (size_t i = first; i < first + count; i++)
    states[i] = states[i] > state ? states[i] : (uint8_t)state;
  return WG_OK;
}

void wg_job_rewind(wg_job *job) {
  wg_arena_free(&job->scratch);
  job->started = job->done = false;
  job->count = 0;
}

void wg_job_free(wg_job *job) {
  wg_arena_free(&job->scratch);
  wg_arena_free(&job->arena);
  wg_tensor_free(&job->rows);
  wg_free(job->workspace);
  wg_free(job->pieces);
}

// One allocation holds the pieces, and then their states.
wg_status wg_job_reserve(wg_job *job, int64_t count) {
  if (count <= (int64_t)job->capacity) return WG_OK;
  const size_t bytes_each = sizeof(wg_piece) + sizeof *job->states;
  WG_REQUIRE(count <= (int64_t)(WG_MAX_BYTES / bytes_each), WG_OUT_OF_MEMORY,
             "%lld pieces of a table are too many to read at once", (long long)count);
  const size_t capacity = (size_t)count;
  wg_pieces *pieces = wg_allocate(sizeof *pieces + capacity * bytes_each);
  if (!pieces) return WG_OUT_OF_MEMORY;
  if (job->count) memcpy(pieces->items, job->pieces->items, job->count * sizeof(wg_piece));
  wg_free(job->pieces);
  job->pieces = pieces;
  job->states = (uint8_t *)(pieces->items + capacity);
  job->capacity = capacity;
  return WG_OK;
}

wg_status wg_job_add(wg_job *job, int64_t part, wg_range range, uintptr_t address) {
  for (int64_t done = 0; done < range.length; done += WG_MAX_PIECE_BYTES) {
    if (job->count == job->capacity) WG_TRY(wg_job_reserve(job, 2 * (int64_t)job->count + 1));
    const int64_t length = wg_min(range.length - done, WG_MAX_PIECE_BYTES);
    job->pieces->items[job->count++] =
        (wg_piece){part, range.offset + done, length, (int64_t)address + done};
  }
  return WG_OK;
}
