// What the exports of files share with those of tables.
#pragma once

#include "abi/core/jobs.h"
#include "formats/directory.h"

// Gives the handle of a file that is not yet open. Without a `name`, it can have no other parts.
wg_directory *wg_new_file(int64_t size, const wg_text *name);

// Gives a new descriptor, which retains the file. A `name` with no bytes stands for the only
// tensor.
wg_resident *wg_find_descriptor(wg_directory *file, wg_text name);

// Gives the path of one of a file's other parts, or fails as an export of a handle does.
const char *wg_path_of_part(const wg_directory *file, size_t part);
