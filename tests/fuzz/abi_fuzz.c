// Reads its input as calls of the ABI. Handles are live and of the right kind; all else is
// arbitrary. One table is both resident and outside the module, in the host's arrays or in a file,
// and whatever a job gives must equal what the resident copy gives. In the end, no memory is in
// use.
#include "abi_host.h"

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): a host may pass any number

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ONE_OF(array) ((array)[take(COUNT(array))])

// ---- The input ----------------------------------------------------------------------------------

static const uint8_t *input, *input_end;

// Gives 0 once the input has ended, so 0 is always the plainest choice.
static int take(size_t choices) {
  return input < input_end ? (int)(*input++ % choices) : 0;
}

static bool rarely(void) {
  return take(16) == 15;
}

static int64_t any_length(void) {
  static const int64_t USUAL[] = {3, 1, 2, 4, 5, 7, 32, 2, 3, 200, 0};
  static const int64_t RARE[] = {256, 33, 1000, 9000, -1, 1LL << 32, INT64_MAX, INT64_MIN};
  return rarely() ? ONE_OF(RARE) : ONE_OF(USUAL);
}

// An axis, a mode or the like, which is usually below `limit`.
static int any_below(size_t limit) {
  return rarely() ? take(256) - 128 : take(limit);
}

static int any_shape(int rank) {
  if (rarely()) rank = take(WG_MAX_RANK + 3) - 1;
  for (int i = 0; i < rank && i < WG_MAX_RANK; i++) wg_abi_shape_buffer()[i] = any_length();
  return rank;
}

// ---- Tensors ------------------------------------------------------------------------------------

static wg_resident *pool[64];
static size_t pool_count;
static int changes;  // how many calls may have changed the dtype, shape or scales of a tensor

static wg_tensor *any_tensor(void) {
  return &pool[take(pool_count)]->tensor;
}

// Takes over a new tensor. Gives it, or an older one if there is no new one to keep.
static wg_tensor *keep(wg_resident *made) {
  if (made && pool_count < COUNT(pool)) return &(pool[pool_count++] = made)->tensor;
  wg_abi_tensor_release(made);
  return any_tensor();
}

// Fills a tensor with noise, or with small integers that suit indices or offsets.
// Tracing its loops would take most of the fuzzer's time.
__attribute__((no_sanitize("coverage"))) static wg_tensor *fill(wg_tensor *tensor) {
  const source arrays = arrays_of(tensor);
  const int style = take(5), limit = 1 + take(8);
  uint32_t state = (uint32_t)take(256);
  for (int part = 0; tensor->data && part < PARTS; part++) {
    for (int64_t i = 0; i < arrays.parts[part].size; i++) {
      state = state * 1664525 + 1013904223;
      arrays.parts[part].bytes[i] = (uint8_t)(state >> 24);
    }
  }
  if (!tensor->data || !wg_is_integer(tensor->dtype) || style == 4) return tensor;
  for (int64_t i = 0, count = wg_tensor_elements(tensor); i < count; i++) {
    state = state * 1664525 + 1013904223;
    const int64_t index = (int64_t)(state >> 24) % limit - (style == 2);
    wg_write_integer(tensor->dtype, tensor->data, i, style == 3 ? i * limit / 4 : index);
  }
  return tensor;
}

static wg_tensor *new_tensor(wg_dtype dtype, int rank) {
  if (rarely()) return any_tensor();
  if (rarely()) dtype = (wg_dtype)any_below(WG_DTYPE_COUNT);
  return fill(keep((rarely() ? wg_abi_tensor_outline : wg_abi_tensor_new)(dtype, any_shape(rank))));
}

static wg_tensor *new_indices(int rank) {
  static const wg_dtype DTYPES[] = {WG_INT32, WG_INT64, WG_INT16, WG_UINT32, WG_UINT16};
  return new_tensor(ONE_OF(DTYPES), rank);
}

static wg_tensor *list_of_values(const wg_shape *values) {
  if (rarely()) return any_tensor();
  return keep(tensor_of(WG_INT64, (wg_shape){1, {values->rank}}, values->dims));
}

static void give_scales(wg_tensor *tensor) {
  const wg_quant_form form = (wg_quant_form)any_below(4);
  const int axis = any_below(3);
  const int64_t block_size = any_length();
  wg_abi_tensor_quantize(tensor, form, axis, block_size, (unsigned)any_below(4));
}

