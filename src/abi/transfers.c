// Tensors and rows of a file, for a host that does the reading: transfer/ as exports.
#include <string.h>

#include "abi/abi.h"
#include "abi/io.h"
#include "abi/search.h"
#include "tensor/tensor.h"
#include "transfer/lookup.h"
#include "transfer/scan.h"

wg_io_buffer wg_io;

WG_EXPORT(void *, io_buffer)(void) {
  return &wg_io;
}

typedef struct {
  wg_transfer transfer;
  wg_resident *table;
  wg_resident *ids;          // into the table
  wg_candidates candidates;  // of a search
  bool planned;
  wg_status planning;
} held_transfer;

WG_EXPORT(void, transfer_release)(held_transfer *held) {
  if (!held) return;
  wg_transfer_free(&held->transfer);
  wg_resident_release(held->table);
  wg_resident_release(held->ids);
  wg_free(held);
}

static held_transfer *new_transfer(void) {
  held_transfer *held = wg_allocate(sizeof *held);
  return held ? memset(held, 0, sizeof *held) : NULL;
}

// Gives a transfer that has begun its table.
static held_transfer *start(held_transfer *held, wg_status status) {
  wg_transfer *transfer = &held->transfer;
  if (status == WG_OK) {
    const unsigned extras = (transfer->stored.zero_point.count ? WG_ZERO_POINTS : 0U) |
                            (transfer->stored.bias.count ? WG_BIASES : 0U);
    held->table = wg_resident_new(&transfer->tensor, extras);
    status = held->table ? wg_transfer_start(transfer, &held->table->tensor) : WG_OUT_OF_MEMORY;
  }
  if (status == WG_OK) return held;
  wg_abi_transfer_release(held);
  return wg_no_handle(status);
}

// The whole tensor, or with a lookup's or bag's plan the rows that it needs for `ids`.
WG_EXPORT(held_transfer *, transfer_new)(const wg_entry *entry, const wg_plan *plan,
                                         const wg_tensor *ids) {
  held_transfer *held = new_transfer();
  if (!held) return NULL;
  wg_transfer_init(&held->transfer, &entry->stored);
  if (!plan) return start(held, wg_transfer_whole(&held->transfer));
  held->ids = wg_resident_new(&(wg_tensor){.dtype = WG_INT64, .shape = ids->shape}, 0);
  if (!held->ids) return start(held, WG_OUT_OF_MEMORY);
  return start(held,
               wg_lookup_begin(&held->transfer, &entry->stored, plan, ids, held->ids->tensor.data));
}

// Of the rows that a search is to score, those from the `first` on that fit in `max_bytes`.
WG_EXPORT(held_transfer *, transfer_slab)(const wg_entry *entry, const wg_held_search *search,
                                          int64_t first, int64_t max_bytes) {
  held_transfer *held = new_transfer();
  if (!held) return NULL;
  const wg_tensor *table = &entry->stored.tensor;
  const wg_tensor *listed = search->rows ? &search->rows->tensor : table;
  wg_scan scan = {&entry->stored, listed->data, listed->shape.dims[0], max_bytes, first};
  const wg_status status = wg_scan_next(&scan, &held->transfer, &held->candidates);
  wg_io.scan = (wg_scan_state){scan.next, scan.count,
                               wg_stored_bytes(table, scan.count * table->shape.dims[1])};
  return start(held, status);
}

WG_EXPORT(void, search_add)(wg_held_search *search, const held_transfer *slab) {
  wg_search_add(&search->search, &slab->table->tensor, slab->candidates);
}

WG_EXPORT(wg_status, search_finish)(wg_held_search *search) {
  return wg_held_search_finish(search);
}

WG_EXPORT(wg_resident *, transfer_table)(const held_transfer *held) {
  return held->table;
}

WG_EXPORT(wg_resident *, transfer_ids)(const held_transfer *held) {
  return held->ids;
}

// The plan that gives, on the table and its ids, what `asked` would on the file's tensor.
WG_EXPORT(void *, transfer_replan)(const held_transfer *held, const wg_plan *asked,
                                   const wg_tensor *offsets, const wg_tensor *weights) {
  const wg_operands in = {&held->table->tensor, &held->ids->tensor, offsets, weights};
  wg_plan plan;
  return wg_hold_plan(wg_lookup_replan(&plan, asked, &in), &plan, held->table);
}

WG_EXPORT(bool, transfer_part)(const held_transfer *held, unsigned position) {
  if (position >= WG_ARRAYS) return false;
  const wg_selection *selection = &held->transfer.selections[position];
  wg_io.array = (wg_array_layout){
      .bytes = wg_selection_bytes(selection),
      .unit_bytes = selection->piece_bytes * selection->lines,
      .units = (int64_t)(uintptr_t)selection->units,
      .known = (int64_t)(uintptr_t)selection->known,
      .memory = (int64_t)(uintptr_t)selection->into,
      .offset = selection->array.offset,
  };
  return true;
}

WG_EXPORT(wg_status, transfer_plan_reads)(held_transfer *held, int64_t max_reads) {
  held->planned = true;
  return held->planning = wg_transfer_plan_reads(&held->transfer, max_reads);
}

WG_EXPORT(bool, transfer_next)(held_transfer *held, int max_bytes) {
  if (!held->planned) wg_abi_transfer_plan_reads(held, 0);
  return wg_reads_next(&held->transfer.reads, max_bytes, &wg_io.range);
}

WG_EXPORT(void, transfer_put)(const held_transfer *held, int64_t offset, int length) {
  wg_transfer_put(&held->transfer, (wg_range){offset, length}, wg_io.bytes);
}

WG_EXPORT(wg_status, transfer_finish)(held_transfer *held) {
  return held->planning == WG_OK ? wg_transfer_finish(&held->transfer) : held->planning;
}
