// The exports under the sanitizers, where pointers have 32 bits, as in the modules.
#include "../fuzz/abi_fuzz.c"  // NOLINT(bugprone-suspicious-include)
#include "check.h"

static const float VALUES[] = {0, 1, 10, 11, 20, 21};

static wg_resident *ids_of(int32_t first, int32_t second) {
  return tensor_of(WG_INT32, (wg_shape){1, {2}}, (int32_t[]){first, second});
}

static bool holds(const wg_resident *result, const float *values, size_t count) {
  return result && wg_tensor_elements(&result->tensor) == (int64_t)count &&
         memcmp(result->tensor.data, values, count * sizeof *values) == 0;
}

static wg_directory *open_file(const source *from) {
  wg_directory *file = wg_abi_file_new(from->parts[0].size, NULL);
  wg_held_job *job = wg_abi_job_open(file);
  CHECK(!wg_abi_job_open(file) && strstr(wg_error_message(), "opened once"));
  CHECK(run_job(job, from) == file);
  wg_abi_job_release(job);
  return file;
}

// Loads, searches and looks up a descriptor of VALUES, and releases it.
static void use_table(wg_resident *descriptor, const source *from) {
  wg_held_job *job = wg_abi_job_load(descriptor);
  CHECK(holds(run_job(job, from), VALUES, COUNT(VALUES)));
  wg_abi_job_release(job);

  wg_resident *query = tensor_of(WG_FLOAT32, (wg_shape){1, {2}}, (float[]){1, 2});
  wg_held_search *search = wg_abi_search_new(descriptor, &query->tensor, NULL, WG_METRIC_DOT, 2);
  job = wg_abi_job_search(search, descriptor, 1);
  CHECK(run_job(job, from) == search && holds(wg_abi_search_scores(search), (float[]){62, 32}, 2));
  wg_abi_job_release(job);
  wg_abi_search_release(search);
  wg_abi_tensor_release(query);

  // The job needs neither its plan nor the host's references, and runs again after a failure.
  wg_resident *ids = ids_of(2, 0);
  wg_held_plan *plan = wg_abi_plan_embedding_lookup(descriptor, &ids->tensor, 0);
  job = wg_abi_job_lookup(plan, ids, NULL, NULL);
  int32_t *values = wg_abi_tensor_data(&ids->tensor);
  wg_abi_plan_release(plan);
  wg_abi_tensor_release(descriptor);
  wg_abi_tensor_release(ids);
  CHECK(holds(run_job(job, from), (float[]){20, 21, 0, 1}, 4));
  CHECK(!run_job(job, &(source){0}) && wg_abi_error_status() == WG_IO_ERROR);
  values[1] = 3;
  CHECK(!run_job(job, from) && wg_abi_error_status() == WG_INDEX_OUT_OF_BOUNDS);
  values[1] = 1;
  CHECK(holds(run_job(job, from), (float[]){20, 21, 10, 11}, 4));
  wg_abi_job_release(job);
}

static void test_arrays_and_saved_files(void) {
  static const char *const FORMATS[] = {"safetensors", "gguf", "npy"};
  wg_resident *original = tensor_of(WG_FLOAT32, (wg_shape){2, {3, 2}}, VALUES);
  const source arrays = arrays_of(&original->tensor);
  use_table(descriptor_like(&original->tensor), &arrays);
  for (size_t i = 0; i < COUNT(FORMATS); i++) {
    const source saved = {{save(&original->tensor, FORMATS[i])}};
    wg_directory *file = open_file(&saved);
    use_table(wg_abi_file_find(file, NULL), &saved);
    wg_abi_file_release(file);
    free(saved.parts[0].bytes);
  }
  wg_abi_tensor_release(original);
}

// Whichever allocation fails in one run, the next run gives the rows.
static void test_running_out_of_memory(void) {
  static int8_t codes[1000][2] = {[7] = {3, 4}};
  wg_resident *original = tensor_of(WG_INT8, (wg_shape){2, {1000, 2}}, codes), *ids = ids_of(7, 0);
  CHECK(wg_abi_tensor_quantize(&original->tensor, WG_QUANT_PER_AXIS, 0, 0, 0) == WG_OK);
  for (int row = 0; row < 1000; row++) original->tensor.quant.scale[row] = (float)row;
  const source arrays = arrays_of(&original->tensor);
  wg_resident *descriptor = descriptor_like(&original->tensor);
  wg_held_plan *plan = wg_abi_plan_embedding_lookup(descriptor, &ids->tensor, 0);
  for (int failing = 1, failed = true; failed; failing++) {
    wg_held_job *job = wg_abi_job_lookup(plan, ids, NULL, NULL);
    allocations_to_failure = failing;
    failed = !run_job(job, &arrays);
    allocations_to_failure = 0;
    CHECK(!failed || wg_abi_error_status() == WG_OUT_OF_MEMORY);
    CHECK(holds(run_job(job, &arrays), (float[]){21, 28, 0, 0}, 4));
    wg_abi_job_release(job);
  }
  wg_abi_plan_release(plan);
  wg_abi_tensor_release(descriptor);
  wg_abi_tensor_release(ids);
  wg_abi_tensor_release(original);
}

