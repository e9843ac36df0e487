#include "index/search.h"

#include <math.h>

#include "index/checksum.h"
#include "index/stored_rows.h"
#include "ops/distinct.h"
#include "ops/execute/query.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

enum {
  REQUEST_BYTES = 3 << 10,  // what a request is taken to cost, besides its own bytes
  PAGE_POSITIONS = 256,     // positions come in pages, which a cache can serve to other searches
  RUN_BYTES = 256 << 10,    // and consecutive rows in runs
  MAX_SCAN_ROUND_BYTES = 8 << 20,
};

typedef struct wg_ivf_stage {
  wg_range (*locate)(const wg_ivf_search *search, size_t item);
  wg_status (*use)(wg_ivf_search *search, size_t item, const uint8_t *bytes);
  wg_status (*end)(wg_ivf_search *search);  // starts the next stage, unless it is NULL
} stage;

static const stage POSITIONS, LISTS, CANDIDATES, RUNS, RECORDS;

static wg_status start_stage(wg_ivf_search *search, const stage *next, int64_t *items,
                             size_t count) {
  search->stage = next;
  search->items = items;
  search->item_count = count;
  search->first = search->end = 0;
  return WG_OK;
}

// ---- Records ------------------------------------------------------------------------------------

static const wg_row_head *head_of_hit(const wg_ivf_search *search, size_t hit) {
  return &search->heads[search->search.queries->best[hit].slot];
}

// An item is a record's offset times the number of hits, plus its hit, so items sort by offset.
static size_t hit_of(const wg_ivf_search *search, size_t item) {
  return (size_t)(search->items[item] % (int64_t)search->count);
}

static wg_status start_records(wg_ivf_search *search) {
  const wg_ivf *index = search->index;
  wg_arena *arena = &search->job.arena;
  const size_t count = search->count = search->search.k;
  int64_t *items, bytes = 0;
  WG_TAKE(arena, items, 2 * (int64_t)count);
  WG_TAKE(arena, search->ids, (int64_t)count);
  WG_TAKE(arena, search->scores, (int64_t)count);
  WG_TAKE(arena, search->record_ends, (int64_t)count);
  wg_search_finish(&search->search, search->ids, search->scores);
  size_t wanted = 0;
  for (size_t hit = 0; hit < count; hit++) {
    const wg_row_head *head = head_of_hit(search, hit);
    bytes += head->record_length;
    search->record_ends[hit] = (uint32_t)bytes;
    if (head->record_length > 0)
      items[wanted++] = (int64_t)head->record_offset * (int64_t)count + (int64_t)hit;
  }
  WG_REQUIRE(bytes <= index->record_bytes, WG_BAD_FILE,
             "the index is damaged: its records overlap");
  WG_TAKE(arena, search->records, bytes);
  wg_sort_distinct(items, wanted, wg_min(index->record_bytes, UINT32_MAX) * (int64_t)count);
  return start_stage(search, &RECORDS, items, wanted);
}

static wg_range locate_record(const wg_ivf_search *search, size_t item) {
  const wg_row_head *head = head_of_hit(search, hit_of(search, item));
  return wg_ivf_range(search->index, WG_IVF_RECORDS, head->record_offset, head->record_length);
}

static wg_status use_record(wg_ivf_search *search, size_t item, const uint8_t *bytes) {
  const size_t hit = hit_of(search, item);
  const wg_row_head *head = head_of_hit(search, hit);
  WG_REQUIRE(
      wg_checksums_match(head->record_checksum, wg_checksum(head->id, bytes, head->record_length)),
      WG_BAD_FILE, "the index is damaged, in the record of row %lld", (long long)head->id);
  memcpy(search->records + search->record_ends[hit] - head->record_length, bytes,
         head->record_length);
  return WG_OK;
}

// ---- Rows ---------------------------------------------------------------------------------------

