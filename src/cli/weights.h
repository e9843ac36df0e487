// What --weights names. It takes the forms that ids do, with a number for each id.
#pragma once

#include "cli/ids.h"

// `ids` have all been read. The weights have a line for each bag that is not empty, or are one list
// for all.
wg_status cli_load_weights(const char *argument, const cli_id_text *ids, float **weights);
