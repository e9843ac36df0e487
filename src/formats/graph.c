#include "formats/graph.h"

#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

// A small file can describe an enormous graph, or enormous results. So memory is held in proportion
// to the file: decoding a 2-bit table takes 16 times its size.
enum { MEMORY_PER_BYTE = 24, MEMORY_FLOOR = 64 << 20 };

int64_t wg_graph_memory_limit(int64_t given_bytes) {
  return MEMORY_FLOOR + given_bytes * MEMORY_PER_BYTE;
}

wg_status wg_take_values(wg_arena *arena, wg_subgraph *subgraph, int64_t count) {
  if (count == 0) return WG_OK;
  WG_TAKE(arena, subgraph->values, count);
  subgraph->value_count = (int)count;
  for (int i = 0; i < count; i++) {
    wg_value *value = subgraph->last_value = &subgraph->values[i];
    *value = (wg_value){.index = i, .next = i + 1 < count ? value + 1 : NULL, .owner = value};
  }
  return WG_OK;
}

wg_status wg_resolve_scales(wg_stored *table, const wg_value *rows) {
  wg_tensor *tensor = &table->tensor;
  wg_quant *quant = &tensor->quant;
  if (quant->form >= WG_QUANT_PER_AXIS) {
    // The table and its gathered rows end with the same axes, so count from the end.
    if (rows && !rows->unranked && quant->axis >= 0) {
      quant->axis -= rows->tensor.shape.rank;
    }
    WG_REQUIRE(!rows || (quant->form == WG_QUANT_PER_AXIS && quant->axis < 0 &&
                         quant->axis > -tensor->shape.rank),
               WG_UNSUPPORTED_TYPE, "its scales go by the ids' positions");
    if (quant->axis < 0) quant->axis += tensor->shape.rank;
  }
  const wg_stored_array *zeros = &table->zero_point;
  WG_REQUIRE(wg_tensor_check(tensor) == WG_OK && table->scale.count == wg_tensor_scales(tensor) &&
                 (zeros->count <= 1 || zeros->count == table->scale.count || zeros->padding),
             WG_UNSUPPORTED_TYPE, "its scales do not fit %s %s", wg_dtype_name(tensor->dtype),
             wg_shape_text(&tensor->shape));
  return WG_OK;
}

static bool arrays_match(const wg_stored_array *a, const wg_stored_array *b) {
  return a->count == b->count && a->dtype == b->dtype && a->list_bytes == b->list_bytes &&
         a->implied == b->implied;
}

bool wg_scale_layouts_match(const wg_stored *a, const wg_stored *b) {
  return wg_tensor_alike(&a->tensor, &b->tensor) && arrays_match(&a->scale, &b->scale) &&
         arrays_match(&a->zero_point, &b->zero_point);
}
