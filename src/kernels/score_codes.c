// Scoring rows of 8- and 4-bit codes against queries of int16, by integer dot products.
//
// Within a group, a value is code * scale + offset, where the offset stands for the zero point or
// bias. So the group adds
//
//   to the dot product:     scale * sum(code * query) + offset * sum(query)
//   to the squared length:  scale^2 * sum(code^2) + 2 * scale * offset * sum(code) + n * offset^2
#include <math.h>

#include "kernels/halves.h"
#include "kernels/kernels.h"

enum {
  ROWS = WG_SCORED_ROWS,
  QUERIES = WG_BATCHED_QUERIES,
  LANES = WG_CODE_LANES,
  USUAL_GROUP = 32
};

// The kernel takes a step of 8 byte codes or of 32 nibbles, which widen to this many vectors.
WG_INLINE size_t parts_of(wg_encoding encoding) {
  return encoding >= WG_AS_INT4 ? 4 : 1;
}

WG_INLINE size_t step_bytes(wg_encoding encoding) {
  return encoding >= WG_AS_INT4 ? VECTOR_BYTES : LANES;
}

WG_INLINE int largest_code(wg_encoding encoding) {
  return encoding == WG_AS_INT8    ? 128
         : encoding == WG_AS_UINT8 ? 255
         : encoding == WG_AS_INT4  ? 8
                                   : 15;
}

// Nibbles stay in the 16-bit lanes that they lie in, so each part has every fourth.
WG_INLINE i16x8 widen(wg_encoding encoding, u8x16 bytes, size_t part) {
  if (encoding == WG_AS_INT4) return (i16x8)((u16x8)bytes << (uint16_t)(12 - 4 * part)) >> 12;
  if (encoding == WG_AS_UINT4)
    return (i16x8)(part < 3 ? (u16x8)bytes >> (uint16_t)(4 * part) & all_u16(15)
                            : (u16x8)bytes >> 12);
  return encoding == WG_AS_INT8 ? low_i8((i8x16)bytes) : (i16x8)low_u8(bytes);
}

// Says which of a step's columns `widen` puts in a lane of a part.
static size_t column_of(const wg_tile *tile, size_t part, size_t lane) {
  if (parts_of(tile->encoding) == 1) return lane;
  return tile->gguf_nibbles ? 2 * lane + part / 2 + part % 2 * 16 : 4 * lane + part;
}

void wg_code_query(wg_coded_query *out, const wg_tile *tile, const float *query) {
  const size_t width = tile->width, step = parts_of(tile->encoding) * LANES;
  const wg_extremes range = wg_find_extremes(query, width);
  const double limit = fmin(INT16_MAX, INT32_MAX / largest_code(tile->encoding) / (int)tile->group);
  out->step = fmaxf(range.max, -range.min) / limit;
  const double inverse = 1 / out->step;
  int32_t sum = 0;
  for (size_t done = 0; done < width; done += step) {
    const size_t first = done + step <= width ? done : width - step;
    for (size_t i = 0; i < step; i++) {
      const size_t column = first + column_of(tile, i / LANES, i % LANES);
      const int16_t code = (int16_t)(column < done ? 0 : rint(query[column] * inverse));
      out->codes[(done + i) / LANES * out->stride + i % LANES] = code;
      sum += code;
    }
    out->sums[done / tile->group] = (float)sum;
    if ((done + step) % tile->group == 0) sum = 0;
  }
}

// What one compiled copy of the kernel is for.
typedef struct {
  wg_encoding encoding;
  size_t queries;
  bool squares;  // it sums the squares of the codes
  bool sums;     // and the codes themselves
} variant;

// The integer sums of one row over one group.
typedef struct {
  i32x4 products[QUERIES], squares;
  i16x8 codes;
} row_sums;

// What stays the same for all the rows of a tile.
typedef struct {
  u8x16 flip;  // makes nibbles signed
  u8x16 tail;  // marks the bytes of a row's last step that the step before it did not have
  size_t tail_bytes, query_stride;
  size_t gap, scale_step;  // from the end of a group's codes to the next's, and between scales
  bool half_scales, has_offsets, has_zero_points;
} layout;

// Four rows on their way through the kernel. Each float has a lane for each row.
typedef struct {
  const uint8_t *codes[ROWS];
  const uint8_t *scales[ROWS], *offsets[ROWS];  // of the first group
  size_t scale_at;
  const int16_t *query;
  const float *query_sums[QUERIES];
  f32x4 dots[QUERIES];
  f32x4 outer, middle;  // the terms of the squared length; the second is halved
} scored_rows;

// The kernel takes as many rows together as leave their sums in registers.
WG_INLINE size_t rows_together(variant v) {
  return v.queries > 1 ? 2 : ROWS;
}