// A lookup of many rows would otherwise list a piece for each of their elements.
static void test_column_major(void) {
  static const char HEADER[] =
      "\x93NUMPY\1\0\x3c\0{'descr': '|u1', 'fortran_order': True, 'shape': (40, 100)}\n";
  static uint8_t bytes[sizeof HEADER - 1 + 4000];
  memcpy(bytes, HEADER, sizeof HEADER - 1);
  const source from = {{{bytes, sizeof bytes}}};
  wg_directory *file = open_file(&from);
  wg_resident *descriptor = wg_abi_file_find(file, NULL), *ids = ids_of(5, 30);
  wg_held_plan *plan = wg_abi_plan_embedding_lookup(descriptor, &ids->tensor, 0);
  wg_held_job *job = wg_abi_job_lookup(plan, ids, NULL, NULL);
  CHECK(wg_abi_job_next(job)->count == 1);
  wg_abi_job_release(job);
  wg_abi_plan_release(plan);
  wg_abi_tensor_release(ids);
  wg_abi_tensor_release(descriptor);
  wg_abi_file_release(file);
}

static void test_empty_rows_with_scales(void) {
  wg_resident *empty = wg_abi_tensor_new(WG_INT8, put_shape((wg_shape){2, {3, 0}}));
  wg_resident *query = wg_abi_tensor_new(WG_FLOAT32, put_shape((wg_shape){1, {0}}));
  CHECK(wg_abi_tensor_quantize(&empty->tensor, WG_QUANT_BLOCKED, 0, 2, 0) == WG_OK);
  wg_held_search *search = wg_abi_search_new(empty, &query->tensor, NULL, WG_METRIC_DOT, 1);
  CHECK(wg_abi_search_run(search, &empty->tensor) == WG_OK);
  CHECK(holds(wg_abi_search_scores(search), (float[]){0}, 1));
  wg_abi_search_release(search);
  wg_abi_tensor_release(query);
  wg_abi_tensor_release(empty);
}

static void test_bad_calls(void) {
  wg_resident *ids = ids_of(0, 0);
  wg_resident *list = wg_abi_tensor_outline(WG_INT64, put_shape((wg_shape){1, {1}}));
  wg_tensor *no_data = &list->tensor;
  CHECK(!wg_abi_plan_stablehlo_gather(ids, &ids->tensor, 1, NULL, no_data, no_data, no_data, NULL,
                                      NULL));
  CHECK(strstr(wg_error_message(), "lists of axes"));
  held_layout *saved = wg_abi_save_new(0);
  CHECK_FAILS(wg_abi_save_add(saved, no_data, no_data, 0, NAN, NAN), WG_INVALID_ARGUMENT,
              "for 0 tensors");
  CHECK_FAILS(wg_abi_save_places(saved, 0), WG_INVALID_ARGUMENT, "no tensor 0");
  wg_abi_save_release(saved);
  wg_abi_tensor_release(list);
  wg_abi_tensor_release(ids);
}

// The fuzzer's calls, on seeded input. The first byte rules out the fixtures, which are files.
static void test_arbitrary_calls(void) {
  enum { RUNS = 1000, BYTES = 256 };
  for (int run = 0; run < RUNS; run++) {
    uint8_t *bytes = random_bytes(BYTES);
    bytes[0] %= IN_FIXTURE;
    LLVMFuzzerTestOneInput(bytes, BYTES);
    free(bytes);
  }
}

// Whatever the host releases first stays for as long as a job needs it.
static void test_releasing_early(void) {
  wg_resident *original = tensor_of(WG_FLOAT32, (wg_shape){2, {3, 2}}, VALUES);
  wg_resident *query = tensor_of(WG_FLOAT32, (wg_shape){1, {2}}, (float[]){1, 2});
  const source saved = {{save(&original->tensor, "npy")}};
  wg_directory *file = open_file(&saved);
  wg_resident *descriptor = wg_abi_file_find(file, NULL);
  wg_held_search *search = wg_abi_search_new(descriptor, &query->tensor, NULL, WG_METRIC_DOT, 1);
  wg_held_job *job = wg_abi_job_search(search, descriptor, 1);
  for (int time = 0; time < 2; time++) {
    wg_abi_file_release(file);
    wg_abi_tensor_release(descriptor);
    wg_abi_search_release(search);
  }
  CHECK(strstr(wg_error_message(), "the host holds no reference to this search"));
  CHECK(run_job(job, &saved) == search && holds(wg_abi_search_scores(search), (float[]){62}, 1));
  wg_abi_job_release(job);
  wg_abi_tensor_release(query);
  wg_abi_tensor_release(original);
  free(saved.parts[0].bytes);
}

int main(void) {
  test_arrays_and_saved_files();
  test_running_out_of_memory();
  test_column_major();
  test_empty_rows_with_scales();
  test_bad_calls();
  test_releasing_early();
  CHECK(wg_abi_memory_used() == 0);
  test_arbitrary_calls();
}
