// Copying runs. `memory.copy` is a call into the engine, so narrow runs get loops of fixed width.
#include "kernels/kernels.h"
#include "kernels/simd.h"

// From this width on, `memory.copy` is faster than a loop. On bare metal, `memcpy` is faster for
// any run that is wider than two registers.
enum { ENGINE_COPY_BYTES = WG_BARE_METAL ? 9 : 512 };

// Steps to the next run. Callers pass their own copy of `wg_runs`, which then lives in registers.
WG_INLINE const uint8_t *take(wg_runs *runs) {
  const uint8_t *run = runs->base + *runs->ids * runs->stride;
  runs->ids += runs->id_step;
  runs->base += runs->base_step;
  return run;
}

WG_INLINE void move(uint8_t *to, const uint8_t *from, size_t bytes) {
  if (bytes < VECTOR_BYTES) {
    memcpy(to, from, bytes);
    return;
  }
  WG_UNROLL
  for (size_t at = 0; at < bytes; at += VECTOR_BYTES) store(to + at, load(from + at));
}

WG_INLINE void copy_exact(uint8_t *out, wg_runs runs, size_t count, size_t width) {
  for (; count >= 4; count -= 4, out += 4 * width) {
    WG_UNROLL
    for (size_t i = 0; i < 4; i++) move(out + i * width, take(&runs), width);
  }
  for (; count > 0; count--, out += width) move(out, take(&runs), width);
}

// Copies runs of four bytes. Those that share a base are stored four to a vector.
static void copy_words(uint8_t *out, wg_runs runs, size_t count) {
  if (runs.id_step == 1 && runs.stride == 4 && runs.base_step == 0) {
    for (; count >= 8; count -= 8, runs.ids += 8) {
      WG_UNROLL
      for (int half = 0; half < 8; half += 4, out += VECTOR_BYTES) {
        u32x4 words = {load_u32(runs.base + 4 * runs.ids[half])};
        WG_UNROLL
        for (int i = 1; i < 4; i++) words[i] = load_u32(runs.base + 4 * runs.ids[half + i]);
        store(out, (u8x16)words);
      }
    }
  }
  copy_exact(out, runs, count, 4);
}

// Takes widths from `piece` to twice that. It copies the run's first piece and its last, which may
// overlap.
WG_INLINE void copy_ends(uint8_t *out, wg_runs runs, size_t count, size_t piece) {
  const size_t last = runs.width - piece;
  for (; count > 0; count--, out += runs.width) {
    const uint8_t *run = take(&runs);
    move(out, run, piece);
    move(out + last, run + last, piece);
  }
}

static void copy_lines(uint8_t *out, wg_runs runs, size_t count) {
  const size_t last = runs.width - CACHE_LINE_BYTES;
  for (; count > 0; count--, out += runs.width) {
    const uint8_t *run = take(&runs);
    for (size_t at = 0; at < last; at += CACHE_LINE_BYTES)
      move(out + at, run + at, CACHE_LINE_BYTES);
    move(out + last, run + last, CACHE_LINE_BYTES);
  }
}

static void copy_wide(uint8_t *out, wg_runs runs, size_t count) {
  for (; count > 0; count--, out += runs.width) memcpy(out, take(&runs), runs.width);
}

void wg_copy_runs(uint8_t *out, const wg_runs *runs, size_t count) {
  const size_t width = runs->width;
  // clang-format off
  if (width >= ENGINE_COPY_BYTES) copy_wide(out, *runs, count);
  else if (width >= 64)           copy_lines(out, *runs, count);
  else if (width >= 32)           copy_ends(out, *runs, count, 32);
  else if (width > 16)            copy_ends(out, *runs, count, 16);
  else if (width == 16)           copy_exact(out, *runs, count, 16);
  else if (width > 8)             copy_ends(out, *runs, count, 8);
  else if (width == 8)            copy_exact(out, *runs, count, 8);
  else if (width > 4)             copy_ends(out, *runs, count, 4);
  else if (width == 4)            copy_words(out, *runs, count);
  else if (width == 3)            copy_ends(out, *runs, count, 2);
  else if (width == 2)            copy_exact(out, *runs, count, 2);
  else if (width == 1)            copy_exact(out, *runs, count, 1);
  // clang-format on
}

// Reads `lines` cache lines of each run in turn, from byte `at` while whole groups fit, and
// returns where it stopped. Loads at constant offsets cost one instruction each, so more of them
// fit in the processor's window and miss together.
WG_INLINE size_t prefetch_lines(const wg_runs *runs, size_t count, size_t at, size_t lines) {
  for (; at + (lines - 1) * CACHE_LINE_BYTES < runs->width; at += lines * CACHE_LINE_BYTES) {
    wg_runs rest = *runs;
    for (size_t i = 0; i < count; i++) {
      const volatile uint8_t *run = take(&rest) + at;
      WG_UNROLL
      for (size_t line = 0; line < lines; line++) (void)run[line * CACHE_LINE_BYTES];
    }
  }
  return at;
}

void wg_prefetch_runs(const wg_runs *runs, size_t count) {
  size_t at = prefetch_lines(runs, count, 0, 16);
  at = prefetch_lines(runs, count, at, 4);
  prefetch_lines(runs, count, at, 1);
  // A run that starts inside a line may end in one more.
  if (runs->width > sizeof(float)) prefetch_lines(runs, count, runs->width - 1, 1);
}

// Reads up to eight bits, which may lie in two bytes.
static unsigned read_bits(const uint8_t *source, uint64_t from, unsigned count) {
  const uint8_t *bytes = source + from / 8;
  const unsigned shift = from % 8;
  const unsigned pair = shift + count > 8 ? load_u16(bytes) : *bytes;
  return pair >> shift & ((1U << count) - 1);
}

void wg_copy_bits(uint8_t *out, uint64_t to, const uint8_t *source, uint64_t from, uint64_t count) {
  while (count > 0) {
    uint8_t *byte = out + to / 8;
    unsigned bits = 8 - to % 8;
    if (bits == 8 && count >= 8 * (VECTOR_BYTES + 1)) {
      const uint8_t *low = source + from / 8;
      const uint8_t shift = from % 8;
      store(byte, shift ? load(low) >> shift | load(low + 1) << (uint8_t)(8 - shift) : load(low));
      bits = 8 * VECTOR_BYTES;
    } else {
      if (bits > count) bits = (unsigned)count;
      *byte |= (uint8_t)(read_bits(source, from, bits) << to % 8);
    }
    to += bits;
    from += bits;
    count -= bits;
  }
}
