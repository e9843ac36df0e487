// A native program that is linked with -ffast-math has the processor take subnormal floats for
// zero. WG_KEEP_SUBNORMALS undoes that until its function returns. WebAssembly and Arm's software
// floats have no such mode.
#pragma once

#if defined(__wasm__) || defined(__SOFTFP__)

#define WG_KEEP_SUBNORMALS

#else

#include <float.h>
#include <stdbool.h>

// newlib's functions in fenv.h do nothing, so 32-bit Arm sets its register itself.
#ifdef __arm__

typedef unsigned wg_float_state;

static inline void wg_set_float_state(const wg_float_state *state) {
  __asm__ volatile("vmsr fpscr, %0" : : "r"(*state) : "cc", "memory");
}

static inline void wg_stop_flushing(wg_float_state *before) {
  const wg_float_state flush_to_zero = 1U << 24;
  __asm__ volatile("vmrs %0, fpscr" : "=r"(*before));
  wg_set_float_state(&(wg_float_state){*before & ~flush_to_zero});
}

#else

#include <fenv.h>

typedef fenv_t wg_float_state;

static inline void wg_set_float_state(const wg_float_state *state) {
  fesetenv(state);
}

static inline void wg_stop_flushing(wg_float_state *before) {
  if (!fegetenv(before)) fesetenv(FE_DFL_ENV);
}

#endif

typedef struct {
  bool changed;
  wg_float_state before;
} wg_float_mode;

static inline wg_float_mode wg_enter_default_mode(void) {
  const volatile float subnormal = FLT_TRUE_MIN;
  // If this were not volatile, the compiler could compare again once the mode has changed.
  const volatile bool flushes = subnormal == 0;
  wg_float_mode mode = {.changed = flushes};
  if (mode.changed) wg_stop_flushing(&mode.before);
  return mode;
}

static inline void wg_restore_mode(const wg_float_mode *mode) {
  if (mode->changed) wg_set_float_state(&mode->before);
}

#define WG_KEEP_SUBNORMALS                                                             \
  __attribute__((cleanup(wg_restore_mode), unused)) const wg_float_mode callers_mode = \
      wg_enter_default_mode()

#endif
