// The formats and their codes for dtypes. Each has a folder, with its reader and any writer.
#pragma once

#include "formats/listing.h"

#define WG_NPY_MAGIC "\x93NUMPY"
#define WG_GGUF_MAGIC "GGUF"

enum { WG_HEAD_BYTES = 128, WG_GGUF_VERSION = 3, WG_GGUF_ALIGNMENT = 32 };

typedef enum {
  WG_NPY,
  WG_NPZ,
  WG_GGUF,
  WG_TFLITE,
  WG_ONNX,
  WG_SAFETENSORS,
  WG_SAFETENSORS_INDEX,  // once it is open, the file's format is that of its parts
  WG_FORMAT_COUNT,
} wg_format;

typedef wg_status wg_lister(wg_source *source, wg_listing *listing);
wg_lister wg_list_npy, wg_list_npz, wg_list_gguf, wg_list_tflite, wg_list_onnx, wg_list_safetensors,
    wg_list_safetensors_index;

// What a header describes. The entries' offsets count from the end of the header.
typedef struct {
  wg_entry *entries;
  size_t count;
  wg_text metadata;  // these two are as in `wg_header`
  const char *own_metadata;
} wg_contents;

typedef wg_status wg_header_writer(wg_text *header, const wg_contents *contents);
wg_header_writer wg_write_npy, wg_write_gguf, wg_write_safetensors;

typedef struct {
  wg_lister *list;
  wg_header_writer *write;  // NULL if we cannot write the format
  uint8_t alignment;        // of the tensors that we write
  bool is_model;  // its constants may share names and bytes, and its reader checks where they lie
} wg_format_traits;

extern const wg_format_traits wg_formats[WG_FORMAT_COUNT];

const char *wg_format_name(wg_format format);

// Tells the format from the first WG_HEAD_BYTES, or fails as `wg_refuse_unknown` does.
wg_status wg_sniff(wg_source *source, wg_format *format);

// Fails for a file of an unknown format, with a message that says what it seems to be.
wg_status wg_refuse_unknown(wg_source *source);

// Whether a format has a code of its own for a dtype.
bool wg_format_has(wg_format format, wg_dtype dtype);

// These set the dtype that a format's number or name stands for, or mark the tensor as unsupported.
void wg_stored_set_type(wg_stored *stored, wg_format format, uint64_t code);
void wg_stored_set_type_name(wg_stored *stored, wg_format format, const wg_text *name);

// Returns the dtype that has this name of ours, or else WG_DTYPE_COUNT.
wg_dtype wg_dtype_named(const wg_text *name);
