// The job that reads a file's directory, and the sizes of its parts.
#pragma once

#include "fetch/job.h"
#include "formats/file.h"

typedef struct {
  wg_job job;
  wg_directory *file;
  int64_t *sizes;  // of the parts, during the round that asks for them
  bool parsed;
  size_t
      max_checked_parts;  // a model with more files of external data has each opened on first use
} wg_open;

// `file` is as `wg_directory_parse` starts from it.
void wg_open_begin(wg_open *open, wg_directory *file);
