#include "index/kmeans.h"

#include <string.h>

#include "index/space.h"
#include "ops/search.h"
#include "tensor/shape.h"

// A step multiplies about this many pairs of values.
enum { STEP_PRODUCTS = 1 << 25 };

wg_status wg_kmeans_allocate(wg_kmeans *means, wg_arena *arena, const wg_tensor *sample,
                             size_t direction_columns, size_t max_k) {
  const int64_t width = sample->shape.dims[1];
  *means = (wg_kmeans){sample, (size_t)width, .direction_columns = direction_columns};
  WG_TAKE(arena, means->labels, sample->shape.dims[0]);
  WG_TAKE(arena, means->sums, (int64_t)max_k * width);
  WG_TAKE(arena, means->counts, (int64_t)max_k);
  WG_TAKE(arena, means->seeds, (int64_t)max_k);
  WG_TAKE(arena, means->row, width);
  const double bytes = wg_search_workspace(WG_FLOAT32, 1, (double)width, WG_MAX_NEAREST);
  means->workspace = wg_arena_take(arena, (int64_t)bytes, 1);
  return means->workspace ? WG_OK : WG_OUT_OF_MEMORY;
}

wg_neighbours wg_nearest_centroids(const wg_kmeans *means, const float *row, size_t k,
                                   const float *centroids, const int64_t *among, size_t count) {
  const int64_t width = (int64_t)means->width;
  // Listed rows are not checked against the table's length.
  const wg_tensor table = {WG_FLOAT32, {2, {(int64_t)count, width}}, .data = (void *)centroids};
  const wg_tensor query = {WG_FLOAT32, {1, {width}}, .data = (void *)row};
  wg_neighbours found = {.count = k < count ? k : count};
  wg_search search = wg_search_of_one(WG_METRIC_L2, means->width, found.count);
  wg_search_start(&search, &query, means->workspace);
  wg_search_add(&search, &table, (wg_candidates){among, .count = count});
  wg_search_finish(&search, found.ids, found.distances);
  return found;
}

static const uint8_t *codes_of(const wg_kmeans *means, int64_t row) {
  return (const uint8_t *)means->sample->data + (size_t)row * means->width;
}

static void decode(const wg_kmeans *means, int64_t row, float *out) {
  wg_decode_span(out, &(wg_span){WG_INT8, codes_of(means, row), 0, means->width, means->width,
                                 .scale = means->sample->quant.scale + row});
}

// Seeds are evenly spaced members. Equal ones would tie for every member, and slow each search.
void wg_kmeans_start(wg_kmeans *means, const int64_t *members, size_t count, float *centroids,
                     size_t k) {
  size_t kept = 0;
  for (size_t i = 0; i < k; i++) {
    const int64_t seed = members[(uint64_t)i * count / k];
    size_t same = 0;
    while (same < kept &&
           memcmp(codes_of(means, seed), codes_of(means, means->seeds[same]), means->width) != 0)
      same++;
    if (same < kept) continue;
    decode(means, seed, centroids + kept * means->width);
    means->seeds[kept++] = seed;
  }
  means->members = members;
  means->member_count = count;
  means->centroids = centroids;
  means->k = kept;
  means->iteration = 0;
}

static void move_centroids(wg_kmeans *means) {
  const size_t width = means->width;
  for (size_t i = 0; i < means->k; i++) {
    if (means->counts[i] == 0) continue;
    float *centroid =
        memcpy(means->centroids + i * width, means->sums + i * width, width * sizeof *centroid);
    wg_divide(centroid, width, (float)means->counts[i]);
    wg_normalize(centroid, means->direction_columns);
  }
}

// Follows each centroid with the nearest that is left, so that lists which one query reads tend to
// be neighbours in the file.
static void chain_centroids(wg_kmeans *means) {
  const size_t width = means->width, bytes = width * sizeof(float);
  for (size_t left = means->k - 1; left > 1; left--) {
    float *next = means->centroids + (means->k - left) * width;
    const wg_neighbours found = wg_nearest_centroids(means, next - width, 1, next, NULL, left);
    float *nearest = next + (size_t)found.ids[0] * width;
    memcpy(means->row, nearest, bytes);
    memmove(nearest, next, bytes);
    memcpy(next, means->row, bytes);
  }
}

size_t wg_kmeans_step(wg_kmeans *means) {
  const size_t width = means->width, first = means->done;
  if (first == 0) {
    memset(means->sums, 0, means->k * width * sizeof *means->sums);
    memset(means->counts, 0, means->k * sizeof *means->counts);
  }
  const size_t count = (size_t)wg_min((int64_t)(means->member_count - first),
                                      STEP_PRODUCTS / (int64_t)((means->k + 32) * width) + 1);
  for (size_t i = first; i < first + count; i++) {
    decode(means, means->members[i], means->row);
    const wg_neighbours found =
        wg_nearest_centroids(means, means->row, 1, means->centroids, NULL, means->k);
    const size_t label = means->labels[i] = (uint32_t)found.ids[0];
    means->counts[label]++;
    wg_add_row(means->sums + label * width, means->row, width);
  }
  means->done += count;
  if (means->done < means->member_count) return count;
  means->done = 0;
  // The last iteration only labels, so that the labels are those of the final order.
  if (++means->iteration < WG_KMEANS_ITERATIONS) move_centroids(means);
  if (means->iteration == WG_KMEANS_ITERATIONS - 1) chain_centroids(means);
  return count;
}
