// Choosing a file's tensor, loading it, and running plans on it.
#include <stdlib.h>
#include <string.h>

#include "fetch/lookup.h"
#include "files/file.h"
#include "formats/tables.h"
#include "ops/indices.h"
#include "ops/lowering.h"
#include "ops/subnormals.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

// ---- Opening ------------------------------------------------------------------------------------

static wg_status find(const wg_file *file, const char *name, const wg_entry **entry) {
  return wg_directory_find(&file->directory, name, name ? strlen(name) : 0, entry);
}

// A zero point may be an integer, if no tensor has that name.
static wg_status declare_array(const wg_file *file, int kind, const char *word,
                               wg_declaration *declared) {
  const wg_status status = find(file, word, &declared->arrays[kind]);
  if (kind != WG_ARRAY_ZERO_POINT || status != WG_INVALID_ARGUMENT) return status;
  char *end;
  declared->zero_point = strtoll(word, &end, 10);
  declared->has_zero_point = end > word && !*end;
  return declared->has_zero_point ? WG_OK : status;
}

static wg_status declare(const wg_file *file, wg_entry *entry, const wg_table_options *options) {
  const char *const words[WG_QUANT_ARRAYS] = {options->scale, options->zero_point, options->bias};
  const size_t length = options->dtype ? strlen(options->dtype) : 0;
  wg_declaration declared = {.dtype = {(char *)options->dtype, length, length},
                             .block_size = options->block_size};
  for (int kind = 0; kind < WG_QUANT_ARRAYS; kind++) {
    if (words[kind]) WG_TRY(declare_array(file, kind, words[kind], &declared));
  }
  WG_TRY(wg_declare(entry, &declared));
  if (options->raw) return WG_OK;
  return wg_blame_tensor(wg_stored_check_decodable(&entry->stored), entry->name,
                         entry->name_length);
}

// Gives the table's data if the file's memory has it just as a tensor would, and otherwise NULL.
static const uint8_t *data_in_place(const wg_file *file, const wg_stored *stored) {
  if (!file->host.is_memory || stored->list_bytes || stored->column_major || stored->big_endian)
    return NULL;
  const wg_tensor *tensor = &stored->tensor;
  if (wg_tensor_bytes(tensor) == 0 || wg_tensor_check_fits(tensor) != WG_OK) return NULL;
  const uint8_t *data = (const uint8_t *)file->reader.context + stored->offset;
  const size_t alignment =
      wg_holds_scales(tensor->dtype) ? 1 : wg_dtypes[tensor->dtype].block_bytes;
  return (uintptr_t)data % alignment ? NULL : data;
}

// The scales are copied, since files keep them in many types.
static wg_status borrow(wg_table *table, const uint8_t *data) {
  WG_KEEP_SUBNORMALS;
  const wg_stored *stored = &table->entry.stored;
  wg_tensor *tensor = &table->tensor;
  table->is_borrowed = true;
  if (tensor->quant.form != WG_QUANT_NONE) {
    const size_t scales = (size_t)wg_tensor_scales(tensor);
    WG_TRY(wg_allocate_scales(&tensor->quant, scales, wg_stored_extras(stored)));
    WG_TRY(wg_host_load_into(&table->file->host, stored, tensor));
  }
  tensor->data = (void *)data;
  tensor->capacity = (size_t)wg_tensor_bytes(tensor);
  return WG_OK;
}

wg_status wg_table_open(const wg_file *file, const char *name, const wg_table_options *options,
                        wg_table **table) {
  *table = NULL;
  const wg_entry *found;
  WG_TRY(find(file, name, &found));
  wg_entry entry = *found;
  WG_TRY(declare(file, &entry, options ? options : &(wg_table_options){0}));
  wg_table *made = wg_allocate(sizeof *made);
  if (!made) return WG_OUT_OF_MEMORY;
  *made = (wg_table){file, entry, .tensor = entry.stored.tensor};
  const uint8_t *data = data_in_place(file, &entry.stored);
  const wg_status status = data ? borrow(made, data) : WG_OK;
  if (status == WG_OK) *table = made;
  if (status != WG_OK) wg_table_close(made);
  return status;
}

