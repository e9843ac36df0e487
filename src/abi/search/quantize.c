// Quantising tensors in linear memory.
#include "abi/abi.h"
#include "tensor/tensor.h"

WG_EXPORT(wg_resident *, quantize)(const wg_tensor *table, wg_dtype dtype, int64_t block_size) {
  WG_TRY_HANDLE(WG_CHECK(TENSOR, table));
  WG_TRY_HANDLE(wg_check_memory(table, "the table"));
  const wg_quantize_options options = {dtype, block_size};
  wg_tensor like;
  size_t workspace_bytes;
  WG_TRY_HANDLE(wg_quantize_result(table, &options, &like, &workspace_bytes));
  wg_resident *result = wg_resident_new(&like, 0);
  if (!result) return NULL;
  void *workspace = wg_allocate(workspace_bytes);
  const wg_status status =
      workspace ? wg_quantize(table, &options, &result->tensor, workspace) : WG_OUT_OF_MEMORY;
  wg_free(workspace);
  if (status != WG_OK) wg_release_handle(result);
  return wg_handle_if(status, result);
}
