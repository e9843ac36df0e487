#include "index/shortlist.h"

#include <math.h>

#include "index/checksum.h"
#include "index/space.h"
#include "ops/distinct.h"
#include "ops/search.h"
#include "tensor/error.h"
#include "tensor/shape.h"

// At an effort of 1. These were chosen on sentence embeddings, also shifted and rescaled.
#define POSTINGS_PER_SQRT_ROWS 20.0
#define MIN_POSTINGS_PER_HIT 200.0
#define MIN_HITS 10.0  // the best row is no easier to find than the best ten
#define CONFIDENCE 1.8

// These bound the candidates where estimates are vague.
#define POSTINGS_PER_CANDIDATE 3.0
#define CANDIDATES_PER_READ 23.0
#define READS_AT_ONCE 100.0  // more would cost a round trip, even over HTTP/2

// The best row of a list lies nearer the query than its centroid, the more so if its rows are long.
#define OPTIMISM 0.15F

typedef struct wg_contender {
  float estimate, error;
  uint32_t position;
} contender;

// ---- Choosing lists -----------------------------------------------------------------------------

static wg_status score_centroids(wg_shortlist *shortlist, const float *point, wg_arena *arena) {
  const wg_tensor centroids = wg_ivf_centroids(shortlist->index);
  const int64_t columns = centroids.shape.dims[1];
  const wg_tensor query = {WG_FLOAT32, {1, {columns}}, .data = (void *)point};
  uint8_t *workspace;
  WG_TAKE(arena, workspace, (int64_t)wg_search_workspace(WG_FLOAT32, 1, (double)columns, 1));
  WG_TAKE(arena, shortlist->dots, centroids.shape.dims[0]);
  wg_search search = wg_search_of_one(WG_METRIC_DOT, (size_t)columns, 1);
  wg_search_start(&search, &query, workspace);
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
    const wg_list_means means = index->means[list];
    const float length = index->centroid_lengths[list];
    const float along = length > 0 ? shortlist->dots[list] / length : 0;
    const float merit = (along + OPTIMISM * shortlist->query_length) * means.length +
                        shortlist->estimator.weight * means.prior;
    if (!(merit < ranks[0].merit) && allowed_share(shortlist, list) > 0)
      wg_best_offer(ranks, count, (wg_hit){merit, .id = list});
  }
  wg_best_sort(ranks, count);
}

uint32_t wg_probe_length(const wg_shortlist *shortlist, size_t list) {
  const wg_ivf_list *own = &shortlist->index->lists[list];
  return (shortlist->reads_repeats ? own[1].first_posting : own->first_repeat) - own->first_posting;
}

// Takes the best lists until they have about `wanted` postings of rows that may be found. No list
// counts for more than a quarter, or one of many near copies would shut out all the others.
static wg_status choose_probes(wg_shortlist *shortlist, double wanted, wg_arena *arena) {
  const wg_ivf *index = shortlist->index;
  const double lists = (double)index->list_count;
  const double mean = fmax((double)index->posting_count / lists, 1);
  const size_t max_probes =
      (size_t)(shortlist->allowed.positions ? lists : fmin(1.5 * wanted / mean + 4, lists));
  wg_hit *ranks;
  WG_TAKE(arena, ranks, (int64_t)max_probes);
  WG_TAKE(arena, shortlist->probes, 2 * (int64_t)max_probes);
  rank_lists(shortlist, ranks, max_probes);
  size_t count = 0;
  for (double seen = 0; count < max_probes && ranks[count].id < lists && seen < wanted; count++) {
    const size_t list = ranks[count].id;
    const uint32_t length = wg_probe_length(shortlist, list);
    shortlist->probes[count] = (int64_t)list;
    shortlist->posting_count += length;
    seen += fmin(length * allowed_share(shortlist, list), fmax(wanted / 4, 4 * mean));
  }
  shortlist->probe_count = wg_sort_distinct(shortlist->probes, count, (int64_t)index->list_count);
  return WG_OK;
}

wg_status wg_shortlist_start(wg_shortlist *shortlist, const wg_ivf *index, wg_vector query,
                             wg_allowed_rows allowed, size_t k, double effort, wg_arena *arena) {
  const size_t columns = wg_ivf_columns(index);
  *shortlist = (wg_shortlist){index,
                              allowed,
                              k,
                              allowed.positions || k > WG_COPIES_BEFORE_REPEATS,
                              .estimator.bytes = columns / 8,
                              .confidence = (float)(CONFIDENCE * sqrt(sqrt(effort)))};
  float *point;
  WG_TAKE(arena, point, (int64_t)columns);
  WG_TAKE(arena, shortlist->estimator.tables, (int64_t)columns / 8);
  const float weight = wg_point_of_query(index, query, point);
  shortlist->query_length = wg_length_of(point, columns);
  wg_estimator_start(&shortlist->estimator, point, weight);
  WG_TRY(score_centroids(shortlist, point, arena));

  const double usual = fmax(POSTINGS_PER_SQRT_ROWS * sqrt((double)allowed.count),
                            MIN_POSTINGS_PER_HIT * fmax((double)k, MIN_HITS));
  const double wanted = fmax(usual * effort, 4 * (double)k);
  shortlist->max_candidates =
      2 * k + (size_t)fmin(wanted / POSTINGS_PER_CANDIDATE, 2 * (double)allowed.count);
  return choose_probes(shortlist, wanted, arena);
}

