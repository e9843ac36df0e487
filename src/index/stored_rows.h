// The rows that an index stores, and scores its candidates by.
#pragma once

#include "index/layout.h"

// Sets the head's checksum. `spare` holds a row of floats.
void wg_write_stored_row(const wg_ivf *index, uint8_t *stored, uint32_t position, wg_row_head head,
                         const float *values, float *spare);

// Fails if the row is damaged.
wg_status wg_read_stored_row(const wg_ivf *index, const uint8_t *stored, uint32_t position,
                             wg_row_head *head, float *values);