// Makes calls that a careful host would not make at this point.
static void meddle(void) {
  while (rarely()) {
    wg_tensor *tensor = any_tensor();
    const wg_dtype dtype = (wg_dtype)any_below(WG_DTYPE_COUNT);
    changes++;
    switch (take(6)) {
      case 0: wg_abi_tensor_reshape(tensor, any_shape(take(3))); break;
      case 1: give_scales(tensor); break;
      case 2: fill(tensor); break;
      case 3: keep(wg_abi_quantize(tensor, dtype, any_length())); break;
      case 4: new_tensor(dtype, take(3)); break;
      default: allocations_to_failure = 1 + take(8);
    }
  }
}

// ---- The host -----------------------------------------------------------------------------------

static source outside;         // where the table's bytes are
static wg_resident *table;     // a descriptor of them, which is in the pool
static wg_resident *resident;  // a copy that no call changes, or NULL
static bool forgot;            // a piece has not been supplied

// Supplies a round by its reads, which must cover exactly the pieces that are wanted.
static void supply_reads(wg_held_job *job, const wg_pieces *pieces, uintptr_t base) {
  const int64_t deferred = take((size_t)pieces->count + 1), max_bytes = any_length();
  EXPECT(wg_abi_job_defer(job, 0, (size_t)deferred) == WG_OK);
  const wg_reads *reads = wg_abi_job_reads(job, max_bytes, any_length());
  int64_t next = reads ? deferred : pieces->count;
  for (int64_t i = 0; i < next; i++) supply(job, pieces, i, &outside, base);
  for (int64_t i = 0; reads && i < reads->count; i++) {
    const wg_read *read = &reads->items[i];
    EXPECT(read->first == next);
    for (; next < read->first + read->count; next++) {
      const wg_piece *piece = &pieces->items[next];
      EXPECT(piece->part == read->part && piece->offset >= read->offset &&
             piece->offset + piece->length <= read->offset + read->length);
      supply(job, pieces, next, &outside, base);
    }
  }
  EXPECT(next == pieces->count);
}

// Takes a job to its end. A job whose piece was forgotten must fail.
static void *drive(wg_held_job *job, wg_tensor *out, uintptr_t base) {
  bool complete = true;
  for (const wg_pieces *pieces; job && (pieces = wg_abi_job_next(job));) {
    meddle();
    EXPECT(wg_abi_job_supply(job, (size_t)take(3), SIZE_MAX) == WG_INVALID_ARGUMENT);
    const int64_t forgotten = pieces->count > 0 && rarely() ? take((size_t)pieces->count) : -1;
    if (forgotten < 0 && take(2)) {
      supply_reads(job, pieces, base);
      continue;
    }
    for (int64_t i = 0; i < pieces->count; i++) {
      if (i != forgotten) supply(job, pieces, i, &outside, base);
    }
    complete &= forgotten < 0;
  }
  void *made = job ? wg_abi_job_finish(job, (wg_resident *)out) : NULL;
  EXPECT(complete || !made);
  forgot |= !complete;
  return made;
}

// Whether a job has no excuse to fail where a call on the resident copy succeeds.
static bool is_undisturbed(void) {
  return !changes && !forgot && !ran_out;
}

static bool table_is_as_made(void) {
  return resident && wg_tensor_alike(&table->tensor, &resident->tensor) &&
         wg_quant_extras(&table->tensor.quant) == wg_quant_extras(&resident->tensor.quant);
}

// ---- Loads, lookups and searches ----------------------------------------------------------------

static void try_load(void) {
  const bool compares = table_is_as_made();
  wg_held_job *job = wg_abi_job_load(table);
  wg_resident *loaded = drive(job, NULL, 0);
  if (compares)
    EXPECT(loaded ? same_tensors(&loaded->tensor, &resident->tensor) : !is_undisturbed());
  if (loaded) keep(wg_resident_retain(loaded));
  EXPECT(!job || !wg_abi_job_finish(job, NULL));
  wg_abi_job_release(job);
}

typedef struct {
  int operation, axis, option;
  unsigned flags;
  wg_tensor *indices, *offsets, *weights, *lists[4];
} request;

enum { GATHER, LOOKUP, BAG, GATHER_ND, GATHER_ELEMENTS, NNAPI, STABLEHLO, OPERATIONS };

