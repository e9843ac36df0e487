// What a build of the C library may change. cmake/library.cmake sets both.
#pragma once

// It is 1 for a processor with no operating system, which is taken to be a microcontroller: its
// flash and stack are small, and it has no vector unit, data cache or thread-local storage.
#ifndef WG_BARE_METAL
#define WG_BARE_METAL 0
#endif

// WG_DTYPES has a bit for each dtype whose kernels are built. Those of float32 always are.
#ifdef WG_DTYPES
#define WG_HAS_KERNELS(dtype) ((dtype) == WG_FLOAT32 || ((WG_DTYPES) >> (dtype) & 1))
#else
#define WG_HAS_KERNELS(dtype) 1
#endif
