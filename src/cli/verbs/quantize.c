// `quantize`: a table in, a smaller one out, and a report of what that saved and lost.
#include "ops/quantize.h"

#include <math.h>

#include "cli/output.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/saved.h"
#include "cli/vectors.h"
#include "ops/cast.h"
#include "tensor/dtype.h"
#include "tensor/tensor.h"

static struct {
  cli_table_choice table;
  cli_destination output;
  int dtype;  // indexes DTYPES
  wg_quantize_options how;
  bool has_block_size, json;
} given;

static const wg_dtype DTYPES[] = {WG_INT8,    WG_INT4,     WG_Q8_0,     WG_Q4_0,     WG_Q4_1,
                                  WG_Q5_0,    WG_Q5_1,     WG_ROWWISE8, WG_ROWWISE4, WG_FLOAT32,
                                  WG_FLOAT16, WG_BFLOAT16, WG_BOOL};

static const cli_option OPTIONS[] = {
    {"--dtype",
     "int8|int4|q8_0|q4_0|q4_1|q5_0|q5_1|rowwise8|rowwise4|float32|float16|bfloat16|bits",
     "int8 and int4 get scales; bits are signs", CLI_CHOICE, &given.dtype, .needed = true},
    {"--block-size", "N", "for int8 and int4, the columns that share a scale; all by default",
     CLI_INT64, &given.how.block_size, &given.has_block_size},
    CLI_OUTPUT_OPTION(given.output.path, true,
                      "a .safetensors, which holds any dtype; a .gguf or .npy"),
    CLI_NAME_OPTION(given.output),
    CLI_JSON_OPTION(given.json),
    CLI_TABLE_OPTIONS(given.table),
    {0},
};

static wg_status check(void) {
  CLI_USAGE(!given.has_block_size || given.how.block_size > 0, "--block-size must be above 0");
  given.how.dtype = DTYPES[given.dtype];
  CLI_USAGE(!given.has_block_size || wg_is_integer(given.how.dtype),
            "--block-size is for int8 and int4");
  return WG_OK;
}

typedef struct {
  cli_saved saved;
  wg_quantize_loss loss;
} quantizing;

static bool keeps_values(void) {
  return given.how.dtype != WG_BOOL;
}

static wg_status quantize_slab(void *context, const wg_tensor *slab, wg_candidates rows) {
  quantizing *job = context;
  wg_arena arena = {.available = INT64_MAX};
  wg_tensor out;
  size_t workspace_bytes;
  uint8_t *workspace;
  WG_TRY(wg_quantize_result(slab, &given.how, &out, &workspace_bytes));
  WG_TRY(wg_take_data(&arena, &out));
  out.quant.capacity = (size_t)wg_tensor_scales(&out);
  WG_TAKE(&arena, out.quant.scale, out.quant.capacity);
  WG_TAKE(&arena, workspace, workspace_bytes);
  const int64_t lines = wg_shape_product(&slab->shape, 1, slab->shape.rank - 1);
  WG_TRY(wg_quantize_slab(slab, rows.first_id * lines, &given.how, &out, workspace));
  if (keeps_values()) wg_add_loss(&job->loss, slab, &out, workspace);
  WG_TRY(cli_saved_put(&job->saved, &out, &arena));
  wg_arena_free(&arena);
  return WG_OK;
}

// Counts its scales, zero points and biases too.
static long long bytes_of(wg_stored stored) {
  int64_t bytes = wg_tensor_bytes(&stored.tensor);
  for (int kind = 0; kind < WG_QUANT_ARRAYS; kind++) {
    const wg_stored_array *array = wg_stored_array_of(&stored, kind);
    bytes += wg_bytes_for(array->dtype, array->count);
  }
  return bytes;
}

