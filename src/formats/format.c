#include "formats/format.h"

#include "formats/gguf/gguf.h"
#include "formats/head.h"
#include "formats/npy/npy.h"
#include "formats/onnx/onnx.h"
#include "formats/safetensors/safetensors.h"
#include "formats/tflite/constants.h"
#include "tensor/dtype.h"

#define CAST "cast it to one in Python"
#define REQUANTIZE "convert it with llama-quantize --allow-requantize --token-embedding-type q8_0"

// clang-format off
const wg_format_traits wg_formats[WG_FORMAT_COUNT] = {
    [WG_NPY] =               {"npy", wg_is_npy, wg_list_npy, wg_write_npy, CAST, 1, false},
    [WG_GGUF] =              {"gguf", wg_is_gguf_file, wg_list_gguf, wg_write_gguf, REQUANTIZE,
                              WG_GGUF_ALIGNMENT, false},
    [WG_TFLITE] =            {"tflite", wg_is_tflite, wg_list_tflite, NULL, CAST, 0, true},
    [WG_ONNX] =              {"onnx", wg_is_onnx, wg_list_onnx, NULL, CAST, 0, true},
    [WG_SAFETENSORS] =       {"safetensors", wg_is_safetensors, wg_list_safetensors,
                              wg_write_safetensors, CAST, 1, false},
    [WG_SAFETENSORS_INDEX] = {"safetensors", wg_is_safetensors_index, wg_list_safetensors_index,
                              NULL, CAST, 0, false},
};
// clang-format on

bool wg_format_has(wg_format format, wg_dtype dtype) {
  const wg_traits *codes = &wg_dtypes[dtype];
  switch (format) {
    case WG_NPY: return codes->npy[0];
    case WG_GGUF: return codes->gguf >= 0;
    case WG_TFLITE: return codes->tflite >= 0;
    case WG_ONNX: return codes->onnx >= 0;
    default: return codes->safetensors[0];
  }
}

wg_status wg_sniff(wg_source *source, wg_format *format) {
  char head[WG_HEAD_BYTES];
  wg_read_head(source, head);
  for (wg_format tried = 0; tried < WG_FORMAT_COUNT; tried++) {
    *format = tried;
    if (wg_formats[tried].sniff(head)) return WG_OK;
  }
  return wg_refuse_head(head, source->size);
}
