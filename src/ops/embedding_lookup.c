// EMBEDDING_LOOKUP: a gather on axis 0 that may decode its rows on the way.
#include "ops/lowering.h"
#include "ops/row_layout.h"

wg_status wg_plan_begin_table(wg_plan *plan, const wg_operands *in, wg_index_policy policy) {
  WG_TRY(wg_plan_begin(plan, in, policy));
  WG_REQUIRE(in->params->shape.rank >= 2, WG_INVALID_ARGUMENT,
             "an embedding table has rank 2 or more, not shape %s",
             wg_shape_text(&in->params->shape));
  return WG_OK;
}

void wg_plan_decoding(wg_plan *plan) {
  plan->row = wg_row_layout_of(&plan->params);
  plan->result.dtype = WG_FLOAT32;
  plan->result.quant = (wg_quant){0};
}

static wg_status lower_decoding(wg_plan *plan) {
  WG_TRY(wg_check_decodable(&plan->params, "decoded"));
  wg_plan_decoding(plan);
  return wg_lower_gather(plan, 0, 0, &wg_decode_executor);
}

wg_status wg_plan_embedding_lookup(wg_plan *plan, const wg_operands *in, bool dequantize,
                                   wg_index_policy policy) {
  WG_TRY(wg_plan_begin_table(plan, in, policy));
  const wg_dtype dtype = in->params->dtype;
  const bool encoded = in->params->quant.form != WG_QUANT_NONE || wg_holds_scales(dtype) ||
                       (wg_dtypes[dtype].kind == WG_KIND_FLOAT && wg_element_bits(dtype) < 32);
  return dequantize && encoded ? lower_decoding(plan)
                               : wg_lower_gather(plan, 0, 0, &wg_copy_executor);
}

wg_status wg_plan_float32_lookup(wg_plan *plan, const wg_operands *in) {
  WG_TRY(wg_plan_begin_table(plan, in, (wg_index_policy){0}));
  const bool is_float32 = in->params->dtype == WG_FLOAT32;
  return is_float32 ? wg_lower_gather(plan, 0, 0, &wg_copy_executor) : lower_decoding(plan);
}
