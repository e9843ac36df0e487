#include "ops/execute/tiler.h"

#include "kernels/simd.h"

enum { MIN_COLUMNS = 16 };

// A tile should stay in the first cache while each query or each strip goes over it. The
// processor prefetches about eight wide rows at once by itself.
enum { TILE_BYTES = 16 << 10, FEWEST_ROWS = 8 };

// How many converted rows fit the workspace. An unpacked one takes a byte and a half a column.
enum { DECODED_ROWS = 4, UNPACKED_ROWS = 16 };
_Static_assert(UNPACKED_ROWS * 3 / 2 <= WG_TILER_ROWS * sizeof(float), "unpacked rows must fit");

// Works out four addresses at a time. Items that all rows share were given theirs at the start.
static void address(wg_row_items *items, wg_strided from, const int64_t *rows, size_t count) {
  typedef int64_t four_rows __attribute__((vector_size(4 * sizeof(int64_t))));
  typedef uintptr_t four_addresses __attribute__((vector_size(4 * sizeof(uintptr_t))));
  for (size_t i = 0; from.row_bytes > 0 && i < count; i += 4) {
    four_rows four;
    memcpy(&four, rows + i, sizeof four);
    const four_addresses addresses =
        (uintptr_t)from.first + __builtin_convertvector(four, four_addresses) * from.row_bytes;
    memcpy((void *)(items->rows + i), &addresses, sizeof addresses);
  }
}

// ---- Converting rows ----------------------------------------------------------------------------

static void decode(wg_tiler *tiler, const int64_t *rows) {
  for (size_t i = 0; i < tiler->tile.count; i++) {
    float *out = tiler->workspace + i * tiler->tile.width;
    wg_decode_row(tiler->source, rows[i], out);
    tiler->tile.values.rows[i] = (const uint8_t *)out;
  }
}

static void unpack_blocks(wg_tiler *tiler, const int64_t *rows) {
  static const int64_t IN_ORDER[UNPACKED_ROWS] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
  wg_tile *tile = &tiler->tile;
  const size_t count = tile->count, groups = tile->width / tile->group;
  float *scales = tiler->workspace, *biases = scales + count * groups;
  int8_t *codes = (int8_t *)(biases + count * groups);
  address(&tile->values, tiler->values, rows, count);
  wg_kernels[tiler->source->table->dtype].unpack(&(wg_unpacked){codes, scales, biases},
                                                 tile->values.rows, count, tiler->values.row_bytes);
  address(&tile->values, (wg_strided){(uint8_t *)codes, tile->width}, IN_ORDER, count);
  if (tile->half_scales) return;
  address(&tile->scales, (wg_strided){(uint8_t *)scales, groups * sizeof(float)}, IN_ORDER, count);
  address(&tile->biases, (wg_strided){(uint8_t *)biases, groups * sizeof(float)}, IN_ORDER, count);
}

static void unpack_fields(wg_tiler *tiler, const int64_t *rows) {
  const wg_dtype dtype = tiler->source->table->dtype;
  const uint64_t stride =
      dtype == WG_ROWWISE4 ? 2 * (uint64_t)tiler->values.row_bytes : tiler->tile.width;
  wg_unpack_fields(&tiler->tile, (int8_t *)tiler->workspace,
                   &(wg_fields){wg_kernels[dtype].encoding, tiler->values.first, stride}, rows);
}

// ---- Choosing the way ---------------------------------------------------------------------------

// Locates an array of scales, zero points or biases, if there is one.
static void locate(wg_strided *items, size_t *step, const void *array,
                   const wg_row_layout *layout) {
  if (!array) return;
  *items = (wg_strided){array, layout->scales_per_span * sizeof(float)};
  *step = layout->group < layout->width ? sizeof(float) : 0;
}

// Describes a table of codes as it is stored. Gives false if the kernels cannot follow its scales.
static bool describe_codes(wg_tiler *tiler) {
  const wg_tensor *table = tiler->source->table;
  const wg_row_layout *layout = tiler->source->layout;
  const wg_traits *traits = &wg_dtypes[table->dtype];
  wg_tile *tile = &tiler->tile;
  tile->group = layout->group < layout->width ? layout->group : WG_MAX_GROUP;
  if (layout->irregular || layout->span != layout->width) return false;
  if (tile->group % MIN_COLUMNS || tile->group > WG_MAX_GROUP) return false;
  tile->values.step = tile->group >> traits->block_shift;
  if (wg_is_rowwise(table->dtype)) {
    const uint8_t *tail = tiler->values.first + layout->bytes - traits->tail_bytes;
    tiler->scales = (wg_strided){tail, layout->bytes};
    tiler->biases = (wg_strided){tail + traits->tail_bytes / 2, layout->bytes};
    tile->has_biases = true;
    tile->half_scales = table->dtype == WG_ROWWISE4;
    return layout->group == layout->width;
  }
  if (table->quant.form == WG_QUANT_NONE) return true;
  locate(&tiler->scales, &tile->scales.step, table->quant.scale, layout);
  locate(&tiler->zero_points, &tile->zero_points.step, table->quant.zero_point, layout);
  locate(&tiler->biases, &tile->biases.step, table->quant.bias, layout);
  tile->has_zero_points = table->quant.zero_point;
  tile->has_biases = table->quant.bias;
  return true;
}

