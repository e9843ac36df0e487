#include "files/hits.h"

#include <string.h>

#include "tensor/memory.h"

// One allocation holds the ids and the scores.
wg_status wg_hits_allocate(wg_hits *hits, size_t queries, size_t count) {
  const size_t total = queries * count;
  int32_t *ids = wg_allocate(total * (sizeof *hits->ids + sizeof *hits->scores));
  if (!ids) return WG_OUT_OF_MEMORY;
  *hits = (wg_hits){queries, count, ids, .scores = (float *)(ids + total)};
  return WG_OK;
}

// Another holds the pointers to the records, their lengths and their text.
wg_status wg_hits_set_records(wg_hits *hits, const uint8_t *text, const uint32_t *ends) {
  const size_t count = hits->count;
  const size_t bytes_each = sizeof *hits->records + sizeof *hits->record_lengths + 1;
  hits->records = (char **)wg_allocate(count * bytes_each + (count ? ends[count - 1] : 0));
  if (!hits->records) return WG_OUT_OF_MEMORY;
  hits->record_lengths = (size_t *)(hits->records + count);
  char *next = (char *)(hits->record_lengths + count);
  for (size_t hit = 0, start = 0; hit < count; start = ends[hit++]) {
    const size_t length = hits->record_lengths[hit] = ends[hit] - start;
    hits->records[hit] = memcpy(next, text + start, length);
    next += length;
    *next++ = '\0';
  }
  return WG_OK;
}

void wg_hits_free(wg_hits *hits) {
  if (!hits) return;
  wg_free(hits->ids);
  wg_free((void *)hits->records);
  *hits = (wg_hits){0};
}
