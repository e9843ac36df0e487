#include "formats/tables.h"

#include <stdlib.h>
#include <string.h>

#include "formats/literal.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/shape.h"
#include "tensor/tensor.h"

static wg_status retype(wg_stored *stored, const wg_declaration *declared) {
  const wg_dtype dtype = wg_dtype_named(&declared->dtype);
  WG_REQUIRE(dtype < WG_DTYPE_COUNT, WG_UNSUPPORTED_TYPE, "\"%.*s\" is not a dtype",
             wg_quoted(declared->dtype.length), declared->dtype.bytes);
  stored->undecodable = NULL;  // the caller has said what the codes are
  const wg_tensor was = stored->tensor;
  if (dtype == was.dtype) return WG_OK;
  const wg_traits *traits = &wg_dtypes[dtype];
  wg_tensor *tensor = &stored->tensor;
  *tensor = (wg_tensor){.dtype = dtype, .shape = declared->shape ? *declared->shape : was.shape};
  stored->scale.count = stored->zero_point.count = stored->bias.count = 0;
  // A typed list has a value for each block, so it can only be read as other single bytes.
  bool fits = !stored->column_major && !stored->big_endian &&
              (!stored->list_bytes || (wg_bytes_for(was.dtype, 1) == 1 &&
                                       traits->block_bytes == 1 && !traits->tail_bytes));
  if (!declared->shape && was.shape.rank) {
    int64_t *width = &tensor->shape.dims[was.shape.rank - 1];
    const int64_t bytes = wg_stored_bytes(&was, *width) - traits->tail_bytes;
    fits &= wg_fills_blocks(was.dtype, *width) && bytes % traits->block_bytes == 0;
    *width = bytes / traits->block_bytes * wg_block_elements(dtype);
  }
  WG_REQUIRE(
      fits && wg_tensor_check(tensor) == WG_OK && wg_tensor_bytes(tensor) == wg_tensor_bytes(&was),
      WG_INVALID_ARGUMENT,
      "the rows of %s %s cannot be read as %s, which takes %d bytes for %d elements, and %d more a "
      "row",
      wg_dtype_name(was.dtype), wg_shape_text(&was.shape), wg_dtype_name(dtype),
      traits->block_bytes, (int)wg_block_elements(dtype), traits->tail_bytes);
  return WG_OK;
}

static const char FORMS[] = "it must be one value, [rows], [rows, 1], [rows, blocks] or [1, width]";

static wg_status refuse_array(const wg_tensor *table, int kind, const wg_entry *entry,
                              const char *cause) {
  const wg_tensor *given = &entry->stored.tensor;
  return WG_FAIL(WG_INVALID_ARGUMENT, "%s \"%.*s\" is %s %s, which does not fit %s %s: %s",
                 wg_array_names[kind], wg_quoted(entry->name_length), entry->name,
                 wg_dtype_name(given->dtype), wg_shape_text(&given->shape),
                 wg_dtype_name(table->dtype), wg_shape_text(&table->shape), cause);
}

// The last block of a row may be short, so several sizes can give the same number of blocks: 300
// columns are 10 blocks of 30, but also of 32. The size that divides the row is inferred only if
// quantisers are no likelier to have used another: a power of two, or a multiple of 8.
static wg_status infer_block_size(int64_t width, int64_t blocks, int64_t *block_size) {
  *block_size = (width + blocks - 1) / blocks;
  if (blocks == 1) return WG_OK;
  const int64_t max = (width - 1) / (blocks - 1);
  WG_REQUIRE(width > 0 && *block_size <= max, WG_INVALID_ARGUMENT,
             "no block size makes %lld blocks of %lld columns", (long long)blocks,
             (long long)width);
  // Clearing the low bits leaves the size with the most factors of two.
  int64_t roundest = max;
  while ((roundest & (roundest - 1)) >= *block_size) roundest &= roundest - 1;
  const bool is_usual = !(roundest & (roundest - 1)) || roundest % 8 == 0;
  WG_REQUIRE(width % blocks == 0 && (roundest == *block_size || !is_usual), WG_INVALID_ARGUMENT,
             "%lld columns in %lld blocks leave the block size in doubt (%lld to %lld fit): give "
             "blockSize, or --scale-block in the command",
             (long long)width, (long long)blocks, (long long)*block_size, (long long)max);
  return WG_OK;
}

