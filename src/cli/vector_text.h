// Vectors as JSON lines: a series of lists of numbers, all of one shape. A list may span lines.
#pragma once

#include "cli/line_text.h"

// Set `dtype` to float32 or float64. `values.bytes` is the caller's to free.
typedef struct {
  wg_dtype dtype;
  wg_text values;  // they are appended to what it holds

  // Axis 0 counts the lists. Each other axis has a length of -1 until a list has ended on it.
  wg_shape shape;
  bool has_rank;  // a number has come, or an empty list has ended, so no axis can be added
  int depth;      // how many brackets are open
  int64_t items[WG_MAX_RANK];  // in the list that is open at each depth
  bool after_item;
  size_t first_line;  // of the outermost list that is open
} cli_vector_text;

// Its context is a cli_vector_text.
cli_line_visitor cli_vector_text_line;

// Describes the values. A list of vectors that stands alone is taken as those vectors.
wg_status cli_vector_text_finish(const cli_vector_text *text, wg_tensor *descriptor);
