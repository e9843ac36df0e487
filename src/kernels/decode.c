// Each dtype's kernels, and the decoders that are made of others.
#include "kernels/halves.h"
#include "kernels/kernels.h"
#include "tensor/dtype.h"

// The shapes that a row of the dtype table can name. A `stored` encoding can be read in place.
// clang-format off
#define NO_KERNELS                   NULL, NULL, .encoding = WG_AS_OTHER
#define DECODED(decoder)             wg_decode_##decoder, NULL, .encoding = WG_AS_OTHER
#define STORED(decoder, stored)      wg_decode_##decoder, NULL, .encoding = WG_AS_##stored
#define BLOCKS(name, stored, biases) wg_decode_blocks, wg_unpack_##name, WG_AS_##stored, 32, biases, true
#define GROUPS(name, group, biases)  wg_decode_blocks, wg_unpack_##name, WG_AS_OTHER, group, biases, false
// clang-format on

// A dtype that the build leaves out names no function, so the linker drops those.
#define ROW(dtype, decode, unpack, ...)                                                        \
  [dtype] = {WG_HAS_KERNELS(dtype) ? (decode) : NULL, WG_HAS_KERNELS(dtype) ? (unpack) : NULL, \
             __VA_ARGS__},

const wg_dtype_kernels wg_kernels[WG_DTYPE_COUNT] = {
#define WG_DTYPE(dtype, name, kind, shift, bytes, tail, kernels, ...) ROW(dtype, kernels)
#include "tensor/dtypes.def"
};

void wg_scale_groups(float *out, const wg_span *given) {
  const wg_span span = *given;
  size_t i = 0;
  if (!span.scale && !span.bias) return;
  for (; span.group == 1 && i + 4 <= span.count; i += 4) {
    f32x4 values = load_f32(out + i);
    if (span.zero_point) values -= floats_from_i32((i32x4)load(span.zero_point + i));
    if (span.scale) values *= load_f32(span.scale + i);
    store_f32(out + i, span.bias ? values + load_f32(span.bias + i) : values);
  }
  for (size_t group = i; i < span.count; group++) {
    const float zero = wg_zero_point_of(&span, group);
    const float scale = span.scale ? span.scale[group] : 1;
    const float bias = span.bias ? span.bias[group] : NO_BIAS;
    const size_t end = span.count - i < span.group ? span.count : i + span.group;
    for (; i + 4 <= end; i += 4) store_f32(out + i, (load_f32(out + i) - zero) * scale + bias);
    for (; i < end; i++) out[i] = (out[i] - zero) * scale + bias;
  }
}

void wg_decode_span(float *out, const wg_span *span) {
  if (span->count > 0) wg_kernels[span->dtype].decode(out, span);
}

// Each line of the last axis holds unsigned integers, then their scale and their bias.
void wg_decode_rowwise(float *out, const wg_span *span) {
  const bool packed = span->dtype == WG_ROWWISE4;
  const size_t width = span->group;
  const size_t code_bytes = width >> packed;
  const size_t line_bytes = code_bytes + wg_dtypes[span->dtype].tail_bytes;
  const uint8_t *line = span->data + (size_t)(span->first / width) * line_bytes;
  for (size_t done = 0; done < span->count; done += width, line += line_bytes) {
    const uint8_t *tail = line + code_bytes;
    const float scale = packed ? load_half(tail) : load_float(tail);
    const float bias = packed ? load_half(tail + 2) : load_float(tail + 4);
    wg_decode_narrow(out + done, &(wg_span){.dtype = packed ? WG_UINT4 : WG_UINT8,
                                            .data = line,
                                            .count = width,
                                            .group = width,
                                            .scale = &scale,
                                            .bias = &bias});
  }
}

// GGUF blocks are unpacked, and their codes are then scaled. That rounds in the same order as ggml.
void wg_decode_blocks(float *out, const wg_span *span) {
  enum { CHUNK = 256 };
  int8_t codes[CHUNK];
  float scales[CHUNK / VECTOR_BYTES], biases[CHUNK / VECTOR_BYTES];
  const wg_dtype_kernels own = wg_kernels[span->dtype];
  const uint8_t *blocks = span->data + wg_bytes_for(span->dtype, (int64_t)span->first);
  for (size_t done = 0; done < span->count; done += CHUNK) {
    const size_t count = span->count - done < CHUNK ? span->count - done : CHUNK;
    const size_t bytes = (size_t)wg_bytes_for(span->dtype, (int64_t)count);
    own.unpack(&(wg_unpacked){codes, scales, biases}, &blocks, 1, bytes);
    for (size_t group = 0; own.half_scales && group * own.group < count; group++) {
      const uint8_t *block = blocks + group * wg_dtypes[span->dtype].block_bytes;
      scales[group] = load_half(block);
      if (own.has_biases) biases[group] = load_half(block + sizeof(uint16_t));
    }
    blocks += bytes;
    for (size_t at = 0, group = 0; at < count; group++) {
      const f32x4 scale = splat(scales[group]);
      const f32x4 bias = splat(own.has_biases ? biases[group] : NO_BIAS);
      for (const size_t end = at + own.group; at < end; at += VECTOR_BYTES) {
        const f32x16 values = floats_from_i8((i8x16)load(codes + at));
        WG_UNROLL
        for (size_t i = 0; i < 4; i++, out += 4) store_f32(out, values.quarter[i] * scale + bias);
      }
    }
  }
}