// StableHLO's lists would almost never agree by chance.
static void choose_slices(request *r) {
  const wg_shape *shape = &table->tensor.shape;
  wg_shape kept = {0}, collapsed = {0}, mapped = {0}, sizes = *shape;
  const int first_kept = take(2);
  for (int axis = 0; axis < shape->rank; axis++) {
    if (take(2)) mapped.dims[mapped.rank++] = axis;
    if (take(2)) sizes.dims[axis] = take(4);
    if (sizes.dims[axis] == 1 && take(2)) collapsed.dims[collapsed.rank++] = axis;
  }
  for (; kept.rank < shape->rank - collapsed.rank; kept.rank++)
    kept.dims[kept.rank] = first_kept + kept.rank;
  r->axis = 1;
  r->indices = fill(keep(wg_abi_tensor_new(WG_INT32, put_shape((wg_shape){2, {3, mapped.rank}}))));
  const wg_shape lists[] = {kept, collapsed, mapped, sizes};
  for (size_t i = 0; i < COUNT(lists); i++) r->lists[i] = list_of_values(&lists[i]);
}

static request any_request(void) {
  request r = {.operation = take(OPERATIONS)};
  r.axis = any_below(3);
  r.option = any_below(r.operation == BAG ? 3 : 2);
  r.flags = (unsigned)take(256);
  if (r.operation == BAG && take(2)) r.offsets = new_indices(1);
  r.indices = new_indices(r.operation == BAG ? 2 - !!r.offsets : (1 + take(4)) % 4);
  if (r.operation == BAG && r.option == WG_BAG_SUM && take(2))
    r.weights = fill(keep(wg_abi_tensor_new(WG_FLOAT32, put_shape(r.indices->shape))));
  if (r.operation == STABLEHLO) choose_slices(&r);
  return r;
}

static wg_held_plan *plan_on(wg_resident *params, const request *r) {
  switch (r->operation) {
    case GATHER: return wg_abi_plan_gather(params, r->indices, r->flags, r->axis, r->option);
    case LOOKUP: return wg_abi_plan_embedding_lookup(params, r->indices, r->flags);
    case GATHER_ND: return wg_abi_plan_gather_nd(params, r->indices, r->flags, r->option);
    case GATHER_ELEMENTS: return wg_abi_plan_gather_elements(params, r->indices, r->flags, r->axis);
    case NNAPI: return wg_abi_plan_nnapi_gather(params, r->indices, r->axis);
    case BAG:
      return wg_abi_plan_embedding_bag(params, r->indices, r->flags, (wg_bag_mode)r->option,
                                       r->axis, r->offsets, r->weights);
    default:
      return wg_abi_plan_stablehlo_gather(params, r->indices, r->axis, r->lists[0], r->lists[1],
                                          r->lists[2], r->lists[3], NULL, NULL);
  }
}

// Runs a lookup job once, and beside it the same plan on the resident copy, if there is one.
static void compare_run(wg_held_job *job, const wg_held_plan *plan, const wg_held_plan *twin,
                        const request *r, bool bypass) {
  wg_resident *own = bypass ? wg_abi_plan_new_result(plan) : NULL;
  if (bypass && !own) return;
  if (own) memset(own->tensor.data, 0, own->tensor.capacity);
  wg_resident *expected = twin ? wg_abi_plan_new_result(twin) : NULL;
  const bool ran = expected && wg_abi_plan_run(twin, &expected->tensor, r->indices, r->offsets,
                                               r->weights) == WG_OK;
  wg_tensor *out = rarely() ? any_tensor() : NULL;
  const int changes_before = changes;
  const wg_tensor *made = drive(job, out, own ? (uintptr_t)own->tensor.data : 0);
  // `plan_run` plans again, and so may refuse an input that was reshaped, which a job can still
  // use.
  if (made && expected && changes == changes_before && !ran_out)
    EXPECT(ran ? same_tensors(own ? &own->tensor : made, &expected->tensor) : changes > 0);
  changes += out != NULL;
  EXPECT(made || !ran || !is_undisturbed());
  wg_abi_tensor_release(expected);
  wg_abi_tensor_release(own);
}

static void try_lookup(void) {
  const request r = any_request();
  wg_held_plan *plan = plan_on(table, &r);
  if (!plan) return;
  wg_held_plan *twin = table_is_as_made() ? plan_on(resident, &r) : NULL;
  meddle();
  EXPECT(plan->params);
  wg_held_job *job = wg_abi_job_lookup(plan, (wg_resident *)r.indices, (wg_resident *)r.offsets,
                                       (wg_resident *)r.weights);
  const bool compares = table_is_as_made();
  bool bypass = false;
  for (int runs = 1 + take(4); job && runs > 0; runs--) {
    if (take(2)) bypass = wg_abi_job_bypass(job);
    compare_run(job, plan, compares ? twin : NULL, &r, bypass);
    if (wg_is_integer(r.indices->dtype)) fill(r.indices);
    meddle();
  }
  for (wg_held_plan *any = take(2) ? twin : plan; any && rarely(); changes++) {
    wg_tensor *out = take(2) ? any_tensor() : keep(wg_abi_plan_new_result(any));
    wg_abi_plan_run(any, out, any_tensor(), r.offsets, r.weights);
  }
  wg_abi_job_release(job);
  wg_abi_plan_release(plan);
  wg_abi_plan_release(twin);
}