static wg_status score(wg_ivf_search *search, int64_t position, const uint8_t *stored) {
  wg_row_head head;
  WG_TRY(wg_read_stored_row(search->index, stored, (uint32_t)position, &head, search->row));
  WG_REQUIRE(
      !search->allowed_ids || wg_has_value(search->allowed_ids, search->allowed_count, head.id),
      WG_BAD_FILE, "the index is damaged, in its positions");
  const int64_t slot = wg_search_offer(&search->search, search->row, head.id);
  if (slot >= 0) search->heads[slot] = head;
  return WG_OK;
}

static wg_range locate_candidate(const wg_ivf_search *search, size_t item) {
  return wg_ivf_range(search->index, WG_IVF_ROWS, search->items[item], 1);
}

static wg_status use_candidate(wg_ivf_search *search, size_t item, const uint8_t *bytes) {
  return score(search, search->items[item], bytes);
}

static int64_t run_rows(const wg_ivf *index) {
  return RUN_BYTES / (int64_t)wg_ivf_row_bytes(index) + 1;
}

static wg_range locate_run(const wg_ivf_search *search, size_t item) {
  const wg_ivf *index = search->index;
  const int64_t first = (int64_t)item * run_rows(index);
  return wg_ivf_range(index, WG_IVF_ROWS, first, wg_min(run_rows(index), index->row_count - first));
}

static wg_status use_run(wg_ivf_search *search, size_t item, const uint8_t *bytes) {
  const uint8_t *end = bytes + locate_run(search, item).length;
  for (int64_t position = (int64_t)item * run_rows(search->index); bytes < end; position++) {
    WG_TRY(score(search, position, bytes));
    bytes += wg_ivf_row_bytes(search->index);
  }
  return WG_OK;
}

static wg_status start_all_rows(wg_ivf_search *search) {
  const wg_ivf *index = search->index;
  if (search->allowed)
    return start_stage(search, &CANDIDATES, search->allowed, search->allowed_count);
  search->round_bytes = wg_min(search->round_bytes, MAX_SCAN_ROUND_BYTES);
  const int64_t runs = (index->row_count + run_rows(index) - 1) / run_rows(index);
  return start_stage(search, &RUNS, NULL, (size_t)runs);
}

// ---- Lists --------------------------------------------------------------------------------------

// Counts in bytes. Rows that are many lie close together, and share requests.
static double cost_of_rows(const wg_ivf *index, size_t count) {
  const double row_bytes = (double)wg_ivf_row_bytes(index);
  return fmin((double)count * (row_bytes + (double)REQUEST_BYTES),
              (double)index->row_count * row_bytes);
}

static wg_status start_lists(wg_ivf_search *search) {
  const wg_ivf *index = search->index;
  wg_shortlist *shortlist = &search->shortlist;
  if (index->list_count == 0 || isinf(search->effort)) return start_all_rows(search);
  WG_TRY(wg_shortlist_start(shortlist, index, search->search.queries->exact,
                            (wg_allowed_rows){search->allowed, search->allowed_count},
                            search->search.k, search->effort, &search->job.arena));
  // Candidates are usually a small part of the most that there may be.
  const double cost = (double)shortlist->posting_count * (double)wg_posting_bytes(index) +
                      (double)(shortlist->probe_count * REQUEST_BYTES) +
                      cost_of_rows(index, shortlist->max_candidates / 16);
  if (cost >= cost_of_rows(index, search->allowed_count)) return start_all_rows(search);
  WG_TRY(wg_shortlist_allocate(shortlist, &search->job.arena));
  return start_stage(search, &LISTS, shortlist->probes, shortlist->probe_count);
}

static wg_range locate_list(const wg_ivf_search *search, size_t item) {
  const wg_ivf *index = search->index;
  const size_t list = (size_t)search->items[item];
  return wg_ivf_range(index, WG_IVF_POSTINGS, index->lists[list].first_posting,
                      wg_probe_length(&search->shortlist, list));
}