// Sets the form of quantisation that the scale's shape stands for. `block_size` may be 0.
static wg_status infer_quant(wg_tensor *table, const wg_entry *scale, int64_t block_size) {
  const wg_shape *shape = &scale->stored.tensor.shape;
  const int64_t count = wg_tensor_elements(&scale->stored.tensor);
  const int last = table->shape.rank - 1;
  const int64_t width = last < 0 ? 1 : table->shape.dims[last];
  bool has_blocks = last >= 0 && shape->rank == last + 1 && shape->dims[last] > 0;
  for (int axis = 0; axis < last; axis++)
    has_blocks &= shape->dims[axis] == table->shape.dims[axis];
  const bool spans_columns =
      last > 0 && count == width && shape->rank > 0 && shape->dims[shape->rank - 1] == width;

  WG_REQUIRE(block_size >= 0, WG_INVALID_ARGUMENT, "the block size is %lld, and must be positive",
             (long long)block_size);
  int64_t blocks = 1;
  if (count == 1) {
    table->quant = (wg_quant){.form = WG_QUANT_PER_TENSOR};
  } else if (last >= 0 && count == table->shape.dims[0] && count == shape->dims[0]) {
    table->quant = (wg_quant){.form = WG_QUANT_PER_AXIS};
    if (last == 0) blocks = count;
  } else if (has_blocks) {
    blocks = shape->dims[last];
    if (!block_size) WG_TRY(infer_block_size(width, blocks, &block_size));
    table->quant = (wg_quant){.form = WG_QUANT_BLOCKED, .axis = last, .block_size = block_size};
  } else if (spans_columns && shape->rank > 1) {
    blocks = width;
    table->quant = (wg_quant){.form = WG_QUANT_PER_AXIS, .axis = last};
  } else if (spans_columns) {
    // If this were taken, the same declaration would mean something else for a square table.
    return refuse_array(table, WG_ARRAY_SCALE, scale,
                        "a scale for each column must be [1, width], as one axis stands for rows");
  } else {
    return refuse_array(table, WG_ARRAY_SCALE, scale, FORMS);
  }
  WG_REQUIRE(!block_size || !count || blocks == (width - 1) / block_size + 1, WG_INVALID_ARGUMENT,
             "scale \"%.*s\" is %s, which does not fit %s in blocks of %lld",
             wg_quoted(scale->name_length), scale->name, wg_shape_text(shape),
             wg_shape_text(&table->shape), (long long)block_size);
  return WG_OK;
}

// Zero points of a packed table are often packed as it is, in a type that the format has. Gives
// whether their size says so.
static bool take_packed_zero_points(wg_stored *stored, const wg_tensor *given) {
  const wg_tensor *table = &stored->tensor;
  wg_stored_array *array = &stored->zero_point;
  const int64_t scales = wg_tensor_scales(table), per_byte = wg_block_elements(table->dtype);
  if (array->count == scales || per_byte == 1 || given->shape.rank < 2) return false;
  if (array->list_bytes && wg_bytes_for(given->dtype, 1) > 1) return false;
  if (wg_tensor_bytes(given) * per_byte != scales)
    return given->shape.dims[0] == table->shape.dims[0] && wg_stored_pack_zero_points(stored);
  array->dtype = table->dtype;
  array->count = scales;
  return true;
}

// Whether each integer has the zero points of several rows, as compressed-tensors packs them.
static bool is_packed_across_rows(const wg_tensor *table, const wg_tensor *given,
                                  const wg_shape *scale) {
  const int64_t rows_each = wg_element_bits(given->dtype) / wg_element_bits(table->dtype);
  return rows_each > 1 && scale->rank == 2 && scale->dims[0] > 1 &&
         wg_shape_equal(&given->shape,
                        &(wg_shape){2, {(scale->dims[0] - 1) / rows_each + 1, scale->dims[1]}});
}