static void try_search(void) {
  const wg_metric metric = (wg_metric)any_below(4);
  const wg_shape shape = {2, {take(4), table->tensor.shape.dims[1]}};
  const wg_dtype dtype = metric == WG_METRIC_HAMMING ? WG_UINT8 : take(2) ? WG_INT8 : WG_FLOAT32;
  const wg_tensor *query =
      rarely() ? any_tensor() : fill(keep(wg_abi_tensor_new(dtype, put_shape(shape))));
  const wg_tensor *ids = take(2) ? new_indices(1) : NULL;
  const int64_t k = any_length();
  wg_held_search *search = wg_abi_search_new(table, query, ids, metric, k);
  if (!search) return;
  wg_held_search *twin =
      table_is_as_made() ? wg_abi_search_new(resident, query, ids, metric, k) : NULL;
  if (rarely() && wg_abi_search_run(search, any_tensor()) == WG_OK) changes++;
  wg_held_job *job = wg_abi_job_search(search, table, rarely() ? any_length() : 8 * take(256));
  const bool found = drive(job, NULL, 0);
  wg_abi_search_progress(search);
  if (twin && wg_abi_search_run(twin, &resident->tensor) == WG_OK) {
    EXPECT(found || !is_undisturbed());
    EXPECT(!found || same_tensors(&wg_abi_search_ids(search)->tensor, &twin->ids->tensor));
    EXPECT(!found || same_tensors(&wg_abi_search_scores(search)->tensor, &twin->scores->tensor));
  }
  wg_abi_job_release(job);
  wg_abi_search_release(search);
  wg_abi_search_release(twin);
}

// The fuzzers of indexes go deeper. This tries the exports' arguments, and running out of memory.
static void try_index(void) {
  wg_resident *text = take(2) ? (wg_resident *)any_tensor() : NULL;
  wg_resident *ends = take(2) ? (wg_resident *)new_indices(1) : NULL;
  wg_held_job *job = wg_abi_job_build_index(table, (wg_metric)any_below(4), text, ends,
                                            rarely() ? any_tensor() : NULL);
  if (drive(job, NULL, 0)) EXPECT(wg_abi_build_progress((build_job *)job) == 1);
  wg_abi_job_release(job);
}

// Lays out any tensors, which may be more or fewer than were announced.
static void try_layout(void) {
  layout *saved = wg_abi_save_new((size_t)any_below(4));
  if (!saved) return;
  for (int count = take(4); count > 0; count--) {
    const wg_tensor *name = any_tensor(), *tensor = any_tensor();
    wg_abi_save_add(saved, name, tensor, (unsigned)any_below(4), take(2) ? -1 : NAN, NAN);
  }
  if (take(2)) wg_abi_save_metadata(saved, take(2) ? any_tensor() : keep(text_of("{\"a\":\"b\"}")));
  wg_abi_save_header(saved, keep(text_of(take(2) ? "gguf" : "safetensors")));
  wg_abi_save_places(saved, (size_t)any_below(4));
  wg_abi_save_release(saved);
}

// ---- Where the table is -------------------------------------------------------------------------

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
  if (job) resident = wg_resident_retain(run_job(job, &outside));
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

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static void (*const TRIALS[])(void) = {try_lookup, try_lookup, try_lookup, try_lookup,
                                         try_search, try_load,   try_layout, try_index};
  input = bytes;
  input_end = bytes + wg_min((int64_t)size, 512);
  max_allocation = 32 << 10;
  allocations_to_failure = 0;
  changes = 0;
  ran_out = forgot = false;
  table = resident = NULL;
  outside = (source){0};
  keep(text_of("a"));  // which also overwrites what the last input left in the shape buffer

  const int place = take(PLACES);
  wg_directory *file = choose_table(place);
  if (table) keep(wg_resident_retain(table));
  for (int trials = 0; table && trials < 8 && input < input_end; trials++) {
    ONE_OF(TRIALS)();
    meddle();
  }

  while (pool_count > 0) wg_abi_tensor_release(pool[--pool_count]);
  wg_abi_tensor_release(table);
  wg_abi_tensor_release(resident);
  wg_abi_file_release(file);
  for (int i = 0; place != IN_ARRAYS && i < PARTS; i++) free(outside.parts[i].bytes);
  EXPECT(wg_abi_memory_used() == 0);
  return 0;
}

// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
