// The one way in which bytes come from outside. A job opens a file, or loads, looks up or scans a
// table, and does no I/O. It works in rounds:
//
//   while ((status = wg_job_next(job)) == WG_OK && !job->done) {
//     ...copy the bytes of each piece to its address, and mark it as supplied...
//   }
//   wg_job_free(job);
#pragma once

#include "formats/parts.h"
#include "formats/stored.h"
#include "tensor/arena.h"

enum {
  WG_MAX_PIECE_BYTES = 1 << 20,
  WG_SIZE_OF_PART = -1,  // as an offset: the piece wants the size of its part, as an int64
};

// Bytes that a job wants. The ABI shows this struct to hosts as four int64.
typedef struct {
  int64_t part;  // 0 for the file itself, and then those that it names
  int64_t offset, length;
  int64_t address;
} wg_piece;

static inline void *wg_piece_memory(const wg_piece *piece) {
  return (void *)(uintptr_t)piece->address;  // NOLINT(performance-no-int-to-ptr): the ABI's form
}

// Hosts read the count and the pieces where they lie.
typedef struct {
  int64_t count;
  wg_piece items[];
} wg_pieces;

typedef enum { WG_PIECE_WANTED, WG_PIECE_DEFERRED, WG_PIECE_SUPPLIED } wg_piece_state;

// Each kind of job is a struct that starts with this one. It points into itself, so it cannot move.
typedef struct wg_job {
  // Uses the pieces of the last round, if `started`. Then wants more, or sets `done`.
  wg_status (*step)(struct wg_job *job);
  bool started, done;
  bool pauses;  // every step is a round, with pieces or not, so that a host can cancel long work

  int64_t max_gap;    // pieces that are this close share a read
  wg_pieces *pieces;  // of this round
  uint8_t *states;    // a wg_piece_state for each
  size_t count, capacity;

  wg_arena scratch;  // for one round: a job of many rounds frees it
  wg_arena arena;    // for the whole job
  // A job that needs them owns a table for the rows that come, and other memory.
  wg_tensor rows;
  void *workspace;
} wg_job;

// ---- For the host -------------------------------------------------------------------------------

// Ends a round and lists the pieces of the next, which has none only if the job is done or pauses.
// It fails while a piece has not been supplied.
wg_status wg_job_next(wg_job *job);

// Records that the host has copied some pieces, or that `wg_job_reads` is to pass over them.
wg_status wg_job_mark(wg_job *job, size_t first, size_t count, wg_piece_state state);

// Takes a job back to its start, whatever has become of it. It keeps its memory for the next run.
void wg_job_rewind(wg_job *job);

// Also after a failure.
void wg_job_free(wg_job *job);

// ---- For the kinds of job -----------------------------------------------------------------------

wg_job wg_job_of(wg_status (*step)(wg_job *job));

// Makes memory for `count` pieces in all, where that is known ahead.
wg_status wg_job_reserve(wg_job *job, int64_t count);

// Adds the pieces of a range of one part.
wg_status wg_job_add(wg_job *job, int64_t part, wg_range range, uintptr_t address);