// Sets the scales, zero points or biases.
static wg_status take_array(wg_stored *stored, int kind, const wg_declaration *declared) {
  const wg_entry *entry = declared->arrays[kind];
  wg_stored_array *array = wg_stored_array_of(stored, kind);
  *array = (wg_stored_array){0};
  if (!entry) return WG_OK;
  const wg_tensor *table = &stored->tensor, *given = &entry->stored.tensor;
  const wg_shape *scale = &declared->arrays[WG_ARRAY_SCALE]->stored.tensor.shape;
  const bool integers = kind == WG_ARRAY_ZERO_POINT;
  const bool has_kind =
      integers ? wg_is_integer(given->dtype) : wg_dtypes[given->dtype].kind == WG_KIND_FLOAT;
  if (!has_kind || given->quant.form)
    return refuse_array(table, kind, entry, integers ? "it must be integers" : "it must be floats");

  *array = wg_stored_data(&entry->stored);
  const bool is_single = array->count == 1;
  const bool packed = integers && take_packed_zero_points(stored, given);
  if (is_single && packed && table->shape.dims[0] != 1) {
    return refuse_array(
        table, kind, entry,
        "it may be one value, or several that are packed; give one value as a number");
  }
  const bool has_all = packed || array->count == wg_tensor_scales(table);
  if (has_all && (array->count == 1 || given->shape.dims[0] == scale->dims[0])) return WG_OK;
  if (kind == WG_ARRAY_SCALE) return refuse_array(table, kind, entry, FORMS);
  if (is_single && !packed) return WG_OK;
  if (integers && is_packed_across_rows(table, given, scale)) {
    return refuse_array(table, kind, entry, "it is packed across rows, and must be unpacked first");
  }
  return refuse_array(table, kind, entry, "it must be one value, or shaped as the scale");
}

static wg_status apply(wg_stored *stored, const wg_declaration *declared) {
  if (declared->dtype.bytes) WG_TRY(retype(stored, declared));
  const wg_entry *scale = declared->arrays[WG_ARRAY_SCALE];
  if (!scale) {
    WG_REQUIRE(!declared->arrays[WG_ARRAY_ZERO_POINT] && !declared->arrays[WG_ARRAY_BIAS] &&
                   !declared->block_size && !declared->has_zero_point,
               WG_INVALID_ARGUMENT, "a zero point, a bias or a block size needs a scale");
    return WG_OK;
  }
  wg_tensor *table = &stored->tensor;
  if (declared->quant.form) {
    table->quant = declared->quant;
  } else {
    WG_TRY(infer_quant(table, scale, declared->block_size));
  }
  WG_TRY(wg_tensor_check(table));
  WG_TRY(wg_check_quantizable(table->dtype,
                              declared->arrays[WG_ARRAY_ZERO_POINT] || declared->zero_point));
  for (int kind = 0; kind < WG_QUANT_ARRAYS; kind++) WG_TRY(take_array(stored, kind, declared));
  if (!declared->has_zero_point) return WG_OK;
  WG_REQUIRE(declared->zero_point == (int32_t)declared->zero_point, WG_INVALID_ARGUMENT,
             "zero point %lld is not an int32", (long long)declared->zero_point);
  stored->zero_point = wg_implied_zero_point((int32_t)declared->zero_point);
  return WG_OK;
}

wg_status wg_declare(const wg_entry *table, const wg_declaration *declaration) {
  wg_stored stored = table->stored;
  const wg_status status = apply(&stored, declaration);
  if (status == WG_OK) ((wg_entry *)table)->stored = stored;
  return wg_blame_tensor(status, table->name, table->name_length);
}

// ---- From JSON ----------------------------------------------------------------------------------

typedef struct {
  wg_directory *file;
  wg_literal in;
  wg_text word;  // large enough for any string of the JSON
  bool saved;
} json_reader;

// Finds the tensor that the latest word names.
static wg_status find_named(const json_reader *json, const wg_entry **entry) {
  WG_TRY(wg_cursor_check(&json->in.cursor));
  return wg_directory_find(json->file, json->word.bytes, json->word.length, entry);
}

