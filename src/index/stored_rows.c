#include "index/stored_rows.h"

#include <math.h>
#include <string.h>

#include "index/checksum.h"
#include "index/space.h"
#include "tensor/error.h"

static uint32_t checksum_of(const wg_ivf *index, const uint8_t *stored, uint32_t position) {
  const size_t skipped = sizeof(uint32_t);
  return wg_checksum(position, stored + skipped, wg_ivf_row_bytes(index) - skipped);
}

static void decode(const wg_ivf *index, const uint8_t *from, float *values) {
  wg_row_factors factors;
  memcpy(&factors, from, sizeof factors);
  const int8_t *codes = (const int8_t *)from + sizeof factors;
  const float *origin = index->origin;
  for (size_t i = 0, width = index->width; i < width; i++) {
    values[i] = factors.along * origin[i] + factors.scale * codes[i];
  }
}

// Returns the squared error.
static double encode(const wg_ivf *index, uint8_t *to, const float *values, float along,
                     float *spare) {
  const size_t width = index->width;
  for (size_t i = 0; i < width; i++) spare[i] = values[i] - along * index->origin[i];
  const wg_row_factors factors = {
      along, wg_encode_symmetric((int8_t *)to + sizeof factors, spare, width, INT8_MAX)};
  memcpy(to, &factors, sizeof factors);
  decode(index, to, spare);
  return wg_sums(values, spare, width).distance;
}

// Rows that are far from 0 differ little, so the codes are spent on what the origin does not
// explain. But a row that was int8 already loses nothing if it is kept as it is.
static void encode_best(const wg_ivf *index, uint8_t *to, const float *values, float *spare) {
  const wg_exact_sums sums = wg_sums(index->origin, values, index->width);
  const double plain_error = encode(index, to, values, 0, spare);
  const float along = sums.squares > 0 ? (float)(sums.dot / sums.squares) : 0;
  if (isnormal(along) && encode(index, to, values, along, spare) > plain_error)
    encode(index, to, values, 0, spare);
}

void wg_write_stored_row(const wg_ivf *index, uint8_t *stored, uint32_t position, wg_row_head head,
                         const float *values, float *spare) {
  memcpy(stored, &head, sizeof head);
  if (index->has_floats) {
    memcpy(stored + sizeof head, values, index->width * sizeof *values);
  } else {
    encode_best(index, stored + sizeof head, values, spare);
  }
  head.checksum = checksum_of(index, stored, position);
  memcpy(stored, &head, sizeof head);
}

wg_status wg_read_stored_row(const wg_ivf *index, const uint8_t *stored, uint32_t position,
                             wg_row_head *head, float *values) {
  memcpy(head, stored, sizeof *head);
  WG_REQUIRE(wg_checksums_match(head->checksum, checksum_of(index, stored, position)) &&
                 head->id < index->row_count &&
                 (int64_t)head->record_offset + head->record_length <= index->record_bytes,
             WG_BAD_FILE, "the index is damaged, at row %lld of \"rows\"", (long long)position);
  if (index->has_floats) {
    memcpy(values, stored + sizeof *head, index->width * sizeof *values);
  } else {
    decode(index, stored + sizeof *head, values);
  }
  return WG_OK;
}
