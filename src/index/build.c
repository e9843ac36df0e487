#include "index/build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "index/checksum.h"
#include "index/space.h"
#include "ops/execute/rows.h"
#include "ops/row_layout.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

enum {
  MAX_WHOLE_ROWS = 1024,  // so few cost less to read whole than through lists
  MIN_LIST_WIDTH = 8,  // narrower rows, such as places on a map, lie closer than centroids can tell
  // Rows stay float32 where codes would save few bytes.
  MAX_FLOAT_VALUES = 32 << 10,
  MAX_FLOAT_WIDTH = 16,
  MAX_FIRST_SAMPLE_ROWS = 1023,
  MAX_FIRST_SAMPLE_VALUES = 4 << 20,
  SLAB_BYTES = 512 << 10,  // a round then takes some tens of milliseconds
  MAX_SLAB_ROWS = 512,
};

// The length of any row then fits float32, with room to spare.
#define MAX_VALUE 1e35F

// ---- Rows ---------------------------------------------------------------------------------------

static wg_status read_row(wg_ivf_build *build, const wg_rows *slab, int64_t row, uint32_t id,
                          const float **values) {
  *values = build->values;
  if (build->index.width == 0) return WG_OK;
  const float *own = *values = wg_row_floats(slab, row, build->values);
  const wg_extremes range = wg_find_extremes(own, build->index.width);
  if (range.min >= -MAX_VALUE && range.max <= MAX_VALUE) return WG_OK;
  size_t column = 0;
  while (fabsf(own[column]) <= MAX_VALUE) column++;
  return WG_FAIL(WG_INVALID_ARGUMENT, "row %lld has %s at column %zu, which cannot be indexed",
                 (long long)id, isnan(own[column]) ? "NaN" : "an infinity or a value past 1e35",
                 column);
}

static void add_point(wg_ivf_build *build, wg_indexed_row *row) {
  wg_point_of_row(&build->index, row->values, build->point);
  row->point = build->point;
  row->prior = wg_prior(&build->index, build->point, build->zero);
}

// A sample of `count` has one row from each of so many equal stretches of the table. Which one is
// random, in case rows of some kind come at regular intervals.
static bool is_sampled(const wg_ivf_build *build, uint32_t id, size_t count) {
  if (build->sampled == count) return false;
  const uint64_t rows = (uint64_t)build->index.row_count, next = build->sampled;
  const uint64_t first = next * rows / count, end = (next + 1) * rows / count;
  return id == first + wg_checksum(0, &next, sizeof next) % (end - first);
}

// ---- Phases -------------------------------------------------------------------------------------

static wg_status sample_values(wg_ivf_build *build, wg_indexed_row *row) {
  const size_t width = build->index.width;
  if (is_sampled(build, row->id, build->first_sample_rows))
    memcpy(build->first_sample + build->sampled++ * width, row->values, width * sizeof(float));
  return WG_OK;
}

static wg_status fit_space(wg_ivf_build *build) {
  wg_ivf *index = &build->index;
  float *spare;
  WG_TAKE(&build->samples, spare, (int64_t)build->first_sample_rows);
  wg_fit_space(index, build->first_sample, build->first_sample_rows, spare);
  wg_point_of_zero(index, build->zero);
  wg_arena_free(&build->samples);
  build->sampled = 0;
  if (index->list_count == 0) return wg_writer_lay_out(&build->writer, &build->header);
  return wg_clusters_allocate(&build->clusters, index, &build->scan.job.arena, &build->samples);
}

static wg_status sample_point(wg_ivf_build *build, wg_indexed_row *row) {
  if (!is_sampled(build, row->id, wg_sample_rows(&build->index))) return WG_OK;
  add_point(build, row);
  wg_clusters_sample(&build->clusters, build->sampled++, row->point, row->prior);
  return WG_OK;
}

static wg_status drop_sample(wg_ivf_build *build) {
  build->index.list_count = wg_clusters_lists(&build->clusters);
  wg_arena_free(&build->samples);
  return WG_OK;
}

static wg_status assign(wg_ivf_build *build, wg_indexed_row *row) {
  add_point(build, row);
  return wg_writer_tally(&build->writer, row,
                         wg_clusters_assign(&build->clusters, row->point, row->prior));
}

static wg_status lay_out(wg_ivf_build *build) {
  return wg_writer_lay_out(&build->writer, &build->header);
}

static wg_status put(wg_ivf_build *build, wg_indexed_row *row) {
  if (build->index.list_count > 0) add_point(build, row);
  return wg_writer_put(&build->writer, row);
}

static wg_status finish(wg_ivf_build *build) {
  wg_writer_finish(&build->writer);
  return WG_OK;
}

typedef struct wg_build_phase {
  wg_status (*visit)(wg_ivf_build *build, wg_indexed_row *row);  // NULL for training
  wg_status (*end)(wg_ivf_build *build);                         // optional
  uint8_t percent;                                               // of the work, before it
  bool needs_lists;
} phase;

static const phase PHASES[] = {
    {sample_values, fit_space, 0, false},
    {sample_point, NULL, 1, true},
    {NULL, drop_sample, 5, true},
    {assign, lay_out, 25, true},
    {put, finish, 85, false},
    {.percent = 100},
};

// ---- The job ------------------------------------------------------------------------------------

