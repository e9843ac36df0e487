#include "transfer/scales.h"

#include "transfer/transfer.h"

wg_status wg_load_scales(const wg_stored *stored, const uint8_t *file, wg_tensor *into) {
  wg_tensor without_data = *into;
  without_data.data = NULL;
  wg_transfer transfer;
  wg_transfer_init(&transfer, stored);
  wg_status status = wg_transfer_start(&transfer, &without_data);
  for (int i = WG_SCALE; i < WG_ARRAYS && status == WG_OK; i++) {
    const wg_selection *selection = &transfer.selections[i];
    if (selection->count)
      wg_selection_put(selection, selection->array, file + selection->array.offset);
  }
  if (status == WG_OK) status = wg_transfer_finish(&transfer);
  wg_transfer_free(&transfer);
  return status;
}