static int64_t read_integer(wg_literal *in) {
  const bool negative = wg_literal_peek(in) == '-';
  in->cursor.at += negative;
  return negative ? -wg_literal_count(in) : wg_literal_count(in);
}

static wg_status read_declaration(json_reader *json) {
  wg_literal *in = &json->in;
  wg_text *key = &json->word;
  const wg_entry *table;
  WG_TRY(find_named(json, &table));
  wg_stored *stored = &((wg_entry *)table)->stored;
  wg_declaration declared = {0};
  wg_stored shaped = {0};
  char dtype[100];
  for (int i = 0; wg_literal_member(in, key, i); i++) {
    int kind = 0;
    while (kind < WG_QUANT_ARRAYS && !wg_text_is(key, wg_array_names[kind])) kind++;
    if (kind == WG_ARRAY_ZERO_POINT && !json->saved && wg_literal_peek(in) != '"') {
      declared.zero_point = read_integer(in);
      declared.has_zero_point = true;
    } else if (kind < WG_QUANT_ARRAYS) {
      json->word.length = 0;
      wg_literal_string(in, &json->word);
      WG_TRY(find_named(json, &declared.arrays[kind]));
      ((wg_entry *)declared.arrays[kind])->stored.is_array |= json->saved;
    } else if (wg_text_is(key, "dtype")) {
      declared.dtype = (wg_text){dtype, sizeof dtype, 0};
      wg_literal_string(in, &declared.dtype);
    } else if (wg_text_is(key, "shape")) {
      declared.shape = &shaped.tensor.shape;
      wg_literal_shape(in, &shaped);
    } else if (wg_text_is(key, "axis")) {
      declared.quant.form = WG_QUANT_PER_AXIS;
      declared.quant.axis = (int)wg_literal_count(in);
    } else if (wg_text_is(key, "blockSize")) {
      declared.block_size = wg_literal_count(in);
      if (!declared.block_size) in->cursor.malformed = true;
    } else if (wg_text_is(key, "minBits") || wg_text_is(key, "maxBits")) {
      const uint32_t bits = (uint32_t)wg_literal_count(in);  // they need no parser of floats
      memcpy(wg_text_is(key, "minBits") ? &stored->min : &stored->max, &bits, sizeof bits);
      stored->has_min_max = true;
    } else {
      in->cursor.malformed = true;
    }
  }
  WG_TRY(wg_cursor_check(&in->cursor));
  if (declared.quant.form && declared.block_size) {
    declared.quant.form = WG_QUANT_BLOCKED;
    declared.quant.block_size = declared.block_size;
  } else if (json->saved && !declared.quant.form) {
    // A saved description states its form in full, so nothing is inferred from shapes.
    WG_REQUIRE(!declared.block_size, WG_BAD_FILE, "blockSize needs an axis");
    declared.quant.form = WG_QUANT_PER_TENSOR;
  }
  return wg_declare(table, &declared);
}

static wg_status declare_all(wg_directory *file, const char *text, size_t length, bool saved) {
  wg_source source = wg_source_of(text, length);
  json_reader json = {file, wg_json_of(&source), {malloc(length + 1), length, 0}, saved};
  WG_REQUIRE(json.word.bytes, WG_OUT_OF_MEMORY, "no memory is left for the header");
  wg_status status = WG_OK;
  for (int i = 0; status == WG_OK && wg_literal_member(&json.in, &json.word, i); i++) {
    status = read_declaration(&json);
  }
  free(json.word.bytes);
  return status == WG_OK ? wg_literal_finish(&json.in) : status;
}

wg_status wg_declare_tables(wg_directory *file, const char *json, size_t length) {
  return declare_all(file, json, length, false);
}

wg_status wg_declare_saved(wg_directory *file, const wg_text *json) {
  WG_REQUIRE(declare_all(file, json->bytes, json->length, true) == WG_OK, WG_BAD_FILE,
             "its __metadata__ does not match its tensors: %s", wg_error_message());
  return WG_OK;
}
