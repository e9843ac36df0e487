// `inspect`: a file's tensors and a model's gathers, from the header alone.
#include <stdio.h>
#include <string.h>

#include "cli/input.h"
#include "cli/print.h"
#include "graph/gathers.h"
#include "tensor/dtype.h"

enum { CELL_BYTES = 192 };

static bool as_json;

static const cli_option OPTIONS[] = {CLI_JSON_OPTION(as_json), {0}};

static bool is_constant(const wg_gather_entry *gather) {
  return gather->table.constant && gather->indices.constant;
}

// ---- JSON ---------------------------------------------------------------------------------------

// Leaves the object open.
static void json_tensor(const char *name, size_t length, const wg_stored *stored, bool typed,
                        bool ranked) {
  static const char *const FORMS[] = {"", "per-tensor", "per-axis", "blocked"};
  const wg_tensor *tensor = &stored->tensor;
  cli_put("{\"name\":");
  cli_put_json_string(name, length);
  cli_put_json_field(",", "dtype",
                     typed && !stored->unsupported[0] ? wg_dtype_name(tensor->dtype) : NULL);
  cli_put(ranked ? ",\"shape\":[" : ",\"shape\":null");
  for (int axis = 0; axis < tensor->shape.rank; axis++) {
    cli_print("%s%lld", axis ? "," : "", (long long)tensor->shape.dims[axis]);
  }
  if (ranked) cli_put("]");
  if (stored->unsupported[0]) {
    cli_put_json_field(",", "unsupported", stored->unsupported);
  } else if (tensor->quant.form != WG_QUANT_NONE) {
    const wg_quant *quant = &tensor->quant;
    cli_print(",\"quant\":{\"form\":\"%s\"", FORMS[quant->form]);
    if (quant->form >= WG_QUANT_PER_AXIS) cli_print(",\"axis\":%d", quant->axis);
    if (quant->form == WG_QUANT_BLOCKED) {
      cli_print(",\"blockSize\":%lld", (long long)quant->block_size);
    }
    cli_put("}");
  }
}

static void json_operand(const char *key, const wg_gather_operand *operand) {
  cli_print(",\"%s\":", key);
  json_tensor(operand->name, strlen(operand->name), &operand->stored, !operand->untyped,
              !operand->unranked);
  cli_print(",\"constant\":%s}", operand->constant ? "true" : "false");
}

static void json_gather(const wg_gather_entry *gather) {
  cli_print("{\"operator\":\"%s\",\"subgraph\":%d,\"position\":%d,\"constant\":%s", gather->kind,
            gather->subgraph, gather->position, is_constant(gather) ? "true" : "false");
  json_operand("table", &gather->table);
  json_operand("indices", &gather->indices);
  json_operand("result", &gather->result);
  if (gather->nnapi_reason) {
    cli_put_json_field(",\"nnapi\":{\"supported\":false,", "reason", gather->nnapi_reason);
  } else {
    cli_print(",\"nnapi\":{\"supported\":true,\"minApiLevel\":%d", gather->nnapi_level);
  }
  cli_put("}}");
}

static void json_file(const wg_directory *file, int64_t bytes, const wg_gather_entry *gathers) {
  cli_print("{\"format\":\"%s\",\"size\":%lld,\"tensors\":[", wg_format_name(file->format),
            (long long)bytes);
  for (const wg_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
    if (entry > file->entries) cli_put(",");
    json_tensor(entry->name, entry->name_length, &entry->stored, true, true);
    cli_put("}");
  }
  if (wg_formats[file->format].is_model) cli_put("],\"gathers\":[");
  for (const wg_gather_entry *gather = gathers; gather; gather = gather->next) {
    if (gather != gathers) cli_put(",");
    json_gather(gather);
  }
  cli_put("]}\n");
}

// ---- Text ---------------------------------------------------------------------------------------

// The name comes last, so that its width cannot misalign the other columns.
enum { DTYPE, SHAPE, SIZE, SCALES, COLUMNS };

typedef struct {
  char cells[COLUMNS][CELL_BYTES];
} table_row;

