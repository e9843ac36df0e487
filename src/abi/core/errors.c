// The latest failure.
#include "abi/abi.h"

static wg_status latest_status;

void *wg_no_handle(wg_status status) {
  latest_status = status;
  return NULL;
}

WG_GETTER(wg_status, error_status, (void), latest_status)
WG_GETTER(const char *, error_message, (void), wg_error_message())
