#include "index/shortlist.h"

#include <math.h>

#include "index/checksum.h"
#include "index/clusters.h"
#include "index/space.h"
#include "ops/distinct.h"
#include "ops/search.h"
#include "tensor/error.h"
#include "tensor/shape.h"

// At an effort of 1. These were chosen on sentence embeddings, also shifted and rescaled.
#define POSTINGS_BY_ROOT 20.0  // a query reads this many times the square root of the rows
#define MIN_POSTINGS_FOR_HIT 200.0
#define POSTINGS_FOR_KEPT 14.0
#define KEPT_FOR_READ 5.0
#define READS_AT_ONCE 100.0         // more would cost a round trip, even over HTTP/2
#define MIN_HITS 10.0               // the best row is no easier to find than the best ten
#define CONFIDENCE 1.8              // how many standard errors below the best a candidate may be
#define MAX_LIST_OVER_PLANNED 24.0  // only repeats make a list so long, and then its end is left

// The best row of a list lies nearer the query than its centroid, the more so if its rows are long.
#define OPTIMISM 0.15F

// ---- Choosing lists -----------------------------------------------------------------------------

static wg_status score_centroids(wg_shortlist *shortlist, const float *point, wg_arena *arena) {
  const wg_tensor centroids = wg_ivf_centroids(shortlist->index);
  const int64_t columns = centroids.shape.dims[1];
  uint8_t *workspace;
  WG_TAKE(arena, workspace, (int64_t)wg_search_workspace(WG_FLOAT32, 1, (double)columns, 1));
  WG_TAKE(arena, shortlist->dots, centroids.shape.dims[0]);
  wg_search search = wg_search_of_one(WG_METRIC_DOT, (size_t)columns, 1);
  wg_search_start(&search, &(wg_tensor){WG_FLOAT32, {1, {columns}}, .data = (void *)point},
                  workspace);
  wg_search_estimate(&search, &centroids, shortlist->dots);
  return WG_OK;
}

// Gives the share of a list's own rows that may be found, which is 0 if it has none.
static double allowed_share(const wg_shortlist *shortlist, size_t list) {
  const wg_allowed_rows allowed = shortlist->allowed;
  const int64_t first = shortlist->index->lists[list].first_row;
  const int64_t end = shortlist->index->lists[list + 1].first_row;
  if (first == end || !allowed.positions) return first < end;
  return (double)(wg_count_below(allowed.positions, allowed.count, end) -
                  wg_count_below(allowed.positions, allowed.count, first)) /
         (double)(end - first);
}

// A list ranks as a row would that has its centroid's direction and its rows' length and prior.
static void rank_lists(const wg_shortlist *shortlist, wg_hit *ranks, size_t count) {
  const wg_ivf *index = shortlist->index;
  wg_best_clear(ranks, count);
  for (uint32_t list = 0; list < index->list_count; list++) {
    const wg_ivf_route route = index->routes[list];
    const float along =
        route.centroid_length > 0 ? shortlist->dots[list] / route.centroid_length : 0;
    const float merit = (along + OPTIMISM * shortlist->query_length) * route.length +
                        shortlist->estimator.weight * route.prior;
    if (!(merit < ranks[0].merit) && allowed_share(shortlist, list) > 0)
      wg_best_offer(ranks, count, (wg_hit){merit, .id = list});
  }
  wg_best_sort(ranks, count);
}

// Takes the best lists until they have about `wanted` postings of rows that may be found.
static wg_status choose_probes(wg_shortlist *shortlist, double wanted, wg_arena *arena) {
  const wg_ivf *index = shortlist->index;
  const double lists = (double)index->list_count;
  const double mean = fmax((double)index->posting_count / lists, 1);
  const double planned = 2 * (double)index->row_count / fmax((double)wg_max_lists(index), 1);
  const double max_length = fmax(MAX_LIST_OVER_PLANNED * planned, wanted / 4);
  const size_t max_probes =
      (size_t)(shortlist->allowed.positions ? lists : fmin(1.5 * wanted / mean + 4, lists));
  wg_hit *ranks;
  int64_t *chosen;
  WG_TAKE(arena, ranks, (int64_t)max_probes);
  WG_TAKE(arena, chosen, 2 * (int64_t)max_probes);
  WG_TAKE(arena, shortlist->probes, (int64_t)max_probes);
  rank_lists(shortlist, ranks, max_probes);
  size_t count = 0;
  for (; count < max_probes && ranks[count].id < index->list_count && wanted > 0; count++) {
    const size_t list = ranks[count].id;
    chosen[count] = (int64_t)list;
    wanted -= fmin(wg_list_length(index, list), max_length) * allowed_share(shortlist, list);
  }
  shortlist->probe_count = wg_sort_distinct(chosen, count, (int64_t)index->list_count);
  for (size_t i = 0; i < count; i++) {
    const uint32_t list = (uint32_t)chosen[i];
    shortlist->probes[i] =
        (wg_probe){list, (uint32_t)fmin(wg_list_length(index, list), max_length)};
    shortlist->posting_count += shortlist->probes[i].count;
  }
  return WG_OK;
}