static void spell_size(char *cell, int64_t bytes) {
  static const char *const SUFFIXES[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  double size = (double)bytes;
  int power = 0;
  for (; size >= 999.95; power++) size /= 1000;
  snprintf(cell, CELL_BYTES, "%.*f %s", power > 0, size, SUFFIXES[power]);
}

static table_row describe(const wg_stored *stored) {
  const wg_tensor *tensor = &stored->tensor;
  const wg_quant *quant = &tensor->quant;
  table_row row = {{"-", "", "-", "-"}};
  snprintf(row.cells[SHAPE], CELL_BYTES, "%s", wg_shape_text(&tensor->shape));
  if (stored->unsupported[0]) return row;
  snprintf(row.cells[DTYPE], CELL_BYTES, "%s", wg_dtype_name(tensor->dtype));
  spell_size(row.cells[SIZE], wg_tensor_bytes(tensor));
  char *scales = row.cells[SCALES];
  if (quant->form == WG_QUANT_PER_TENSOR) sprintf(scales, "per tensor");
  if (quant->form == WG_QUANT_PER_AXIS) sprintf(scales, "along axis %d", quant->axis);
  if (quant->form == WG_QUANT_BLOCKED) {
    sprintf(scales, "per %lld on axis %d", (long long)quant->block_size, quant->axis);
  }
  return row;
}

// A column of width 0 is left out.
static void put_cells(const table_row *row, const int *widths) {
  for (int column = 0; column < COLUMNS; column++) {
    if (!widths[column]) continue;
    cli_print("%*s  ", column == SIZE ? widths[column] : -widths[column], row->cells[column]);
  }
}

static void put_name(const char *name, size_t length, const wg_stored *stored) {
  cli_put_escaped(name, length);
  if (stored->unsupported[0]) cli_put_between("  (no support for ", stored->unsupported, ")");
  cli_put("\n");
}

static void list_tensors(const wg_directory *file) {
  const table_row heading = {{"dtype", "shape", "size", "scales"}};
  int widths[COLUMNS] = {0};
  for (size_t i = 0; i < file->count; i++) {
    const table_row row = describe(&file->entries[i].stored);
    for (int column = 0; column < COLUMNS; column++) {
      if (column == SCALES && !strcmp(row.cells[column], "-")) continue;
      const int cell = (int)strlen(row.cells[column]);
      const int title = (int)strlen(heading.cells[column]);
      if (cell > widths[column]) widths[column] = cell > title ? cell : title;
    }
  }
  cli_put("\n");
  put_cells(&heading, widths);
  cli_put("name\n");
  for (const wg_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
    const table_row row = describe(&entry->stored);
    put_cells(&row, widths);
    put_name(entry->name, entry->name_length, &entry->stored);
  }
}

static void list_operand(const char *role, const wg_gather_operand *operand) {
  const wg_tensor *tensor = &operand->stored.tensor;
  const char *dtype = operand->untyped                 ? "?"
                      : operand->stored.unsupported[0] ? "-"
                                                       : wg_dtype_name(tensor->dtype);
  cli_print("  %-8s %s%s %s  ", role, operand->constant ? "constant " : "", dtype,
            operand->unranked ? "?" : wg_shape_text(&tensor->shape));
  put_name(operand->name, strlen(operand->name), &operand->stored);
}

static void list_gather(const wg_gather_entry *gather) {
  cli_print("\n%s at %d:%d, %s\n", gather->kind, gather->subgraph, gather->position,
            is_constant(gather) ? "constant" : "not constant");
  list_operand("table", &gather->table);
  list_operand("indices", &gather->indices);
  list_operand("result", &gather->result);
  if (gather->nnapi_reason) {
    cli_put_between("  NNAPI    no: ", gather->nnapi_reason, "\n");
  } else {
    cli_print("  NNAPI    from API level %d\n", gather->nnapi_level);
  }
}

static void list_file(const wg_directory *file, int64_t bytes, const wg_gather_entry *gathers) {
  char size[CELL_BYTES];
  spell_size(size, bytes);
  cli_print("%s, %s, %zu tensor%s\n", wg_format_name(file->format), size, file->count,
            file->count == 1 ? "" : "s");
  if (file->count > 0) list_tensors(file);
  if (wg_formats[file->format].is_model && !gathers) cli_put("\nno gather operators\n");
  for (; gathers; gathers = gathers->next) list_gather(gathers);
}

static wg_status run(const char *file) {
  cli_input input;
  wg_gather_list gathers;
  WG_TRY(cli_open_file(&input, file));
  const wg_format format = input.opened->directory.format;
  WG_TRY(cli_blame_file(wg_list_gathers(format, &input.opened->host, input.size, &gathers), file));
  const int64_t bytes = wg_size_with_parts(input.opened->host.parts, input.size);
  (as_json ? json_file : list_file)(&input.opened->directory, bytes, gathers.first);
  return WG_OK;
}

const cli_verb cli_inspect = {
    .name = "inspect",
    .usage = "FILE [--json]",
    .purpose = "List a file's tensors, and a model's gather operators.",
    .examples =
        "  wasm-gather inspect model.gguf\n"
        "  wasm-gather inspect model.tflite --json\n",
    .options = OPTIONS,
    .run = run,
};
