// The ABI fuzzer's bad handles. tests/abi/arguments.test.mjs gives them to every export.
#ifndef WG_TESTS_FUZZ_ABI_HANDLES_H
#define WG_TESTS_FUZZ_ABI_HANDLES_H

#include "abi_driver.h"

static void *bad_tensor(wg_held_job *job) {
  wg_resident *made = text_of("released");
  wg_abi_tensor_release(made);
  // The middle of a tensor holds whatever the host has put there.
  wg_tensor *noise = any_tensor();
  void *inside = noise->capacity >= 64 ? (char *)noise->data + take(noise->capacity) : NULL;
  void *const handles[] = {NULL, made, job, inside, (char *)table + 1 + take(sizeof *table)};
  return ONE_OF(handles);
}

static bool is_refusal(bool failed) {
  return failed && wg_abi_error_status() == WG_INVALID_ARGUMENT &&
         strstr(wg_error_message(), "which is not the handle of");
}

static void try_bad_handles(void) {
  wg_held_job *job = wg_abi_job_load(table);
  void *bad = bad_tensor(job), *tensor = any_tensor();
  const size_t before = wg_abi_memory_used();
  wg_abi_tensor_release(bad);
  EXPECT(is_refusal(!wg_abi_tensor_shape(bad)));
  EXPECT(is_refusal(!wg_abi_plan_gather(table, bad, 0, 0, 0)));
  EXPECT(is_refusal(!wg_abi_job_load(bad)));
  EXPECT(is_refusal(!wg_abi_search_new(table, bad, NULL, WG_METRIC_DOT, 1)));
  EXPECT(is_refusal(!wg_abi_job_next(tensor)));
  EXPECT(is_refusal(!wg_abi_file_find(tensor, NULL)));
  EXPECT(is_refusal(!wg_abi_build_writes((build_job *)job)));
  EXPECT(is_refusal(wg_abi_plan_run(bad, tensor, tensor, NULL, NULL) != WG_OK));
  EXPECT(wg_abi_memory_used() == before);
  wg_abi_job_release(job);
}

#endif
