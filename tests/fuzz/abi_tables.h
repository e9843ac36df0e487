// The ABI fuzzer's requests: the short way must give what plans and searches do.
#ifndef WG_TESTS_FUZZ_ABI_TABLES_H
#define WG_TESTS_FUZZ_ABI_TABLES_H

#include "abi_driver.h"

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): a host may pass any number

// Leaves a request of a tensor's bytes, or now and then one that is short or missing. Gives whether
// it is whole.
static bool put_request(const wg_tensor *tensor) {
  if (!tensor->data || rarely()) return false;
  const size_t whole = (size_t)wg_tensor_bytes(tensor), bytes = whole - (whole > 0 && rarely());
  void *buffer = wg_abi_request_buffer(bytes);
  if (buffer) memcpy(buffer, tensor->data, bytes);
  return buffer && bytes == whole;
}

static wg_tensor *new_list(wg_dtype dtype, int64_t length) {
  return fill(keep(wg_abi_tensor_new(dtype, put_shape((wg_shape){1, {length}}))));
}

static void try_table_open(void) {
  put_request(take(2) ? any_tensor() : keep(text_of("table")));
  const int64_t size = rarely() ? any_length() : outside.parts[0].size;
  wg_held_job *job = wg_abi_job_table_open(size, (size_t)any_below(7));
  wg_abi_job_table_part(job, (size_t)any_below(3));
  const int64_t *facts = drive(job, NULL, 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the ABI gives addresses as numbers
  if (facts) keep((wg_resident *)(uintptr_t)facts[1]);
  wg_abi_job_release(job);
}

static void try_table_rows(void) {
  const bool pools = take(2);
  const wg_tensor *ids = new_list(WG_INT64, take(6));
  const bool whole = put_request(ids) && ids->dtype == WG_INT64;
  wg_held_job *job =
      pools ? wg_abi_job_table_pool(table, (size_t)any_below(3), (wg_bag_mode)any_below(3))
            : wg_abi_job_table_lookup(table);
  const bool compares = whole && !pools && table_is_as_made();
  wg_held_plan *twin = compares ? wg_abi_plan_embedding_lookup(resident, ids, 0) : NULL;
  wg_resident *expected = twin ? wg_abi_plan_new_result(twin) : NULL;
  const bool ran = expected && expected->tensor.dtype == WG_FLOAT32 &&
                   wg_abi_plan_run(twin, &expected->tensor, ids, NULL, NULL) == WG_OK;
  const int64_t *list = drive(job, NULL, 0);
  if (job && ran) {
    EXPECT(list ? *list == wg_tensor_elements(&expected->tensor) : !is_undisturbed());
    EXPECT(!list || memcmp(list + 1, expected->tensor.data, expected->tensor.capacity) == 0);
  }
  wg_abi_tensor_release(expected);
  wg_abi_plan_release(twin);
  wg_abi_job_release(job);
}

static void try_table_search(void) {
  const wg_metric metric = (wg_metric)any_below(4);
  put_request(
      new_list(metric == WG_METRIC_HAMMING ? WG_UINT8 : WG_FLOAT32, table->tensor.shape.dims[1]));
  const int64_t k = any_length(), rows = table->tensor.shape.dims[0];
  wg_held_job *job = wg_abi_job_table_search(table, metric, k);
  const int64_t *hits = drive(job, NULL, 0);
  EXPECT(!hits || *hits == wg_min(k, rows));
  wg_abi_job_release(job);
}

// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

#endif
