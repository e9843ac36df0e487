// k-means on some rows of an int8 sample, a little at a time. A centroid's first columns are a
// direction, and are kept at length 1.
#pragma once

#include "tensor/arena.h"

typedef struct {
  const wg_tensor *sample;
  size_t width, direction_columns;  // all the columns, and those of the direction

  const int64_t *members;  // the rows to cluster
  size_t member_count;
  float *centroids;  // ordered so that adjacent ones are close
  size_t k;
  uint32_t *labels;  // each member's centroid

  int iteration;
  size_t done;  // how many members this iteration has labelled
  float *sums, *row;
  uint32_t *counts;
  int64_t *seeds;
  void *workspace;
} wg_kmeans;

enum { WG_KMEANS_ITERATIONS = 6, WG_MAX_NEAREST = 16 };

// Makes the memory for any number of runs, each of at most `max_k` centroids.
wg_status wg_kmeans_allocate(wg_kmeans *means, wg_arena *arena, const wg_tensor *sample,
                             size_t direction_columns, size_t max_k);

// Starts a run on one member or more. It lowers `k` if members repeat.
void wg_kmeans_start(wg_kmeans *means, const int64_t *members, size_t count, float *centroids,
                     size_t k);

static inline bool wg_kmeans_done(const wg_kmeans *means) {
  return means->iteration == WG_KMEANS_ITERATIONS;
}

// Returns how many members it labelled.
size_t wg_kmeans_step(wg_kmeans *means);

// Some centroids, nearest first, with their squared distances.
typedef struct {
  size_t count;
  int32_t ids[WG_MAX_NEAREST];
  float distances[WG_MAX_NEAREST];
} wg_neighbours;

// Finds the `k` centroids nearest to a row, among `count` that are listed, or else the first.
wg_neighbours wg_nearest_centroids(const wg_kmeans *means, const float *row, size_t k,
                                   const float *centroids, const int64_t *among, size_t count);
