// What a build of the C library may change. cmake/library.cmake sets it.
#pragma once

// It is 1 for a processor with no operating system, which is taken to be a microcontroller: its
// flash and stack are small, and it has no vector unit, data cache or thread-local storage.
#ifndef WG_BARE_METAL
#define WG_BARE_METAL 0
#endif
