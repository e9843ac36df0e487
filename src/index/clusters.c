#include "index/clusters.h"

#include <math.h>
#include <string.h>

#include "index/space.h"
#include "tensor/error.h"
#include "tensor/shape.h"

// These were chosen on sentence embeddings, also shifted and rescaled.
enum {
  SAMPLE_ROWS_PER_LIST = 32,
  MIN_SAMPLE_ROWS_PER_LIST = 8,
  MAX_SAMPLE_BYTES = 48 << 20,
  LISTS_PER_REGION = 32,
  MAX_LISTS_PER_REGION = 256,
  NEAR_REGIONS = 14,  // a point's lists are among theirs
  NEAR_LISTS = 10,    // and its second among so many
};
#define LISTS_PER_SQRT_ROWS 6.0
#define LENGTH_WEIGHT 0.7F  // for each doubling
#define PRIOR_WEIGHT 3.0F

// A length or a prior is spread over this many columns, or it would take all of an int8's range.
enum { COPIES = 16 };

static size_t feature_count(const wg_ivf *index) {
  return wg_ivf_columns(index) + 2 * (size_t)COPIES;
}

static int64_t lists_wanted(const wg_ivf *index) {
  return (int64_t)(LISTS_PER_SQRT_ROWS * sqrt((double)index->row_count));
}

size_t wg_sample_rows(const wg_ivf *index) {
  return (size_t)wg_min(wg_min(index->row_count, lists_wanted(index) * SAMPLE_ROWS_PER_LIST),
                        MAX_SAMPLE_BYTES / (int64_t)feature_count(index));
}

size_t wg_max_lists(const wg_ivf *index) {
  return (size_t)wg_min(wg_min(lists_wanted(index), index->row_count / SAMPLE_ROWS_PER_LIST),
                        (int64_t)wg_sample_rows(index) / MIN_SAMPLE_ROWS_PER_LIST);
}

wg_status wg_clusters_allocate(wg_clusters *clusters, const wg_ivf *index, wg_arena *arena,
                               wg_arena *sample_arena) {
  const int64_t width = (int64_t)feature_count(index), rows = (int64_t)wg_sample_rows(index);
  const int64_t lists = (int64_t)wg_max_lists(index), regions = lists / LISTS_PER_REGION + 1;
  *clusters =
      (wg_clusters){index, {WG_INT8, .shape = {2, {rows, width}}}, .region_count = (size_t)regions};
  WG_TAKE(arena, clusters->features, width);
  WG_TAKE(arena, clusters->region_centroids, regions * width);
  WG_TAKE(arena, clusters->centroids, lists * width);
  WG_TAKE(arena, clusters->first_lists, regions + 1);
  WG_TAKE(arena, clusters->near, (int64_t)NEAR_REGIONS * MAX_LISTS_PER_REGION);
  WG_TRY(wg_kmeans_allocate(&clusters->means, arena, &clusters->sample, wg_ivf_columns(index),
                            (size_t)wg_max(regions, wg_min(lists, MAX_LISTS_PER_REGION))));
  WG_TAKE(sample_arena, clusters->regions, rows);
  WG_TAKE(sample_arena, clusters->members, rows);
  WG_TAKE(sample_arena, clusters->sample.quant.scale, rows);
  clusters->sample.data = wg_arena_take(sample_arena, rows, (size_t)width);
  return clusters->sample.data ? WG_OK : WG_OUT_OF_MEMORY;
}

// A float's bits are nearly its logarithm. The C library's logarithm may differ between builds.
static float rough_log2(float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (float)bits * 0x1p-23F - 127;
}

static const float *features_of(wg_clusters *clusters, const float *point, float prior) {
  const size_t columns = wg_ivf_columns(clusters->index);
  float *features = memcpy(clusters->features, point, columns * sizeof *point);
  wg_normalize(features, columns);
  const float length = wg_length_of(point, columns) + 0x1p-10F;
  // Under the other metrics, the prior follows from the length.
  const float relative_prior = clusters->index->metric == WG_METRIC_DOT ? prior / length : 0;
  for (size_t i = 0; i < COPIES; i++) {
    features[columns + i] = LENGTH_WEIGHT / sqrtf(COPIES) * rough_log2(length);
    features[columns + COPIES + i] = PRIOR_WEIGHT / sqrtf(COPIES) * relative_prior;
  }
  return features;
}