static void report(const wg_stored *table, const quantizing *job) {
  const long long before = bytes_of(*table), after = bytes_of(job->saved.entry.stored);
  const wg_quantize_loss *loss = &job->loss;
  // A float64 whose square underflows has become 0, so all of it is lost.
  const double relative = loss->squared_values > 0
                              ? sqrt(loss->squared_error / loss->squared_values)
                              : (double)(loss->largest_error > 0);
  if (given.json) {
    cli_print("{\"bytesBefore\":%lld,\"bytesAfter\":%lld", before, after);
    if (keeps_values()) {
      cli_print(",\"relativeError\":%.6g,\"largestError\":%.6g", relative, loss->largest_error);
    }
    cli_put("}\n");
    return;
  }
  cli_print("before  %lld bytes of %s\n", before, wg_dtype_name(table->tensor.dtype));
  cli_print("after   %lld bytes of %s", after,
            keeps_values() ? wg_dtype_name(given.how.dtype) : "bits");
  if (before) cli_print(" (%.1f%%)", 100 * (double)after / (double)before);
  if (keeps_values()) {
    cli_print("\nerror   %.3g%% of the values, as root mean squares; %.3g at the most\n",
              100 * relative, loss->largest_error);
  } else {
    cli_put("\nerror   not measured: bits keep only signs\n");
  }
}

// Tells whether the output could replace the input and lose nothing but the table's old form.
static bool loses_nothing_else(const cli_input *input) {
  const wg_directory *file = &input->opened->directory;
  // Another format might not keep the table's name.
  if (cli_format_of(given.output.path) != file->format || input->is_json) return false;
  if (file->count != 1 || file->parts.count || file->has_metadata) return false;
  // NumPy, for one, can save several arrays to one file, of which we read the first.
  wg_stored stored = input->table->entry.stored;
  int64_t end = stored.offset + wg_tensor_bytes(&stored.tensor);
  for (int kind = 0; kind < WG_QUANT_ARRAYS; kind++) {
    const wg_range array = wg_stored_range(wg_stored_array_of(&stored, kind));
    end = wg_max(end, array.offset + array.length);
  }
  return input->size - end < wg_formats[file->format].alignment;
}

static wg_status run(const char *file) {
  cli_input input;
  quantizing job = {0};
  wg_tensor whole;
  size_t workspace_bytes;
  WG_TRY(cli_open_vectors(&input, file, WG_FLOAT32));
  WG_TRY(cli_choose_table(&input, &given.table));
  const wg_tensor *table = wg_table_tensor(input.table);
  const wg_entry *entry = &input.table->entry;
  WG_TRY(wg_quantize_result(table, &given.how, &whole, &workspace_bytes));
  WG_TRY(cli_check_empty_rows(&whole.shape, 1));
  if (loses_nothing_else(&input)) cli_allow_replacing(input.file);
  const wg_entry like = {entry->name, entry->name_length, wg_stored_like(&whole)};
  WG_TRY(cli_saved_begin(&job.saved, &given.output, &like));
  if (table->shape.rank >= 2) {
    wg_scan_request scan = {.visit = quantize_slab, .context = &job};
    // Each value gives at most a byte, a scale and a bias.
    const int64_t values = wg_shape_stride(&table->shape, 0) + 1;
    scan.visitor_row_bytes = values * (1 + 2 * (int64_t)sizeof(float));
    WG_TRY(cli_blame_file(cli_scan(&input, scan), input.file.name));
  } else {
    WG_TRY(cli_load_table(&input));
    WG_TRY(cli_blame_file(quantize_slab(&job, table, (wg_candidates){0}), input.file.name));
  }
  WG_TRY(cli_saved_end(&job.saved, whole.shape.dims[0]));
  cli_progress_end();
  report(&entry->stored, &job);
  return WG_OK;
}

const cli_verb cli_quantize = {
    .name = "quantize",
    .usage = "FILE [--tensor NAME] --dtype D [--block-size N] -o OUT",
    .purpose = "Save a table in another type, and report its size and error.",
    .examples =
        "  wasm-gather quantize vectors.npy --dtype int8 -o vectors.safetensors\n"
        "  wasm-gather quantize model.safetensors --tensor embeddings --dtype q4_0 -o table.gguf\n",
    .options = OPTIONS,
    .check = check,
    .run = run,
    .takes_stdin = true,
};
