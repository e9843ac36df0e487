// For a host whose table lies outside the library's reach: which pieces of it a plan reads, and a
// plan that gives the same result from a copy of those pieces alone.
//
// There is a piece for each run, in the result's order, so the new plan takes them one by one.
// Where copying them would take longer than copying the table, there is one piece: all of it.
#ifndef WG_OPS_EXCERPT_H
#define WG_OPS_EXCERPT_H

#include "wasm_gather.h"

// Pieces of one array, to be copied end to end. The last may reach past the array.
typedef struct {
  size_t count;
  size_t bytes;     // of each
  int32_t *starts;  // in bytes, or -1 for a piece of zeros; the caller brings the memory
} wg_excerpt_array;

typedef struct {
  wg_excerpt_array data;
  wg_excerpt_array scales;  // they serve the zero points and the biases too
  bool whole;               // the copy is the table, and takes the original indices
  bool is_result;           // the pieces of data are the result itself

  bool scales_by_row;
  int64_t group, units;  // how many of the plan's units fill whole bytes, and how many a piece has
} wg_excerpt;

// `on_copy->params` describes the copy, and `on_copy->indices` the int64 positions in it.
void wg_plan_excerpt(wg_excerpt *excerpt, wg_plan *on_copy, const wg_plan *original);

// Checks the indices as a run would, and fills the starts and the positions.
wg_status wg_locate_excerpt(const wg_excerpt *excerpt, const wg_plan *original,
                            const wg_tensor *indices, int64_t *positions);

#endif
