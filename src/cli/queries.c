#include "cli/queries.h"

#include <math.h>

#include "cli/vectors.h"
#include "ops/cast.h"
#include "tensor/dtype.h"

static bool is_plain_integer(const wg_tensor *table) {
  return wg_is_integer(table->dtype) && table->quant.form == WG_QUANT_NONE;
}

// Whether float32 queries could be rows of a table of bytes, and so may be packed bits.
static bool are_bytes_of(const wg_tensor *table, const wg_tensor *queries) {
  if (!is_plain_integer(table) || wg_element_bits(table->dtype) != 8) return false;
  const float min = table->dtype == WG_INT8 ? INT8_MIN : 0, *values = queries->data;
  for (int64_t i = 0, count = wg_tensor_elements(queries); i < count; i++) {
    const float value = values[i];
    if (value != floorf(value) || value < min || value > min + UINT8_MAX) return false;
  }
  return true;
}

wg_status cli_load_queries(const char *path, const wg_tensor *table, wg_tensor *queries) {
  const bool outgrows_float32 = table->dtype == WG_FLOAT64 ||
                                (is_plain_integer(table) && wg_element_bits(table->dtype) >= 32);
  cli_input input;
  WG_TRY(cli_open_vectors(&input, path, outgrows_float32 ? WG_FLOAT64 : WG_FLOAT32));
  WG_TRY(cli_choose_table(&input, &(cli_table_choice){0}));
  WG_TRY(cli_load_table(&input));
  const wg_tensor *read = wg_table_tensor(input.table);
  *queries = *read;
  if (!input.is_json || !are_bytes_of(table, read)) return WG_OK;
  queries->dtype = table->dtype;
  return wg_cast(&cli_arena, read, queries);
}