void wg_clusters_sample(wg_clusters *clusters, size_t row, const float *point, float prior) {
  const size_t width = clusters->means.width;
  clusters->members[row] = (int64_t)row;
  clusters->sample.quant.scale[row] =
      wg_encode_symmetric((int8_t *)clusters->sample.data + row * width,
                          features_of(clusters, point, prior), width, INT8_MAX);
}

// ---- Training -----------------------------------------------------------------------------------

// A region gets one list, and its share of the others. One with no rows keeps its own centroid.
static void start_region(wg_clusters *clusters, size_t region) {
  const int64_t rows = clusters->sample.shape.dims[0];
  const size_t width = clusters->means.width, first = clusters->first_lists[region];
  float *centroids = clusters->centroids + first * width;
  int64_t count = 0;
  for (int64_t row = 0; row < rows; row++) {
    if (clusters->regions[row] == region) clusters->members[count++] = row;
  }
  const int64_t others = (int64_t)(wg_max_lists(clusters->index) - clusters->region_count);
  if (count > 0) {
    wg_kmeans_start(&clusters->means, clusters->members, (size_t)count, centroids,
                    (size_t)wg_min(1 + others * count / rows, MAX_LISTS_PER_REGION));
  } else {
    memcpy(centroids, clusters->region_centroids + region * width, width * sizeof *centroids);
  }
  clusters->first_lists[region + 1] = first + (count > 0 ? clusters->means.k : 1);
}

bool wg_clusters_train(wg_clusters *clusters) {
  wg_kmeans *means = &clusters->means;
  const size_t rows = (size_t)clusters->sample.shape.dims[0];
  if (clusters->runs == 0) {
    wg_kmeans_start(means, clusters->members, rows, clusters->region_centroids,
                    clusters->region_count);
    clusters->region_count = means->k;
  } else if (!wg_kmeans_done(means)) {
    clusters->labelled += (int64_t)wg_kmeans_step(means);
    return true;
  } else if (clusters->runs <= clusters->region_count) {
    if (clusters->runs == 1) memcpy(clusters->regions, means->labels, rows * sizeof *means->labels);
    start_region(clusters, clusters->runs - 1);
  } else {
    return false;
  }
  clusters->runs++;
  return true;
}

// ---- Assigning ----------------------------------------------------------------------------------

static wg_neighbours nearest_lists(wg_clusters *clusters, const float *features) {
  const wg_kmeans *means = &clusters->means;
  const wg_neighbours regions = wg_nearest_centroids(
      means, features, NEAR_REGIONS, clusters->region_centroids, NULL, clusters->region_count);
  size_t count = 0;
  for (size_t i = 0; i < regions.count; i++) {
    const size_t *lists = clusters->first_lists + regions.ids[i];
    for (size_t list = lists[0]; list < lists[1]; list++) clusters->near[count++] = (int64_t)list;
  }
  return wg_nearest_centroids(means, features, NEAR_LISTS, clusters->centroids, clusters->near,
                              count);
}

// The second list is chosen as in SOAR (Sun et al., 2023). A query misses the first list if it lies
// along the point's residual, so the second residual should be short and at right angles to that.
wg_list_pair wg_clusters_assign(wg_clusters *clusters, const float *point, float prior) {
  const size_t width = clusters->means.width;
  const wg_neighbours near = nearest_lists(clusters, features_of(clusters, point, prior));
  const double first = near.distances[0];
  wg_list_pair pair = {(uint32_t)near.ids[0], WG_NO_LIST};
  // A point that is four times nearer its centroid than any other needs no second list.
  if (near.count == 1 || first * 16 <= near.distances[1]) return pair;
  double min_loss = INFINITY;
  for (size_t i = 1; i < near.count; i++) {
    const double between = wg_sums(clusters->centroids + pair.first * width,
                                   clusters->centroids + (size_t)near.ids[i] * width, width)
                               .distance;
    const double residuals_dot = (first + near.distances[i] - between) / 2;
    const double loss = near.distances[i] + residuals_dot * residuals_dot / first;
    if (loss < min_loss) pair.second = (uint32_t)near.ids[i];
    min_loss = fmin(min_loss, loss);
  }
  return pair;
}
