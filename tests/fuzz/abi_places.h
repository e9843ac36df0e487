// Where the ABI's fuzzer puts its table: in the host's arrays, in a saved file, or in a fixture.
#ifndef WG_TESTS_FUZZ_ABI_PLACES_H
#define WG_TESTS_FUZZ_ABI_PLACES_H

#include "abi_driver.h"

// They have what `save` cannot write: other layouts and byte orders, typed lists, and parts.
// The fuzzer runs in the root of the repository.
static const char *const FIXTURES[][PARTS] = {
    {"files/big-endian-fortran.npy"},
    {"files/big-endian-complex.npy"},
    {"files/constants.tflite"},
    {"files/mixed.gguf"},
    {"files/declared.safetensors"},
    {"files/saved-version1.safetensors"},
    {"models/types.onnx"},
    {"models/constants.onnx"},
    {"models/scattered.onnx", "models/scattered.one", "models/scattered.two"},
    {"models/split-00001-of-00003.gguf", "models/split-00002-of-00003.gguf",
     "models/split-00003-of-00003.gguf"},
};

// They suit declared.safetensors, whose scales and zero points have other dtypes than in memory.
static const char *const DECLARATIONS[] = {
    "{\"rowwise4\":{\"dtype\":\"rowwise4\"}}",
    "{\"per row\":{\"scale\":\"per row.scale\",\"zeroPoint\":\"per row.zeroPoint\"}}",
    "{\"mlx\":{\"dtype\":\"uint4\",\"scale\":\"mlx.scale\",\"bias\":\"mlx.bias\"}}",
    "{\"mlx\":{\"dtype\":\"uint2\",\"scale\":\"mlx.scale\",\"zeroPoint\":-2}}",
    ("{\"packed\":{\"dtype\":\"uint4\",\"scale\":\"packed.scale\",\"zeroPoint\":\"packed."
     "zeroPoint\"}}"),
};

static span read_fixture(const char *name) {
  enum { MAX_BYTES = 16 << 10 };
  char path[1024];
  snprintf(path, sizeof path, "tests/fixtures/%s", name);
  FILE *file = fopen(path, "rb");
  uint8_t *bytes = malloc(MAX_BYTES);
  EXPECT(file && bytes);
  const size_t size = fread(bytes, 1, MAX_BYTES, file);
  fclose(file);
  return (span){bytes, (int64_t)size};
}

// Opens `outside`, and chooses one of its tensors as the table.
static wg_directory *open_table(const char *name) {
  wg_directory *file = wg_abi_file_new(outside.parts[0].size, keep(text_of(name)));
  if (!file) return NULL;
  wg_held_job *job = wg_abi_job_open(file);
  EXPECT(!job || !wg_abi_job_open(file));
  EXPECT(drive(job, NULL, 0) || !is_undisturbed());
  wg_abi_job_release(job);
  for (size_t i = 0; strstr(name, "declared") && i < COUNT(DECLARATIONS); i++) {
    EXPECT(wg_abi_file_declare(file, keep(text_of(DECLARATIONS[i]))) == WG_OK || !is_undisturbed());
  }
  if (rarely()) wg_abi_file_declare(file, any_tensor());
  const size_t count = wg_abi_file_tensor_count(file);
  table = rarely() ? wg_abi_file_find(file, any_tensor())
                   : wg_abi_file_tensor(file, (size_t)take(count ? count : 1));
  return file;
}

static wg_directory *open_and_load(const char *name) {
  wg_directory *file = open_table(name);
  wg_held_job *job = table ? wg_abi_job_load(table) : NULL;
  if (job) resident = retained(run_job(job, &outside));
  wg_abi_job_release(job);
  return file;
}

// Changes the header of a .npy, so that its bytes mean another table.
static bool make_column_major(span file) {
  char *word = file.bytes[0] == 0x93 ? strstr((char *)file.bytes + 10, "False") : NULL;
  if (word) memcpy(word, (char[]){'T', 'r', 'u', 'e', ' '}, 5);
  return word;
}

static wg_resident *new_resident(void) {
  static const wg_dtype QUANTIZED[] = {WG_INT8, WG_INT4, WG_UINT4, WG_INT2, WG_UINT2};
  const wg_dtype dtype = take(2) ? ONE_OF(QUANTIZED) : (wg_dtype)take(WG_DTYPE_COUNT);
  wg_resident *made = wg_abi_tensor_new(dtype, any_shape(take(4) == 3 ? 1 + take(4) : 2));
  if (made) give_scales(&made->tensor);
  return made ? (wg_resident *)fill(&made->tensor) : NULL;
}

enum { IN_ARRAYS, IN_SAVED_FILE, IN_FIXTURE, PLACES };

static wg_directory *choose_table(int place) {
  static const char *const FORMATS[] = {"safetensors", "safetensors", "gguf", "npy"};
  if (place != IN_FIXTURE) {
    resident = new_resident();
    if (!resident) return NULL;
  }
  if (place == IN_ARRAYS) {
    outside = arrays_of(&resident->tensor);
    table = descriptor_like(&resident->tensor);
    return NULL;
  }
  if (place == IN_SAVED_FILE) {
    outside.parts[0] = save(&resident->tensor, ONE_OF(FORMATS));
    if (!outside.parts[0].bytes) return NULL;
    if (!take(2) || !make_column_major(outside.parts[0])) return open_table("saved");
    wg_abi_tensor_release(resident);
    resident = NULL;
    return open_and_load("saved");
  }
  const char *const *names = ONE_OF(FIXTURES);
  for (int i = 0; i < PARTS && names[i]; i++) outside.parts[i] = read_fixture(names[i]);
  return open_and_load(strchr(names[0], '/') + 1);
}

#endif