static wg_status use_list(wg_ivf_search *search, size_t item, const uint8_t *bytes) {
  return wg_shortlist_add(&search->shortlist, (size_t)search->items[item], bytes);
}

static wg_status end_lists(wg_ivf_search *search) {
  int64_t *positions;
  WG_TAKE(&search->job.arena, positions, 2 * (int64_t)search->shortlist.max_candidates);
  const size_t count = wg_shortlist_finish(&search->shortlist, REQUEST_BYTES, positions);
  return count < search->search.k ? start_all_rows(search)
                                  : start_stage(search, &CANDIDATES, positions, count);
}

// ---- Positions ----------------------------------------------------------------------------------

// An item is where a page's ids start among the allowed ones. One more says where the last end.
static wg_status start_positions(wg_ivf_search *search) {
  const int64_t *ids = search->allowed_ids;
  const size_t count = search->allowed_count;
  int64_t *items;
  WG_TAKE(&search->job.arena, items, (int64_t)count + 1);
  WG_TAKE(&search->job.arena, search->allowed, 2 * (int64_t)count);
  size_t pages = 0;
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || ids[i] / PAGE_POSITIONS != ids[i - 1] / PAGE_POSITIONS)
      items[pages++] = (int64_t)i;
  }
  items[pages] = (int64_t)count;
  return start_stage(search, &POSITIONS, items, pages);
}

static wg_range locate_page(const wg_ivf_search *search, size_t item) {
  const wg_ivf *index = search->index;
  const int64_t first = search->allowed_ids[search->items[item]] / PAGE_POSITIONS * PAGE_POSITIONS;
  return wg_ivf_range(index, WG_IVF_POSITIONS, first,
                      wg_min(PAGE_POSITIONS, index->row_count - first));
}

static wg_status use_page(wg_ivf_search *search, size_t item, const uint8_t *bytes) {
  for (int64_t i = search->items[item]; i < search->items[item + 1]; i++) {
    search->allowed[i] = ((const uint32_t *)bytes)[search->allowed_ids[i] % PAGE_POSITIONS];
    WG_REQUIRE(search->allowed[i] < search->index->row_count, WG_BAD_FILE,
               "the index is damaged, in its positions");
  }
  return WG_OK;
}

static wg_status end_positions(wg_ivf_search *search) {
  const size_t count = search->allowed_count;
  WG_REQUIRE(wg_sort_distinct(search->allowed, count, search->index->row_count) == count,
             WG_BAD_FILE, "the index is damaged, in its positions");
  return start_lists(search);
}

// ---- The job ------------------------------------------------------------------------------------

static const stage POSITIONS = {locate_page, use_page, end_positions};
static const stage LISTS = {locate_list, use_list, end_lists};
static const stage CANDIDATES = {locate_candidate, use_candidate, start_records};
static const stage RUNS = {locate_run, use_run, start_records};
static const stage RECORDS = {locate_record, use_record, NULL};

static wg_status want_items(wg_ivf_search *search) {
  const stage *now = search->stage;
  int64_t bytes = 0;
  do {
    bytes += now->locate(search, search->end++).length;
  } while (search->end < search->item_count && bytes < search->round_bytes);
  WG_TAKE(&search->job.scratch, search->bytes, bytes);
  uintptr_t address = (uintptr_t)search->bytes;
  for (size_t item = search->first; item < search->end; item++) {
    const wg_range range = now->locate(search, item);
    WG_TRY(wg_job_add(&search->job, 0, range, address));
    address += (uintptr_t)range.length;
  }
  return WG_OK;
}

static wg_status step(wg_job *job) {
  wg_ivf_search *search = (wg_ivf_search *)job;
  const stage *now = search->stage;
  for (const uint8_t *bytes = search->bytes; search->first < search->end; search->first++) {
    WG_TRY(now->use(search, search->first, bytes));
    bytes += now->locate(search, search->first).length;
  }
  wg_arena_free(&job->scratch);
  if (search->end < search->item_count) return want_items(search);
  job->done = !now->end;
  return job->done ? WG_OK : now->end(search);
}