// Adds the next step of the rows from `first`, or of it only the bytes in the layout's tail.
WG_INLINE void add_step(variant v, const layout *in, scored_rows *at, row_sums *sums, size_t first,
                        bool is_tail) {
  const size_t parts = parts_of(v.encoding), bytes = step_bytes(v.encoding);
  WG_UNROLL
  for (size_t r = first; r < first + rows_together(v); r++) {
    const uint8_t *from = is_tail ? at->codes[r] + in->tail_bytes - bytes : at->codes[r];
    u8x16 packed = parts > 1 ? load(from) : (u8x16)(u64x2){load_u64(from)};
    if (v.encoding == WG_AS_INT4) packed ^= in->flip;
    if (is_tail) packed &= in->tail;
    WG_UNROLL
    for (size_t part = 0; part < parts; part++) {
      const i16x8 codes = widen(v.encoding, packed, part);
      WG_UNROLL
      for (size_t q = 0; q < v.queries; q++)
        sums[r].products[q] += dot_pairs(codes, (i16x8)load(at->query + LANES * (part + q)));
      if (v.squares) sums[r].squares += dot_pairs(codes, codes);
      if (v.sums) sums[r].codes += codes;
    }
    at->codes[r] += bytes;
  }
  at->query += parts > 1 ? LANES * parts : in->query_stride;
}

// Gives each row's total of one of the sums, as a float.
#define TOTALS(sums, field) \
  floats_from_i32(          \
      sum_each_i32((i32x4[]){(sums)[0].field, (sums)[1].field, (sums)[2].field, (sums)[3].field}))

// Loads four bytes at `offset` of each row.
WG_INLINE u32x4 load_items(const uint8_t *const *rows, size_t offset) {
  u32x4 words = {load_u32(rows[0] + offset)};
  WG_UNROLL
  for (size_t r = 1; r < ROWS; r++) words[r] = load_u32(rows[r] + offset);
  return words;
}

// Widens the float16 in the top half of each lane. One that is not finite becomes 2^16 or more.
// Read as if it were normal, a subnormal x comes out as (x + 2^-14) / 2, which is then undone.
WG_INLINE f32x4 top_halves(u32x4 words) {
  const f32x4 as_normal = (f32x4)((words >> 3 & all_u32(0x0fffe000)) + all_u32(F16_REBIAS << 16));
  const f32x4 magnitude = min_f32(as_normal, as_normal + (as_normal - all_f32(0x1p-14F)));
  return (f32x4)((u32x4)magnitude | (words & all_u32(0x80000000)));
}

// Adds the next group, which has `count` columns.
WG_INLINE void add_group(variant v, const layout *in, scored_rows *at, size_t count) {
  const size_t step = parts_of(v.encoding) * LANES;
  row_sums sums[ROWS] = {0};
  const int16_t *query = at->query;
  WG_UNROLL
  for (size_t r = 0; r < ROWS; r += rows_together(v)) {
    at->query = query;
    for (size_t steps = count / step; steps > 0; steps--) add_step(v, in, at, sums, r, false);
    if (count % step) add_step(v, in, at, sums, r, true);
  }

  const bool has_offsets = v.sums || (!v.squares && in->has_offsets);
  const u32x4 words = load_items(at->scales, at->scale_at);
  f32x4 scale = (f32x4)words, offset = {0};
  if (in->half_scales) {
    scale = top_halves(words << 16);
    offset = top_halves(words);  // the bias follows the scale
  } else if (has_offsets && in->has_offsets) {
    offset = (f32x4)load_items(at->offsets, at->scale_at);
    if (in->has_zero_points) offset = floats_from_i32((i32x4)offset) * -scale;
  }
  WG_UNROLL
  for (size_t q = 0; q < v.queries; q++) {
    at->dots[q] += TOTALS(sums, products[q]) * scale;
    if (has_offsets) at->dots[q] += offset * *at->query_sums[q]++;
  }
  const float n = (float)(int32_t)count, largest = (float)largest_code(v.encoding);
  at->outer += (v.squares ? TOTALS(sums, squares) : splat(n * largest * largest)) * scale * scale;
  if (has_offsets) at->outer += n * offset * offset;
  if (v.sums) {
    WG_UNROLL
    for (size_t r = 0; r < ROWS; r++) sums[r].squares = sum_pairs(sums[r].codes);
    at->middle += TOTALS(sums, squares) * scale * offset;
  }
  WG_UNROLL
  for (size_t r = 0; r < ROWS; r++) at->codes[r] += in->gap;
  at->scale_at += in->scale_step;
}

