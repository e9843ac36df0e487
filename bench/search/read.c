// The limit of a search: a loop that loads each byte and does next to nothing with it.
#include <stddef.h>
#include <wasm_simd128.h>

// Each of `count` passes loads four vectors that are `gap` apart, and then moves on by `step`.
__attribute__((export_name("read_vectors"))) int read_vectors(const v128_t *at, size_t count,
                                                              size_t step, size_t gap) {
  v128_t bits = wasm_i32x4_splat(0);
  for (size_t i = 0; i < count; i++, at += step)
    bits ^= (at[0] | at[gap]) | (at[2 * gap] | at[3 * gap]);
  return wasm_v128_any_true(bits);
}