int64_t wg_ivf_search_reads(const wg_ivf_search *search, int64_t reads) {
  const wg_ivf *index = search->index;
  const stage *now = search->stage;
  // Records are few, and need no more than a read each.
  if (now != &RECORDS && index->has_records)
    reads -= wg_max(wg_min((int64_t)search->search.k, reads / 5), 1);
  const int64_t stages_left = now == &POSITIONS ? 3 : now == &LISTS ? 2 : 1;
  return search->end < search->item_count ? 1 : wg_max(reads / stages_left, 1);
}

// ---- Beginning ----------------------------------------------------------------------------------

static wg_status read_query(wg_ivf_search *search, const wg_ivf_request *request) {
  const wg_ivf *index = search->index;
  const wg_shape *shape = &request->query->shape;
  const int64_t width = (int64_t)index->width;
  WG_REQUIRE(wg_shape_equal(shape, &(wg_shape){1, {width}}) ||
                 wg_shape_equal(shape, &(wg_shape){2, {1, width}}),
             WG_INVALID_ARGUMENT, "the query is %s, but must be one vector of width %zu",
             wg_shape_text(shape), index->width);
  const wg_tensor table = {WG_FLOAT32, .shape = {2, {(int64_t)search->allowed_count, width}}};
  WG_TRY(wg_search_plan(&search->search, &table, request->query, index->metric, request->k));
  WG_TRY(wg_check_memory(request->query, "the query"));
  uint8_t *workspace;
  WG_TAKE(&search->job.arena, workspace, (int64_t)search->search.workspace_bytes);
  wg_search_start(&search->search, request->query, workspace);
  return WG_OK;
}

static wg_status read_ids(wg_ivf_search *search, const wg_tensor *ids) {
  size_t bytes;
  WG_TRY(wg_check_search_ids(ids, &bytes));
  WG_TRY(wg_check_memory(ids, "the ids"));
  WG_TAKE(&search->job.arena, search->allowed_ids, (int64_t)(bytes / sizeof(int64_t)));
  return wg_distinct_ids(ids, search->index->row_count, search->allowed_ids,
                         &search->allowed_count);
}

// Every row scores the same for a query that has NaN, or no direction, so the lowest ids win.
static wg_status allow_first_ids(wg_ivf_search *search) {
  search->allowed_count = search->search.k;
  search->effort = INFINITY;
  if (search->allowed_ids) return WG_OK;
  WG_TAKE(&search->job.arena, search->allowed_ids, (int64_t)search->allowed_count);
  for (size_t i = 0; i < search->allowed_count; i++) search->allowed_ids[i] = (int64_t)i;
  return WG_OK;
}

wg_status wg_ivf_search_begin(wg_ivf_search *search, const wg_ivf *index,
                              const wg_ivf_request *request) {
  *search = (wg_ivf_search){wg_job_of(step), .index = index, .effort = request->effort,
                            .round_bytes = request->round_bytes,
                            .allowed_count = (size_t)index->row_count};
  search->job.max_gap = REQUEST_BYTES;
  WG_REQUIRE(request->effort > 0, WG_INVALID_ARGUMENT, "effort must be above 0");
  if (request->ids) WG_TRY(read_ids(search, request->ids));
  WG_TRY(read_query(search, request));
  WG_TAKE(&search->job.arena, search->heads, (int64_t)search->search.k);
  WG_TAKE(&search->job.arena, search->row, (int64_t)index->width);
  if (search->search.k == 0) return start_records(search);

  const double length = search->search.queries->length;
  if (isnan(length) || (length == 0 && index->metric != WG_METRIC_L2))
    WG_TRY(allow_first_ids(search));
  // An infinity leaves nothing to estimate by.
  if (isinf(length)) search->effort = INFINITY;
  return search->allowed_ids ? start_positions(search) : start_lists(search);
}