static wg_status visit_slab(void *context, const wg_tensor *slab, wg_candidates rows) {
  wg_ivf_build *build = context;
  const wg_row_layout layout = wg_row_layout_of(slab);
  const wg_rows source = {.table = slab, .layout = &layout};
  for (int64_t i = 0; i < (int64_t)rows.count; i++) {
    wg_indexed_row row = {.id = (uint32_t)(rows.first_id + i)};
    WG_TRY(read_row(build, &source, i, row.id, &row.values));
    WG_TRY(build->phase->visit(build, &row));
  }
  return WG_OK;
}

static wg_status step(wg_job *job) {
  wg_ivf_build *build = (wg_ivf_build *)job;
  const phase *now = build->phase;
  wg_writer_clear(&build->writer);
  job->done = now->percent == 100;
  if (job->done) return WG_OK;
  if (now->visit) WG_TRY(wg_scan_step(&build->scan));
  if (now->visit ? build->scan.has_slab : wg_clusters_train(&build->clusters)) return WG_OK;
  build->scan.visited = 0;
  do {
    build->phase++;
  } while (build->phase->needs_lists && build->index.list_count == 0);
  return now->end ? now->end(build) : WG_OK;
}

double wg_ivf_build_progress(const wg_ivf_build *build) {
  const phase *now = build->phase;
  if (now->percent == 100) return 1;
  const double share = now->visit
                           ? (double)build->scan.visited / (double)wg_max(build->index.row_count, 1)
                           : wg_clusters_progress(&build->clusters);
  return (now->percent + share * (now[1].percent - now->percent)) / 100;
}

static wg_status check(const wg_stored *stored, const wg_ivf_options *options) {
  const wg_shape *shape = &stored->tensor.shape;
  WG_TRY(wg_tensor_check(&stored->tensor));
  WG_TRY(wg_stored_check_decodable(stored));
  WG_TRY(wg_check_decodable(&stored->tensor, "indexed"));
  WG_REQUIRE(shape->rank == 2, WG_INVALID_ARGUMENT, "a table to index has rank 2, not shape %s",
             wg_shape_text(shape));
  WG_REQUIRE(shape->dims[0] <= WG_IVF_MAX_ROWS && shape->dims[1] <= WG_IVF_MAX_WIDTH,
             WG_INVALID_ARGUMENT, "an index takes at most %d rows of %d values, not shape %s",
             WG_IVF_MAX_ROWS, WG_IVF_MAX_WIDTH, wg_shape_text(shape));
  WG_REQUIRE((unsigned)options->metric <= WG_METRIC_L2, WG_INVALID_ARGUMENT,
             "an index's metric is cosine, dot or l2");
  return wg_check_metadata(options->metadata);
}

static wg_ivf plan(const wg_shape *shape, wg_metric metric) {
  const int64_t rows = shape->dims[0], width = shape->dims[1];
  wg_ivf index = {metric, rows, .width = (size_t)width,
                  .has_floats = rows * width <= MAX_FLOAT_VALUES || width <= MAX_FLOAT_WIDTH};
  if (rows > MAX_WHOLE_ROWS && width >= MIN_LIST_WIDTH) index.list_count = wg_max_lists(&index);
  return index;
}

wg_status wg_ivf_build_begin(wg_ivf_build *build, const wg_outside_table *table,
                             const wg_ivf_options *options) {
  *build = (wg_ivf_build){.phase = PHASES, .samples.available = INT64_MAX};
  WG_TRY(check(&table->stored, options));
  build->index = plan(&table->stored.tensor.shape, options->metric);
  wg_ivf *index = &build->index;
  const int64_t width = (int64_t)index->width, columns = (int64_t)wg_ivf_columns(index);

  wg_scan_begin(&build->scan, table,
                (wg_scan_request){.slab_bytes = SLAB_BYTES,
                                  .visitor_row_bytes = wg_max(SLAB_BYTES / MAX_SLAB_ROWS, columns),
                                  .visit = visit_slab,
                                  .context = build});
  wg_job *job = &build->scan.job;
  job->step = step;
  job->pauses = true;
  WG_TRY(wg_job_reserve(job, 1));

  wg_arena *arena = &job->arena;
  WG_TRY(wg_writer_start(&build->writer, index, options->records,
                         wg_min(build->scan.slab_rows, index->row_count), arena));
  WG_TRY(wg_ivf_allocate(index, arena));
  WG_TAKE(arena, build->values, width);
  WG_TAKE(arena, build->point, columns);
  WG_TAKE(arena, build->zero, columns);
  const size_t length = options->metadata.length;
  build->header.metadata = (wg_text){.capacity = length, .length = length};
  WG_TAKE(arena, build->header.metadata.bytes, (int64_t)length);
  if (length > 0) memcpy(build->header.metadata.bytes, options->metadata.bytes, length);

  const int64_t sampled =
      wg_min(wg_min(index->row_count, MAX_FIRST_SAMPLE_ROWS), MAX_FIRST_SAMPLE_VALUES / columns);
  build->first_sample_rows = (size_t)sampled;
  WG_TAKE(&build->samples, build->first_sample, sampled * width);
  return WG_OK;
}

void wg_ivf_build_free(wg_ivf_build *build) {
  wg_arena_free(&build->samples);
  free(build->header.bytes);
}
