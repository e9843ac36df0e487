// The job that reads and checks the resident tensors of an index.
#pragma once

#include "fetch/job.h"
#include "index/layout.h"

// The index lasts as long as the job, and needs nothing more of the file's directory.
typedef struct {
  wg_job job;
  wg_ivf index;
} wg_ivf_open;

// The caller ends with `wg_job_free`, also after a failure.
wg_status wg_ivf_open_begin(wg_ivf_open *open, const wg_directory *file);
