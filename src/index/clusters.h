// Choosing the lists of an index, and each point's two.
//
// Clustering has two levels, so that its cost for a row hardly grows with the table: a sample is
// split into regions, and each region into lists. What is clustered is a point's features: its
// direction, and with less weight its length and its prior. Rows that are long, or score high for
// most queries, then get lists of their own.
#pragma once

#include "index/kmeans.h"
#include "index/layout.h"

typedef struct {
  const wg_ivf *index;
  wg_tensor sample;  // features, as int8
  wg_kmeans means;
  float *features;  // of the latest point

  float *region_centroids, *centroids;
  size_t region_count;
  size_t *first_lists;      // of each region, and then the number of lists
  size_t runs;              // of k-means so far: one for the regions, and one for each region
  uint32_t *regions;        // of each row of the sample
  int64_t *members, *near;  // a region's rows of the sample; the lists near a point
  int64_t labelled;         // for progress
} wg_clusters;

// How many rows a sample should have, and how many lists it can then train at most.
size_t wg_sample_rows(const wg_ivf *index);
size_t wg_max_lists(const wg_ivf *index);

// The sample goes in `sample_arena`, which may be freed after training.
wg_status wg_clusters_allocate(wg_clusters *clusters, const wg_ivf *index, wg_arena *arena,
                               wg_arena *sample_arena);

void wg_clusters_sample(wg_clusters *clusters, size_t row, const float *point, float prior);

// Trains a little, and returns whether there is more to do.
bool wg_clusters_train(wg_clusters *clusters);

// Of training, from 0 to 1. Each row of the sample is in two runs.
static inline double wg_clusters_progress(const wg_clusters *clusters) {
  return (double)clusters->labelled /
         (double)(clusters->sample.shape.dims[0] * 2 * WG_KMEANS_ITERATIONS);
}

// How many lists training has made.
static inline size_t wg_clusters_lists(const wg_clusters *clusters) {
  return clusters->first_lists[clusters->region_count];
}

// In place of a second list: the point is so near its first centroid that it needs none.
#define WG_NO_LIST UINT32_MAX

typedef struct {
  uint32_t first, second;
} wg_list_pair;

wg_list_pair wg_clusters_assign(wg_clusters *clusters, const float *point, float prior);
