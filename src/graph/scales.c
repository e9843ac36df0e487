#include "graph/scales.h"

#include "transfer/scales.h"

void wg_copy_scales(wg_stored *to, const wg_stored *from) {
  to->tensor.quant = from->tensor.quant;
  to->scale = from->scale;
  to->zero_point = from->zero_point;
  if (!from->has_min_max) return;
  to->has_min_max = true;
  to->min = from->min;
  to->max = from->max;
}

wg_status wg_take_scales(wg_arena *arena, const wg_stored *stored, const uint8_t *file,
                         wg_tensor *tensor) {
  const int64_t count = stored->scale.count;
  WG_TAKE(arena, tensor->quant.scale, count);
  if (stored->zero_point.count) WG_TAKE(arena, tensor->quant.zero_point, count);
  tensor->quant.capacity = (size_t)count;
  return wg_load_scales(stored, file, tensor);
}
