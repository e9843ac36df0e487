#include "formats/tflite/flatbuffer.h"

#include "tensor/dtype.h"

// A vtable is 16-bit words: its own size, the table's size, and then one for each slot.
enum { VTABLE_HEAD_BYTES = 4, SLOT_BYTES = 2 };

wg_fb_table wg_fb_root(wg_source *source) {
  return (wg_fb_table){source, wg_source_integer(source, 0, WG_UINT32)};
}

int64_t wg_fb_vtable(wg_fb_table table) {
  return table.at - wg_source_integer(table.source, table.at, WG_INT32);
}

int wg_fb_slots(wg_fb_table table) {
  if (!table.at) return 0;
  const int bytes = (int)wg_source_integer(table.source, wg_fb_vtable(table), WG_UINT16);
  return bytes < VTABLE_HEAD_BYTES ? 0 : (bytes - VTABLE_HEAD_BYTES) / SLOT_BYTES;
}

int64_t wg_fb_field(wg_fb_table table, int slot) {
  if (slot >= wg_fb_slots(table)) return 0;
  const int64_t word = wg_fb_vtable(table) + VTABLE_HEAD_BYTES + slot * SLOT_BYTES;
  const int64_t distance = wg_source_integer(table.source, word, WG_UINT16);
  return distance ? table.at + distance : 0;
}

int64_t wg_fb_follow(wg_source *source, int64_t at) {
  const int64_t distance = at ? wg_source_integer(source, at, WG_UINT32) : 0;
  return distance ? at + distance : 0;
}

int64_t wg_fb_integer(wg_fb_table table, int slot, wg_dtype type, int64_t fallback) {
  const int64_t field = wg_fb_field(table, slot);
  return field ? wg_source_integer(table.source, field, type) : fallback;
}

wg_fb_table wg_fb_child(wg_fb_table table, int slot) {
  return (wg_fb_table){table.source, wg_fb_follow(table.source, wg_fb_field(table, slot))};
}

wg_fb_vector wg_fb_list(wg_fb_table table, int slot, int element_bytes) {
  const wg_fb_vector absent = {.source = table.source};
  const int64_t head = wg_fb_child(table, slot).at;
  if (!head) return absent;
  const wg_fb_vector vector = {table.source, head + (int64_t)sizeof(uint32_t),
                               wg_source_integer(table.source, head, WG_UINT32)};
  return wg_source_spans(table.source, vector.at, vector.count * element_bytes) ? vector : absent;
}

static int64_t element_at(wg_fb_vector vector, int64_t position, int element_bytes) {
  return position >= 0 && position < vector.count ? vector.at + position * element_bytes : 0;
}

int64_t wg_fb_integer_at(wg_fb_vector vector, int64_t position, wg_dtype type) {
  const int64_t at = element_at(vector, position, wg_dtypes[type].block_bytes);
  return at ? wg_source_integer(vector.source, at, type) : 0;
}

wg_fb_table wg_fb_table_at(wg_fb_vector vector, int64_t position) {
  const int64_t at = element_at(vector, position, WG_FB_OFFSET_BYTES);
  return (wg_fb_table){vector.source, wg_fb_follow(vector.source, at)};
}