void wg_table_close(wg_table *table) {
  if (!table) return;
  if (table->is_borrowed) table->tensor.data = NULL;
  wg_tensor_free(&table->tensor);
  wg_free(table);
}

const wg_tensor *wg_table_tensor(const wg_table *table) {
  return &table->tensor;
}

wg_status wg_table_load(wg_table *table) {
  WG_KEEP_SUBNORMALS;
  if (table->tensor.data) return WG_OK;
  const wg_status status = wg_host_load(&table->file->host, &table->entry.stored, &table->tensor);
  if (status != WG_OK) wg_tensor_free(&table->tensor);
  return status;
}

// ---- Running ------------------------------------------------------------------------------------

static wg_status check_given(const wg_tensor *ids) {
  return ids ? WG_OK : WG_FAIL(WG_INVALID_ARGUMENT, "the ids are NULL");
}

static wg_status run_in_memory(const wg_plan *plan, const wg_operands *in, wg_tensor *result) {
  *result = wg_descriptor_of(&plan->result);
  WG_TRY(wg_tensor_allocate(result, wg_quant_extras(&in->params->quant)));
  void *workspace = wg_allocate(plan->workspace_bytes);
  const wg_status status = workspace ? wg_run(plan, in, result, workspace) : WG_OUT_OF_MEMORY;
  wg_free(workspace);
  return status;
}

static wg_status run_from_file(const wg_table *table, const wg_plan *plan, const wg_operands *in,
                               wg_tensor *result) {
  const wg_host *host = &table->file->host;
  const wg_outside_table outside = wg_stored_table(host, &table->entry.stored);
  wg_lookup lookup;
  wg_status status = wg_lookup_begin(&lookup, &outside, plan, in);
  if (status == WG_OK) status = wg_host_run(host, &lookup.job);
  if (status == WG_OK) status = run_in_memory(&lookup.plan, &lookup.operands, result);
  wg_job_free(&lookup.job);
  return status;
}

wg_status wg_table_run(const wg_table *table, const wg_plan *plan, const wg_operands *in,
                       wg_tensor *result) {
  WG_KEEP_SUBNORMALS;
  *result = (wg_tensor){0};
  WG_REQUIRE(wg_tensor_alike(&plan->params, &table->tensor), WG_INVALID_ARGUMENT,
             "the plan was not made on this table");
  WG_TRY(check_given(in->indices));
  WG_TRY(wg_check_index_tensor(in->indices, "the ids"));
  WG_TRY(wg_check_memory(in->indices, "the ids"));
  const wg_operands own = {&table->tensor, in->indices, in->offsets, in->weights};
  const wg_status status =
      table->tensor.data ? wg_label_bounds(run_in_memory(plan, &own, result), &table->entry.stored)
                         : run_from_file(table, plan, &own, result);
  if (status == WG_OK) return WG_OK;
  wg_tensor_free(result);
  *result = (wg_tensor){0};
  return status;
}

wg_status wg_table_lookup(const wg_table *table, const wg_tensor *ids, wg_tensor *rows) {
  const wg_operands in = {.params = &table->tensor, .indices = ids};
  wg_plan plan;
  *rows = (wg_tensor){0};
  WG_TRY(check_given(ids));
  WG_TRY(wg_plan_float32_lookup(&plan, &in));
  return wg_table_run(table, &plan, &in, rows);
}

wg_status wg_table_bag(const wg_table *table, const wg_tensor *ids, wg_bag_mode mode,
                       wg_tensor *pooled) {
  const wg_operands in = {.params = &table->tensor, .indices = ids};
  wg_plan plan;
  *pooled = (wg_tensor){0};
  WG_TRY(check_given(ids));
  WG_TRY(wg_plan_embedding_bag(&plan, &in, &(wg_bag_options){.mode = mode}));
  return wg_table_run(table, &plan, &in, pooled);
}

wg_status wg_table_scan(const wg_table *table, wg_scan_request request) {
  const wg_host *host = &table->file->host;
  const wg_outside_table outside = wg_stored_table(host, &table->entry.stored);
  wg_scan scan;
  request.slab_bytes = WG_SLAB_BYTES;
  wg_scan_begin(&scan, &outside, request);
  const wg_status status = wg_host_run(host, &scan.job);
  wg_job_free(&scan.job);
  return status;
}