wg_status wg_shortlist_start(wg_shortlist *shortlist, const wg_ivf *index, wg_vector query,
                             wg_allowed_rows allowed, size_t k, double effort, wg_arena *arena) {
  const size_t columns = wg_ivf_columns(index);
  *shortlist = (wg_shortlist){index, allowed, k, .estimator.bytes = columns / 8};
  float *point;
  WG_TAKE(arena, point, (int64_t)columns);
  WG_TAKE(arena, shortlist->estimator.tables, (int64_t)columns / 8);
  const float weight = wg_point_of_query(index, query, point);
  shortlist->query_length = (float)sqrt(wg_sums(point, point, columns).squares);
  wg_estimator_start(&shortlist->estimator, point, weight);
  WG_TRY(score_centroids(shortlist, point, arena));

  const double usual = fmax(POSTINGS_BY_ROOT * sqrt((double)allowed.count),
                            MIN_POSTINGS_FOR_HIT * fmax((double)k, MIN_HITS));
  const double wanted = fmax(usual * effort, 4 * (double)k);
  // Twice `k` postings are of at least `k` rows.
  const double capacity =
      fmin(fmax(wanted / POSTINGS_FOR_KEPT, 2 * (double)k), 2 * (double)allowed.count);
  shortlist->capacity = (size_t)capacity;
  shortlist->confidence = (float)(CONFIDENCE * sqrt(sqrt(effort)));
  WG_TAKE(arena, shortlist->best, (int64_t)capacity);
  WG_TAKE(arena, shortlist->errors, (int64_t)capacity);
  wg_best_clear(shortlist->best, shortlist->capacity);
  return choose_probes(shortlist, wanted, arena);
}

// ---- Reading them -------------------------------------------------------------------------------

static bool is_allowed(wg_allowed_rows allowed, uint32_t position) {
  return !allowed.positions || wg_has_value(allowed.positions, allowed.count, position);
}

wg_status wg_shortlist_add(wg_shortlist *shortlist, wg_probe probe, const uint8_t *postings) {
  const wg_ivf *index = shortlist->index;
  const wg_ivf_list *list = &index->lists[probe.list];
  const size_t bytes = wg_posting_bytes(index);
  const float dot = shortlist->dots[probe.list], length = index->routes[probe.list].centroid_length;
  const float overlap = length * length > 0 ? dot / (length * length) : 0;
  const float query_squares = shortlist->query_length * shortlist->query_length;
  const float rest = sqrtf(fmaxf(query_squares - overlap * dot, 0));
  const uint32_t checksum = wg_postings_checksum(index, list->first_posting, postings, probe.count);
  uint32_t max_position = 0;
  for (uint32_t i = 0; i < probe.count; i++, postings += bytes) {
    const wg_posting_head *head = (const wg_posting_head *)postings;
    const float merit = dot + wg_estimate_posting(&shortlist->estimator, head, overlap);
    if (head->position > max_position) max_position = head->position;
    if (merit < shortlist->best[0].merit || !is_allowed(shortlist->allowed, head->position))
      continue;
    const uint32_t slot = shortlist->best[0].slot;
    if (wg_best_offer(shortlist->best, shortlist->capacity, (wg_hit){merit, .id = head->position}))
      shortlist->errors[slot] = wg_standard_error(head, rest);
  }
  const bool is_whole = probe.count == wg_list_length(index, probe.list);
  WG_REQUIRE(max_position < index->row_count &&
                 (!is_whole || wg_checksums_match(list->checksum, checksum)),
             WG_BAD_FILE, "the index is damaged, in the postings of list %lld",
             (long long)probe.list);
  return WG_OK;
}

// ---- Choosing candidates ------------------------------------------------------------------------

// Takes those of the first `count` hits that may be among the best. Where estimates are sharp, they
// are few.
static size_t candidates_among(const wg_shortlist *shortlist, size_t count, int64_t *positions) {
  const int64_t rows = shortlist->index->row_count;
  const wg_hit *best = shortlist->best;
  const double threshold = best[2 * shortlist->k - 1].merit;
  size_t taken = 0;
  for (const wg_hit *hit = best; hit < best + count && hit->id < rows; hit++) {
    if (!(hit->merit + shortlist->confidence * shortlist->errors[hit->slot] < threshold))
      positions[taken++] = hit->id;
  }
  return wg_sort_distinct(positions, taken, rows);
}

size_t wg_shortlist_finish(wg_shortlist *shortlist, int64_t max_gap, int64_t *positions) {
  const int64_t reach = max_gap / (int64_t)wg_ivf_row_bytes(shortlist->index) + 1;
  const double max_reads = fmax(READS_AT_ONCE, (double)shortlist->capacity / KEPT_FOR_READ);
  wg_best_sort(shortlist->best, shortlist->capacity);
  for (size_t hits = shortlist->capacity;; hits -= hits / 8) {
    const size_t count = candidates_among(shortlist, hits, positions);
    size_t reads = 1;
    for (size_t i = 1; i < count; i++) reads += positions[i] - positions[i - 1] > reach;
    if ((double)reads <= max_reads || hits - hits / 8 < 2 * shortlist->k) return count;
  }
}
