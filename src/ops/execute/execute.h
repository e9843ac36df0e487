// The executors of the three actions. A plan points at its own, and `wg_run` names none, so a
// program links only those of the operations that it plans.
#pragma once

#include "wasm_gather.h"

typedef struct wg_executor {
  wg_action action;
  // Checks the operands that only this action has. It is NULL if there are none.
  wg_status (*check)(const wg_plan *plan, const wg_operands *in, const wg_tensor *out);
  // Fills a result that is not empty, once everything is checked. `in_range` says that no index
  // needs the policy.
  void (*execute)(const wg_plan *plan, const wg_operands *in, const wg_tensor *out, void *workspace,
                  bool in_range);
} wg_executor;

extern const wg_executor wg_copy_executor, wg_decode_executor, wg_pool_executor;

// Fills the scales, zero points and biases of a raw result.
void wg_gather_scales(const wg_plan *plan, const wg_operands *in, const wg_quant *out);

// Checks a bag's weights and offsets, with their data.
wg_status wg_check_bags(const wg_plan *plan, const wg_operands *in, const wg_tensor *out);

// Checks a bag's weights, which may be NULL. Both planning and `wg_run` call it.
wg_status wg_check_weights(const wg_plan *plan, const wg_tensor *weights);

// Checks the values of a bag's offsets, which are NULL or a valid tensor of indices.
wg_status wg_check_offsets(const wg_plan *plan, const wg_tensor *offsets);

// Gives the bytes of workspace that pooling needs.
int64_t wg_pool_workspace(const wg_plan *plan);
