// Listing the constants of a .tflite, in every subgraph.
#ifndef WG_FORMATS_TFLITE_CONSTANTS_H
#define WG_FORMATS_TFLITE_CONSTANTS_H

#include "formats/listing.h"

bool wg_is_tflite(const char *head);
wg_status wg_list_tflite(wg_source *source, wg_listing *listing);

#endif