// A block that is read in place has its scale, any bias, and then its codes.
static void describe_blocks(wg_tiler *tiler, bool in_place) {
  const wg_dtype dtype = tiler->source->table->dtype;
  const wg_dtype_kernels *own = &wg_kernels[dtype];
  wg_tile *tile = &tiler->tile;
  tile->group = own->group;
  tile->has_biases = own->has_biases;
  tile->half_scales = own->half_scales;
  tile->scales.step = own->half_scales ? wg_dtypes[dtype].block_bytes : sizeof(float);
  if (own->half_scales) tiler->scales = tiler->values;
  if (own->half_scales && own->has_biases)
    tiler->biases = (wg_strided){tiler->values.first + sizeof(uint16_t), tiler->values.row_bytes};
  if (own->has_biases) tile->biases.step = tile->scales.step;
  if (!in_place) return;
  tiler->values.first += (1U + own->has_biases) * sizeof(uint16_t);
  tile->values.step = tile->scales.step;
  tile->gguf_nibbles = true;
}

// Bare metal has kernels only to pool float32, and to score that and 8-bit codes. Without a vector
// unit, the others would take most of the flash and save no time.
static wg_purpose within_kernels(wg_purpose purpose) {
  if (!WG_BARE_METAL) return purpose;
  return purpose == WG_FOR_MAXIMA || purpose == WG_FOR_SUMS ? WG_FOR_MAXIMA : WG_FOR_MANY_QUERIES;
}

// Gives the function that converts a tile, or NULL if rows are read in place.
static wg_row_converter *choose(wg_tiler *tiler, wg_purpose purpose) {
  const wg_dtype dtype = tiler->source->table->dtype;
  wg_tile *tile = &tiler->tile;
  if (dtype == WG_FLOAT32) return NULL;
  if (purpose == WG_FOR_MAXIMA || tile->width < MIN_COLUMNS) return decode;
  if (wg_is_gguf(dtype)) {
    const bool in_place = purpose == WG_FOR_ONE_QUERY && tile->encoding != WG_AS_OTHER;
    describe_blocks(tiler, in_place);
    return in_place ? NULL : unpack_blocks;
  }
  if (tile->encoding == WG_AS_OTHER) return decode;
  if (!wg_is_coded(tile->encoding)) return purpose >= WG_FOR_SUMS ? NULL : decode;
  if (!describe_codes(tiler)) return decode;
  // The two may cancel, and an estimate's error would then have no bound.
  if (purpose != WG_FOR_SUMS && tile->has_zero_points && tile->has_biases) return decode;
  if (tile->encoding < WG_AS_INT4) return NULL;
  const bool whole_vectors = tiler->values.row_bytes > 0 && tile->width >= 2 * MIN_COLUMNS &&
                             tile->values.step % VECTOR_BYTES == 0;
  if (purpose >= WG_FOR_SUMS && tile->encoding < WG_AS_INT2 && whole_vectors) return NULL;
  return unpack_fields;
}

void wg_tiler_start(wg_tiler *tiler, const wg_rows *source, wg_purpose purpose, float *workspace) {
  static const float ONE = 1, ZERO = 0;  // which is also an int32 of 0
  const size_t width = source->layout->width;
  wg_tile *tile = &tiler->tile;
  *tiler = (wg_tiler){
      .tile = {wg_kernels[source->table->dtype].encoding, .width = width},
      .max_rows = WG_TILE_ROWS,
      .source = source,
      .values = {source->table->data, source->layout->bytes},
      .scales = {.first = (const uint8_t *)&ONE},
      .zero_points = {.first = (const uint8_t *)&ZERO},
      .biases = {.first = (const uint8_t *)&ZERO},
  };
  tiler->workspace = workspace;
  tiler->convert = choose(tiler, within_kernels(purpose));
  if (tiler->convert == decode) {
    *tile = (wg_tile){WG_AS_FLOAT32, .width = width};
    tiler->max_rows = DECODED_ROWS;
  } else if (tiler->convert) {
    tile->encoding = WG_AS_INT8;
    tile->values.step = tile->group;
    tiler->max_rows = UNPACKED_ROWS;
  }
  const size_t row_bytes = tiler->convert ? width : source->layout->bytes;
  while (tiler->max_rows > FEWEST_ROWS && row_bytes > TILE_BYTES / tiler->max_rows)
    tiler->max_rows /= 2;
  for (size_t i = 0; i < WG_TILE_ROWS; i++) {
    tile->values.rows[i] = tiler->values.first;
    tile->scales.rows[i] = tiler->scales.first;
    tile->zero_points.rows[i] = tiler->zero_points.first;
    tile->biases.rows[i] = tiler->biases.first;
  }
}

void wg_tiler_take(wg_tiler *tiler, const int64_t *rows, size_t count) {
  wg_tile *tile = &tiler->tile;
  tile->count = count;
  address(&tile->scales, tiler->scales, rows, count);
  address(&tile->zero_points, tiler->zero_points, rows, count);
  address(&tile->biases, tiler->biases, rows, count);
  if (tiler->convert) {
    tiler->convert(tiler, rows);
  } else {
    address(&tile->values, tiler->values, rows, count);
  }
}
