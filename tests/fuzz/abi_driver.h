// How the ABI's fuzzer supplies a job's pieces, which is not always as it should.
#ifndef WG_TESTS_FUZZ_ABI_DRIVER_H
#define WG_TESTS_FUZZ_ABI_DRIVER_H

#include "abi_choices.h"

static source outside;         // where the table's bytes are
static wg_resident *table;     // a descriptor of them, which is in the pool
static wg_resident *resident;  // a copy that no call changes, or NULL
static bool forgot;            // a piece has not been supplied

// Supplies a round by its reads, which must cover exactly the pieces that are wanted.
static void supply_reads(wg_held_job *job, const wg_pieces *pieces, uintptr_t base) {
  const int64_t deferred = take((size_t)pieces->count + 1), max_bytes = any_length();
  EXPECT(wg_abi_job_defer(job, 0, (size_t)deferred) == WG_OK);
  const wg_reads *reads = wg_abi_job_reads(job, max_bytes, any_length());
  int64_t next = reads ? deferred : pieces->count;
  for (int64_t i = 0; i < next; i++) supply(job, pieces, i, &outside, base);
  for (int64_t i = 0; reads && i < reads->count; i++) {
    const wg_read *read = &reads->items[i];
    EXPECT(read->first == next);
    for (; next < read->first + read->count; next++) {
      const wg_piece *piece = &pieces->items[next];
      EXPECT(piece->part == read->part && piece->offset >= read->offset &&
             piece->offset + piece->length <= read->offset + read->length);
      supply(job, pieces, next, &outside, base);
    }
  }
  EXPECT(next == pieces->count);
}

// Takes a job to its end. A job whose piece was forgotten must fail.
static void *drive(wg_held_job *job, wg_tensor *out, uintptr_t base) {
  bool complete = true;
  for (const wg_pieces *pieces; job && (pieces = wg_abi_job_next(job));) {
    meddle();
    EXPECT(wg_abi_job_supply(job, (size_t)take(3), SIZE_MAX) == WG_INVALID_ARGUMENT);
    const int64_t forgotten = pieces->count > 0 && rarely() ? take((size_t)pieces->count) : -1;
    if (forgotten < 0 && take(2)) {
      supply_reads(job, pieces, base);
      continue;
    }
    for (int64_t i = 0; i < pieces->count; i++) {
      if (i != forgotten) supply(job, pieces, i, &outside, base);
    }
    complete &= forgotten < 0;
  }
  void *made = job ? wg_abi_job_finish(job, (wg_resident *)out) : NULL;
  EXPECT(complete || !made);
  forgot |= !complete;
  return made;
}

// Whether a job has no excuse to fail where a call on the resident copy succeeds.
static bool is_undisturbed(void) {
  return !changes && !forgot && !ran_out;
}

static bool table_is_as_made(void) {
  return resident && wg_tensor_alike(&table->tensor, &resident->tensor) &&
         wg_quant_extras(&table->tensor.quant) == wg_quant_extras(&resident->tensor.quant);
}

#endif
