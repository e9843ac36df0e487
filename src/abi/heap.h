// What the modules' own malloc offers beyond the standard. All its memory is aligned to a cache
// line.
#ifndef WG_ABI_HEAP_H
#define WG_ABI_HEAP_H

#include <stddef.h>

// How many bytes an allocation holds, which may be more than were asked for; 0 for NULL.
size_t wg_heap_bytes(const void *memory);

#endif
