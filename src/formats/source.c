#include "formats/source.h"

#include <stdlib.h>
#include <string.h>

#include "tensor/dtype.h"
#include "tensor/error.h"

// Chunks are usually whole pages. Those are small, since a .tflite needs a few bytes beside each
// constant.
enum { PAGE_BYTES = 2048 };

static int64_t end_of(const wg_chunk *chunk) {
  return chunk->offset + (int64_t)chunk->length;
}

// Returns the position of the first chunk that ends after `offset`.
static size_t first_after(const wg_source *source, int64_t offset) {
  size_t low = 0;
  size_t high = source->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (end_of(&source->chunks[middle]) > offset) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

wg_status wg_source_check(const wg_source *source) {
  if (source->status == WG_OK) return WG_OK;
  WG_REQUIRE(source->status == WG_BAD_FILE, source->status, "no memory is left for the header");
  WG_REQUIRE(source->outside.offset || source->outside.length, WG_BAD_FILE,
             "the header is past the limit of 64 MiB");
  return WG_FAIL(WG_BAD_FILE,
                 "the file is cut off or damaged: it ends after %lld bytes, but refers to %llu "
                 "bytes at offset %llu",
                 (long long)source->size, (unsigned long long)source->outside.length,
                 (unsigned long long)source->outside.offset);
}

// Requests a range before the chunk at `position`, and merges it with an adjacent wanted chunk.
static wg_status add_wanted(wg_source *source, size_t position, int64_t offset, int64_t end) {
  source->held += end - offset;
  if (source->held > WG_MAX_HEADER_BYTES) return WG_BAD_FILE;
  if (source->count == source->capacity) {
    const size_t capacity = source->capacity * 2 + 8;
    wg_chunk *larger = realloc(source->chunks, capacity * sizeof *larger);
    if (!larger) return WG_OUT_OF_MEMORY;
    source->chunks = larger;
    source->capacity = capacity;
  }
  wg_chunk *next = &source->chunks[position];
  const size_t length = (size_t)(end - offset);
  if (position > 0 && !next[-1].bytes && end_of(&next[-1]) == offset) {
    next[-1].length += length;
  } else if (position < source->count && !next->bytes && next->offset == end) {
    next->offset = offset;
    next->length += length;
  } else {
    memmove(next + 1, next, (source->count++ - position) * sizeof *next);
    *next = (wg_chunk){.offset = offset, .length = length};
  }
  source->allocated = 0;
  source->wanting = true;
  return WG_OK;
}

void wg_source_want_exactly(wg_source *source, int64_t offset, int64_t length) {
  int64_t end = offset + length;
  if (end > source->size) end = source->size;
  end += source->base;
  offset += source->base;
  while (!source->whole && offset < end && source->status == WG_OK) {
    const size_t position = first_after(source, offset);
    const int64_t next = position < source->count ? source->chunks[position].offset : end;
    if (next <= offset) {
      offset = end_of(&source->chunks[position]);
    } else {
      source->status = add_wanted(source, position, offset, next < end ? next : end);
    }
  }
}

void wg_source_want(wg_source *source, int64_t offset, int64_t length) {
  if (length <= 0) return;
  const int64_t start = offset & -PAGE_BYTES;
  wg_source_want_exactly(source, start, ((offset + length + PAGE_BYTES - 1) & -PAGE_BYTES) - start);
}

bool wg_source_spans(wg_source *source, int64_t offset, int64_t length) {
  if (source->status != WG_OK) return false;
  if (offset >= 0 && length >= 0 && offset <= source->size - length) return true;
  if (source->wanting) return false;  // zeros read for missing bytes may have led here
  source->status = WG_BAD_FILE;
  source->outside = (wg_range){offset, length};
  return false;
}

// Points `bytes` at an offset inside the file, and returns how many bytes are in memory from there.
// The count may pass the end of the file.
static size_t available_at(wg_source *source, int64_t offset, const uint8_t **bytes) {
  offset += source->base;
  if (source->whole) {
    *bytes = source->whole + offset;
    return SIZE_MAX;
  }
  wg_chunk *window = &source->window;
  const bool outside = (uint64_t)(offset - window->offset) >= window->length;
  if (outside && source->move) {
    if (!source->move(source, offset)) return 0;
  } else if (outside) {
    const size_t position = first_after(source, offset);
    if (position == source->count) return 0;
    const wg_chunk *chunk = &source->chunks[position];
    if (!chunk->bytes || chunk->offset > offset) return 0;
    *window = *chunk;
  }
  *bytes = window->bytes + (offset - window->offset);
  return (size_t)(end_of(window) - offset);
}

int wg_source_byte(wg_source *source, int64_t offset) {
  const uint8_t *bytes;
  if (offset < source->size && available_at(source, offset, &bytes)) return *bytes;
  source->missed = offset;
  return WG_NO_BYTE;
}

bool wg_source_copy(wg_source *source, int64_t offset, void *into, size_t length) {
  const bool inside = wg_source_spans(source, offset, (int64_t)length);
  size_t done = 0;
  for (size_t taken = inside; taken && done < length; done += taken) {
    const uint8_t *bytes = into;
    taken = available_at(source, offset + (int64_t)done, &bytes);
    if (taken > length - done) taken = length - done;
    memmove((uint8_t *)into + done, bytes, taken);
  }
  if (inside && done == length) return true;
  if (inside) wg_source_want(source, offset, (int64_t)length);
  memset(into, 0, length);
  return false;
}

int64_t wg_source_integer(wg_source *source, int64_t offset, wg_dtype type) {
  uint8_t bytes[sizeof(int64_t)];
  wg_source_copy(source, offset, bytes, wg_dtypes[type].block_bytes);
  return wg_read_integer(type, bytes, 0);
}

const wg_chunk *wg_source_next_wanted(wg_source *source) {
  while (source->allocated < source->count && source->status == WG_OK) {
    wg_chunk *chunk = &source->chunks[source->allocated++];
    if (chunk->bytes) continue;
    chunk->bytes = malloc(chunk->length);
    if (chunk->bytes) return chunk;
    source->status = WG_OUT_OF_MEMORY;
  }
  source->wanting = false;
  return NULL;
}

void wg_source_free(wg_source *source) {
  for (size_t position = 0; position < source->count; position++) {
    free(source->chunks[position].bytes);
  }
  free(source->chunks);
  *source = (wg_source){.size = source->size};
}
