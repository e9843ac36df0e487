// The index of a sharded model decides which shard holds each tensor.
#include <stdlib.h>

#include "formats/literal.h"
#include "formats/safetensors/safetensors.h"
#include "tensor/error.h"

// The index is read first for the names of its shards, and again once their tensors are listed.
typedef struct {
  wg_parts *parts;
  wg_directory *file;  // NULL in the first reading
  wg_text name;        // of a tensor
  uint8_t *states;     // one for each entry
} index_reader;

enum { UNMAPPED, MAPPED, STALE };

// Marks each copy of the named tensor as the shard's own or as stale.
static wg_status choose_copy(const index_reader *reader, const wg_file_part *shard) {
  const wg_directory *file = reader->file;
  const wg_text *name = &reader->name;
  const wg_entry *chosen = NULL;
  bool stale_array = false;
  const wg_entry *entry;
  for (size_t copy = 0; (entry = wg_directory_named(file, name->bytes, name->length, copy));
       copy++) {
    const size_t position = (size_t)(entry - file->entries);
    WG_REQUIRE(reader->states[position] == UNMAPPED, WG_BAD_FILE, "weight_map names it twice");
    const bool in_shard = position >= shard->first_entry && position < shard->end_entry;
    reader->states[position] = in_shard ? MAPPED : STALE;
    if (in_shard) chosen = entry;
    stale_array |= !in_shard && entry->stored.is_array;
  }
  WG_REQUIRE(chosen, WG_BAD_FILE, "weight_map places it in %s, which does not hold it",
             shard->name);
  WG_REQUIRE(!stale_array || chosen->stored.is_array, WG_BAD_FILE,
             "weight_map places it in %s, apart from the table that it was saved with",
             shard->name);
  return WG_OK;
}

static wg_status read_weight_map(wg_literal *in, index_reader *reader) {
  if (!reader->parts) return wg_refuse_without_parts();
  wg_text *name = &reader->name;
  for (int i = 0; wg_literal_member(in, name, i); i++) {
    wg_text shard_name = WG_TEXT(WG_PART_NAME_BYTES);
    wg_literal_string(in, &shard_name);
    WG_TRY(wg_cursor_check(&in->cursor));
    wg_file_part *shard;
    WG_TRY(wg_parts_add(reader->parts, &shard_name, &shard));
    if (reader->file)
      WG_TRY(wg_blame_tensor(choose_copy(reader, shard), name->bytes, name->length));
  }
  return WG_OK;
}

static wg_status read_index(wg_source *source, index_reader *reader) {
  const int64_t byte_order_mark = wg_source_byte(source, 0) == 0xef ? 3 : 0;
  wg_literal in = {.cursor = {.source = source, .at = byte_order_mark, .end = source->size}};
  bool has_map = false;
  wg_text key = WG_TEXT(16);
  for (int i = 0; wg_literal_member(&in, &key, i); i++) {
    if (wg_text_is(&key, "weight_map")) {
      has_map = true;
      WG_TRY(read_weight_map(&in, reader));
    } else {
      wg_literal_skip(&in);
    }
  }
  return has_map ? wg_literal_finish(&in) : wg_refuse_unknown(source);
}

wg_status wg_list_safetensors_index(wg_source *source, wg_listing *listing) {
  listing->sharded = true;
  return read_index(source, &(index_reader){.parts = listing->parts});
}

wg_status wg_apply_weight_map(wg_directory *file) {
  const size_t count = file->count;
  const size_t max_name = (size_t)file->source.size;
  uint8_t *states = calloc(count + max_name, 1);
  WG_REQUIRE(states, WG_OUT_OF_MEMORY, "no memory is left for the header");
  index_reader reader = {&file->parts, file, {(char *)states + count, max_name, 0}, states};
  wg_directory_sort(file);
  const wg_status status = read_index(&file->source, &reader);
  file->count = 0;
  for (size_t i = 0; i < count; i++) {
    if (states[i] != STALE) file->entries[file->count++] = file->entries[i];
  }
  free(states);
  return status;
}