// ---- Reading them -------------------------------------------------------------------------------

wg_status wg_shortlist_allocate(wg_shortlist *shortlist, wg_arena *arena) {
  WG_TAKE(arena, shortlist->contenders, shortlist->posting_count);
  WG_TAKE(arena, shortlist->leaders, 2 * (int64_t)shortlist->k);
  wg_best_clear(shortlist->leaders, 2 * shortlist->k);
  return WG_OK;
}

static bool is_sound(const wg_ivf *index, const wg_ivf_list *list, const uint8_t *postings,
                     uint32_t count) {
  const uint32_t before_repeats = list->first_repeat - list->first_posting;
  const uint32_t sum = list->checksum + (count > before_repeats ? list->repeats_checksum : 0);
  bool sound =
      wg_checksums_match(sum, wg_postings_checksum(index, list->first_posting, postings, count));
  for (uint32_t i = 0; i < count; i++, postings += wg_posting_bytes(index)) {
    sound &= ((const wg_posting_head *)postings)->position < index->row_count;
  }
  return sound;
}

static bool is_allowed(wg_allowed_rows allowed, uint32_t position) {
  return !allowed.positions || wg_has_value(allowed.positions, allowed.count, position);
}

wg_status wg_shortlist_add(wg_shortlist *shortlist, size_t list, const uint8_t *postings) {
  const wg_ivf *index = shortlist->index;
  const uint32_t count = wg_probe_length(shortlist, list);
  WG_REQUIRE(is_sound(index, &index->lists[list], postings, count), WG_BAD_FILE,
             "the index is damaged, in the postings of list %zu", list);
  const float dot = shortlist->dots[list], length = index->centroid_lengths[list];
  const float projection = length * length > 0 ? dot / (length * length) : 0;
  const float query_squares = shortlist->query_length * shortlist->query_length;
  const float orthogonal = sqrtf(fmaxf(query_squares - projection * dot, 0));
  for (uint32_t i = 0; i < count; i++, postings += wg_posting_bytes(index)) {
    const wg_posting_head *head = (const wg_posting_head *)postings;
    const contender row = {dot + wg_estimate_posting(&shortlist->estimator, head, projection),
                           wg_standard_error(head, orthogonal), head->position};
    if (row.estimate + shortlist->confidence * row.error < shortlist->leaders[0].merit) continue;
    if (!is_allowed(shortlist->allowed, row.position)) continue;
    shortlist->contenders[shortlist->contender_count++] = row;
    wg_best_offer(shortlist->leaders, 2 * shortlist->k, (wg_hit){row.estimate, .id = row.position});
  }
  return WG_OK;
}

// ---- Choosing candidates ------------------------------------------------------------------------

// Takes the leaders, and the rows that may yet beat the worst of them. Where estimates are sharp,
// those are few. It gives 0 if they are more than `max_candidates`.
static size_t candidates_within(const wg_shortlist *shortlist, float confidence,
                                int64_t *positions) {
  const int64_t rows = shortlist->index->row_count;
  size_t count = 0;
  for (size_t i = 0; i < 2 * shortlist->k; i++) {
    if (shortlist->leaders[i].id < rows) positions[count++] = shortlist->leaders[i].id;
  }
  for (size_t i = 0; confidence > 0 && i < shortlist->contender_count; i++) {
    const contender row = shortlist->contenders[i];
    if (!(row.estimate + confidence * row.error > shortlist->leaders[0].merit)) continue;
    if (count == shortlist->max_candidates) return 0;
    positions[count++] = row.position;
  }
  return wg_sort_distinct(positions, count, rows);
}

// Lowers the confidence in steps, while there are too many candidates or reads.
size_t wg_shortlist_finish(const wg_shortlist *shortlist, int64_t max_gap, int64_t *positions) {
  enum { STEPS = 16 };
  const int64_t reach = max_gap / (int64_t)wg_ivf_row_bytes(shortlist->index) + 1;
  const double max_reads =
      fmax(READS_AT_ONCE, (double)shortlist->max_candidates / CANDIDATES_PER_READ);
  for (int step = STEPS; step > 0; step--) {
    const size_t count =
        candidates_within(shortlist, shortlist->confidence * (float)step / (float)STEPS, positions);
    size_t reads = 1;
    for (size_t i = 1; i < count; i++) reads += positions[i] - positions[i - 1] > reach;
    if (count > 0 && (double)reads <= max_reads) return count;
  }
  return candidates_within(shortlist, 0, positions);
}
