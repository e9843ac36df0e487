#include "ops/indices.h"

#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

wg_status wg_check_index_tensor(const wg_tensor *indices, const char *name) {
  WG_TRY(wg_tensor_check_fits(indices));
  const wg_dtype dtype = indices->dtype;
  WG_REQUIRE(wg_is_integer(dtype) && wg_element_bits(dtype) >= 8, WG_UNSUPPORTED_TYPE,
             "%s must be integers of 8 bits or more, not %s", name, wg_dtype_name(dtype));
  return WG_OK;
}

static wg_status refuse(const wg_tensor *indices, size_t position, const wg_component *component) {
  if (indices->dtype == WG_UINT64) {
    wg_set_message("%llu", (unsigned long long)((const uint64_t *)indices->data)[position]);
  } else {
    wg_set_message("%lld", (long long)wg_index_at(indices->dtype, indices->data, position));
  }
  return WG_FAIL(WG_INDEX_OUT_OF_BOUNDS,
                 "index %s at position %zu is out of bounds for the %lld %s of axis %d",
                 wg_error_message(), position, (long long)component->limit,
                 component->axis == 0 ? "rows" : "entries", component->axis);
}

wg_status wg_check_indices(const wg_tensor *indices, const wg_component *components,
                           int component_count, wg_index_policy policy) {
  if (policy.out_of_bounds == WG_BOUNDS_ZERO) return WG_OK;
  const size_t count = (size_t)wg_tensor_elements(indices);
  const wg_component *component = components;
  for (size_t position = 0; position < count; position++) {
    const int64_t index = wg_index_at(indices->dtype, indices->data, position);
    if (wg_apply_policy(index, component->limit, policy) < 0)
      return refuse(indices, position, component);
    if (++component == components + component_count) component = components;
  }
  return WG_OK;
}
