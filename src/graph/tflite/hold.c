// Bringing as little of a .tflite model into memory as the passes need.
#include "graph/tflite/model.h"
#include "tensor/error.h"

// Where the first buffer after the FlatBuffer starts, or else the file ends.
static wg_status find_end(wg_source *source, int64_t *end) {
  wg_tflite model;
  WG_TRY(wg_tflite_open(&model, source));
  *end = source->size;
  for (int64_t i = 0; i < model.buffers.count; i++) {
    const wg_fb_table buffer = wg_fb_table_at(model.buffers, i);
    if (!wg_fb_field(buffer, WG_BUFFER_OFFSET) || wg_fb_list(buffer, WG_BUFFER_DATA, 1).count)
      continue;
    const wg_range data = wg_tflite_buffer(&model, i);
    if (data.length && data.offset < *end) *end = data.offset;
  }
  return WG_OK;
}

wg_status wg_tflite_hold(const wg_graph *graph, wg_source *source, wg_tflite *file) {
  const wg_model_file *given = graph->file;
  int64_t held = given->size;
  uint8_t *bytes = (uint8_t *)given->whole;
  if (!bytes) {
    wg_model_view *view;
    WG_TRY(wg_model_view_open(graph->arena, given, &view));
    WG_TRY(wg_model_view_blame(view, find_end(&view->source, &held)));
    WG_TAKE(graph->arena, bytes, held);
    WG_TRY(wg_model_read(given, (wg_range){0, held}, bytes));
  }
  *source = wg_source_of(bytes, (size_t)held);
  WG_TRY(wg_tflite_open(file, source));
  file->unheld_bytes = given->size - held;
  return WG_OK;
}

wg_status wg_tflite_bytes(const wg_tflite *file, const wg_graph *graph, wg_range range,
                          const uint8_t **bytes) {
  if (wg_tflite_holds(file, range)) {
    *bytes = file->root.source->whole + range.offset;
    return WG_OK;
  }
  uint8_t *read;
  WG_TAKE(graph->arena, read, range.length);
  *bytes = read;
  return wg_model_read(graph->file, range, read);
}
