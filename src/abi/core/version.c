// docs/abi.md says what changes the version.
#include "abi/abi.h"

WG_GETTER(int, abi_version, (void), 1)
