#include "formats/format.h"

#include "tensor/dtype.h"

const wg_format_traits wg_formats[WG_FORMAT_COUNT] = {
    [WG_NPY] = {wg_list_npy, wg_write_npy, .alignment = 1},
    [WG_NPZ] = {.list = wg_list_npz},
    [WG_GGUF] = {wg_list_gguf, wg_write_gguf, .alignment = WG_GGUF_ALIGNMENT},
    [WG_TFLITE] = {wg_list_tflite, .is_model = true},
    [WG_ONNX] = {wg_list_onnx, .is_model = true},
    [WG_SAFETENSORS] = {wg_list_safetensors, wg_write_safetensors, .alignment = 1},
    [WG_SAFETENSORS_INDEX] = {.list = wg_list_safetensors_index},
};

// The names are not in that table, so that a module can use them without linking every reader.
const char *wg_format_name(wg_format format) {
  static const char *const NAMES[] = {"npy", "npz", "gguf", "tflite", "onnx", "safetensors"};
  return NAMES[format == WG_SAFETENSORS_INDEX ? WG_SAFETENSORS : format];
}

// Returns -1 for a format that names its types.
static int code_of(wg_format format, wg_dtype dtype) {
  if (format == WG_GGUF) return wg_dtypes[dtype].gguf;
  if (format == WG_TFLITE) return wg_dtypes[dtype].tflite;
  return format == WG_ONNX ? wg_dtypes[dtype].onnx : -1;
}

static const char *name_of(wg_format format, wg_dtype dtype) {
  if (format == WG_NPY || format == WG_NPZ) return wg_dtypes[dtype].npy;
  return format >= WG_SAFETENSORS ? wg_dtypes[dtype].safetensors : "";
}

bool wg_format_has(wg_format format, wg_dtype dtype) {
  return code_of(format, dtype) >= 0 || *name_of(format, dtype);
}

// The types that the formats have and we do not read. Each list ends with a NULL name.
typedef struct {
  uint8_t code;
  const char *name;
} unsupported_type;

static const unsupported_type GGUF_TYPES[] = {
    {4, "q4_2"},        {5, "q4_3"},        {9, "q8_1"},
    {15, "q8_k"},       {16, "iq2_xxs"},    {17, "iq2_xs"},
    {18, "iq3_xxs"},    {19, "iq1_s"},      {22, "iq2_s"},
    {29, "iq1_m"},      {31, "q4_0_4_4"},   {32, "q4_0_4_8"},
    {33, "q4_0_8_8"},   {34, "tq1_0"},      {35, "tq2_0"},
    {36, "iq4_nl_4_4"}, {37, "iq4_nl_4_8"}, {38, "iq4_nl_8_8"},
    {40, "nvfp4"},      {41, "q1_0"},       {0}};
static const unsupported_type TFLITE_TYPES[] = {
    {5, "string"}, {11, "complex128"}, {13, "resource"}, {14, "variant"}, {0}};
static const unsupported_type ONNX_TYPES[] = {
    {8, "string"},           {15, "complex128"},  {18, "float8_e4m3fnuz"},
    {20, "float8_e5m2fnuz"}, {23, "float4_e2m1"}, {24, "float8_e8m0"},
    {27, "float6_e2m3"},     {28, "float6_e3m2"}, {0}};

void wg_stored_set_type(wg_stored *stored, wg_format format, uint64_t code) {
  for (wg_dtype dtype = 0; dtype < WG_DTYPE_COUNT && code <= INT8_MAX; dtype++) {
    if (code_of(format, dtype) != (int)code) continue;
    stored->tensor.dtype = dtype;
    return;
  }
  const unsupported_type *type = format == WG_GGUF   ? GGUF_TYPES
                                 : format == WG_ONNX ? ONNX_TYPES
                                                     : TFLITE_TYPES;
  while (type->name && type->code != code) type++;
  if (stored->unsupported[0]) return;
  wg_text reason = {stored->unsupported, sizeof stored->unsupported - 1, 0};
  wg_text_print(&reason, "type %s", type->name ? type->name : "");
  if (!type->name) wg_text_print(&reason, "%llu", (unsigned long long)code);
}

void wg_stored_set_type_name(wg_stored *stored, wg_format format, const wg_text *name) {
  for (wg_dtype dtype = 0; dtype < WG_DTYPE_COUNT && name->length; dtype++) {
    if (!wg_text_is(name, name_of(format, dtype))) continue;
    stored->tensor.dtype = dtype;
    return;
  }
  wg_text reason = {stored->unsupported, sizeof stored->unsupported - 1, 0};
  if (!*reason.bytes) wg_text_print(&reason, "type %.*s", (int)wg_text_kept(name), name->bytes);
}

wg_dtype wg_dtype_named(const wg_text *name) {
  wg_dtype dtype = 0;
  while (dtype < WG_DTYPE_COUNT && !wg_text_is(name, wg_dtype_name(dtype))) dtype++;
  return dtype;
}