WG_INLINE void estimate(variant v, wg_estimates *restrict out, const wg_tile *tile,
                        const wg_coded_query *const *queries, bool keep_sizes) {
  const size_t width = tile->width, group = tile->group;
  const size_t step = parts_of(v.encoding) * LANES, bytes = step_bytes(v.encoding);
  const size_t tail_bytes = width % step * bytes / step;
  const layout in = {
      .flip = (u8x16){0} + (uint8_t)(tile->gguf_nibbles ? 0x88 : 0),
      .tail = last_bytes(tail_bytes + VECTOR_BYTES - bytes),
      .tail_bytes = tail_bytes,
      .query_stride = queries[0]->stride,
      .gap = tile->values.step - group * bytes / step,
      .scale_step = tile->scales.step,
      .half_scales = tile->half_scales,
      .has_offsets = tile->has_zero_points || tile->has_biases,
      .has_zero_points = tile->has_zero_points,
  };
  const wg_row_items *offsets = tile->has_biases ? &tile->biases : &tile->zero_points;
  for (size_t first = 0; first < tile->count; first += ROWS) {
    scored_rows at = {.query = queries[0]->codes};
    WG_UNROLL
    for (size_t r = 0; r < ROWS; r++) {
      at.codes[r] = tile->values.rows[first + r];
      at.scales[r] = tile->scales.rows[first + r];
      at.offsets[r] = offsets->rows[first + r];
    }
    WG_UNROLL
    for (size_t q = 0; q < v.queries; q++) at.query_sums[q] = queries[q]->sums;
    size_t left = width;
    // The usual group is so short that the loops inside it would cost as much as its sums.
    const bool unrolls = v.squares && parts_of(v.encoding) > 1 && group == USUAL_GROUP;
    for (; unrolls && left >= USUAL_GROUP; left -= USUAL_GROUP) add_group(v, &in, &at, USUAL_GROUP);
    for (size_t count; left > 0; left -= count) {
      count = left < group ? left : group;
      add_group(v, &in, &at, count);
    }
    WG_UNROLL
    for (size_t q = 0; q < v.queries; q++) store_f32(out->dots[q] + first, at.dots[q]);
    if (!keep_sizes) continue;
    if (in.half_scales) at.outer = (f32x4)((i32x4)at.outer | (at.outer >= 0x1p32F));
    const f32x4 sizes = in.has_offsets ? at.outer + at.outer : at.outer;
    store_f32(out->squares + first, v.sums ? at.outer + (at.middle + at.middle) : sizes);
    store_f32(out->sizes + first, sizes);
  }
}

WG_INLINE void estimate_as(wg_encoding encoding, wg_estimates *out, const wg_tile *tile,
                           const wg_coded_query *const *queries, size_t count,
                           wg_estimate_mode mode) {
  const bool is_signed = encoding == WG_AS_INT8 || encoding == WG_AS_INT4;
  const bool lengths = mode == WG_ESTIMATE_LENGTHS, sizes = mode == WG_ESTIMATE_SIZES;
  if (lengths && is_signed && !tile->has_zero_points && !tile->has_biases) {
    estimate((variant){encoding, 1, true, false}, out, tile, queries, true);
  } else if (lengths) {
    estimate((variant){encoding, 1, true, true}, out, tile, queries, true);
  } else if (count == 1) {
    estimate((variant){encoding, 1, false, false}, out, tile, queries, sizes);
  }
  if (count > 1 && parts_of(encoding) == 1)
    estimate((variant){encoding, QUERIES, false, false}, out, tile, queries, sizes);
}

typedef void estimator(wg_estimates *out, const wg_tile *tile, const wg_coded_query *const *queries,
                       size_t count, wg_estimate_mode mode);

// An engine optimises a function as a whole, so each encoding gets its own.
#define ESTIMATOR(name, encoding)                                                                \
  static void name(wg_estimates *out, const wg_tile *tile, const wg_coded_query *const *queries, \
                   size_t count, wg_estimate_mode mode) {                                        \
    estimate_as(encoding, out, tile, queries, count, mode);                                      \
  }
ESTIMATOR(estimate_int8, WG_AS_INT8)
ESTIMATOR(estimate_uint8, WG_AS_UINT8)
ESTIMATOR(estimate_int4, WG_AS_INT4)
ESTIMATOR(estimate_uint4, WG_AS_UINT4)

void wg_estimate_codes(wg_estimates *out, const wg_tile *tile, const wg_coded_query *const *queries,
                       size_t query_count, wg_estimate_mode mode) {
  enum { HAS_UINT8 = WG_HAS_KERNELS(WG_UINT8) | WG_HAS_KERNELS(WG_ROWWISE8) };
  // On bare metal, nibbles come unpacked.
  static estimator *const ESTIMATORS[] = {
      [WG_AS_INT8] = estimate_int8,
      [WG_AS_UINT8] = HAS_UINT8 ? estimate_uint8 : NULL,
      [WG_AS_INT4] = WG_BARE_METAL ? NULL : estimate_int4,
      [WG_AS_UINT4] = WG_BARE_METAL ? NULL : estimate_uint4,
  };
  ESTIMATORS[tile->encoding](out, tile, queries, query_count, mode);
}
