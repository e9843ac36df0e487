#include "index/open.h"

#include <math.h>

#include "index/checksum.h"
#include "index/space.h"
#include "tensor/error.h"

static bool is_sound(const wg_ivf *index) {
  const wg_ivf_list *end = index->lists + index->list_count;
  bool sound = wg_checksums_match(*index->checksum, wg_resident_checksum(index)) &&
               end->first_row == index->row_count && end->first_posting == index->posting_count &&
               isnormal(*index->spread);
  for (const wg_ivf_list *list = index->lists; list < end; list++) {
    sound &= list->first_row <= list[1].first_row && list->first_posting <= list->first_repeat &&
             list->first_repeat <= list[1].first_posting;
  }
  for (size_t i = 0; i < index->width; i++) sound &= isfinite(index->origin[i]) != 0;
  return sound;
}

static wg_status measure_centroids(wg_ivf *index, wg_arena *arena) {
  const size_t columns = wg_ivf_columns(index);
  float *centroid;
  WG_TAKE(arena, centroid, (int64_t)columns);
  WG_TAKE(arena, index->centroid_lengths, (int64_t)index->list_count);
  for (size_t list = 0; list < index->list_count; list++) {
    wg_decode_centroid(index, list, centroid);
    index->centroid_lengths[list] = wg_length_of(centroid, columns);
  }
  return WG_OK;
}

static wg_status step(wg_job *job) {
  wg_ivf *index = &((wg_ivf_open *)job)->index;
  if (job->started) {
    WG_REQUIRE(is_sound(index), WG_BAD_FILE, "the index is damaged, in its centroids or lists");
    job->done = true;
    return measure_centroids(index, &job->arena);
  }
  for (wg_ivf_tensor tensor = 0; tensor < WG_IVF_POSITIONS; tensor++) {
    WG_TRY(wg_job_add(job, 0, wg_ivf_whole(index, tensor), (uintptr_t)index->resident[tensor]));
  }
  return WG_OK;
}

wg_status wg_ivf_open_begin(wg_ivf_open *open, const wg_directory *file) {
  *open = (wg_ivf_open){.job = wg_job_of(step)};
  WG_TRY(wg_ivf_describe(&open->index, file));
  return wg_ivf_allocate(&open->index, &open->job.arena);
}
