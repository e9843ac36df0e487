// The exports that drive every job, and the job that runs a plan on a table outside linear memory.
#include "abi/core/jobs.h"

#include "fetch/lookup.h"
#include "tensor/error.h"
#include "tensor/tensor.h"

// ---- Any job ------------------------------------------------------------------------------------

wg_status wg_check_job(const wg_held_job *job) {
  return WG_CHECK(JOB, job);
}

WG_EXPORT(const wg_pieces *, job_next)(wg_held_job *held) {
  WG_TRY_HANDLE(wg_check_job(held));
  if (held->status == WG_OK) held->status = wg_job_next(held->job);
  return held->status == WG_OK && !held->job->done ? held->job->pieces : NULL;
}

WG_EXPORT(wg_status, job_supply)(wg_held_job *held, size_t first, size_t count) {
  WG_TRY(wg_check_job(held));
  return wg_job_mark(held->job, first, count, WG_PIECE_SUPPLIED);
}

WG_EXPORT(void *, job_finish)(wg_held_job *held, wg_resident *out) {
  WG_TRY_HANDLE(wg_check_job(held));
  WG_TRY_HANDLE(WG_CHECK_OPTIONAL(TENSOR, out));
  wg_status status = held->status;
  if (held->finished) status = WG_FAIL(WG_INVALID_ARGUMENT, "the job has finished already");
  if (status == WG_OK && wg_abi_job_next(held))
    status = WG_FAIL(WG_IO_ERROR, "the job still wants pieces");
  if (status == WG_OK) status = held->status;
  void *result = status == WG_OK && held->finish ? held->finish(held, out)
                                                 : wg_handle_if(status, held->subject);
  held->finished = !held->repeats;
  held->status = held->repeats ? WG_OK : WG_INVALID_ARGUMENT;
  wg_job_rewind(held->job);
  return result;
}

WG_EXPORT(void, job_release)(wg_held_job *job) {
  WG_HOST_RELEASE(JOB, job);
}

static void free_job(void *handle) {
  wg_held_job *held = handle;
  if (held->clean_up) held->clean_up(held);
  wg_job_free(held->job);
  for (size_t i = 0; i < sizeof held->inputs / sizeof *held->inputs; i++)
    wg_release_handle(held->inputs[i]);
  wg_release_handle(held->result);
}

void *wg_new_job(size_t bytes) {
  return wg_new_handle(WG_HANDLE_JOB, bytes, free_job);
}

wg_held_job *wg_job_if(wg_status status, wg_held_job *held) {
  if (status != WG_OK) wg_release_handle(held);
  return wg_handle_if(status, held);
}

wg_status wg_locate(const wg_resident *descriptor, wg_outside_table *table) {
  WG_TRY(WG_CHECK(TENSOR, descriptor));
  const wg_tensor *tensor = &descriptor->tensor;
  if (!descriptor->entry) {
    *table = wg_host_table(tensor);
    return WG_OK;
  }
  const wg_stored *stored = &descriptor->entry->stored;
  *table = (wg_outside_table){*stored, descriptor->parts, descriptor->storage};
  WG_REQUIRE(!stored->unsupported[0], WG_UNSUPPORTED_TYPE, "there is no support for %s",
             stored->unsupported);
  WG_REQUIRE(wg_tensor_alike(tensor, &stored->tensor) &&
                 wg_quant_extras(&tensor->quant) == wg_stored_extras(stored),
             WG_INVALID_ARGUMENT, "the descriptor no longer matches the file's tensor");
  return WG_OK;
}

// ---- Lookups ------------------------------------------------------------------------------------

// The plan's workspace follows it.
typedef struct {
  wg_held_job held;
  wg_lookup lookup;
} lookup_job;

static void *finish_lookup(wg_held_job *held, wg_resident *out) {
  lookup_job *job = (lookup_job *)held;
  wg_lookup *lookup = &job->lookup;
  if (lookup->mode == WG_FETCH_RESULT) return held->subject;
  if (!out && !held->result)
    held->result = wg_keep_handle(
        wg_resident_new(&lookup->plan.result, wg_stored_extras(&lookup->slices.table.stored)));
  if (!out) out = held->result;
  if (!out) return NULL;
  return wg_handle_if(wg_run_into(&lookup->plan, &lookup->operands, &out->tensor, job + 1), out);
}

WG_EXPORT(wg_held_job *, job_lookup)(wg_held_plan *plan, wg_resident *indices, wg_resident *offsets,
                                     wg_resident *weights) {
  WG_TRY_HANDLE(WG_CHECK(PLAN, plan));
  const wg_operands given = {NULL, (wg_tensor *)indices, (wg_tensor *)offsets,
                             (wg_tensor *)weights};
  WG_TRY_HANDLE(wg_check_inputs(given.indices, given.offsets, given.weights));
  wg_outside_table outside;
  WG_TRY_HANDLE(wg_locate(plan->params, &outside));
  if (!wg_tensor_alike(&outside.stored.tensor, &plan->plan.params))
    return wg_no_handle(
        WG_FAIL(WG_INVALID_ARGUMENT, "the table has changed since the plan was made"));
  lookup_job *job = wg_new_job(sizeof *job + plan->plan.workspace_bytes);
  if (!job) return NULL;
  job->held =
      (wg_held_job){&job->lookup.job, plan->output, .finish = finish_lookup, .repeats = true,
                    .inputs = {wg_retain_handle(plan), wg_retain_handle(indices),
                               wg_retain_handle(offsets), wg_retain_handle(weights)}};
  return wg_job_if(wg_lookup_begin(&job->lookup, &outside, &plan->plan, &given), &job->held);
}

WG_EXPORT(bool, job_bypass)(wg_held_job *held) {
  return wg_check_job(held) == WG_OK && held->finish == finish_lookup &&
         wg_lookup_bypass(&((lookup_job *)held)->lookup);
}

WG_HANDLE_GETTER(bool, plan_prefers_bypass, PLAN, wg_held_plan, plan,
                 wg_prefers_bypass(&plan->plan))
