#include "formats/file.h"

#include <stdlib.h>

#include "formats/safetensors/safetensors.h"
#include "formats/tables.h"
#include "tensor/error.h"

static int by_offset(const void *a, const void *b) {
  const int64_t first = (*(wg_entry *const *)a)->stored.offset;
  const int64_t second = (*(wg_entry *const *)b)->stored.offset;
  return (first > second) - (first < second);
}

// Checks that a part's entries lie inside it and do not overlap, and adds its start to each offset.
static wg_status place(wg_directory *file, size_t first, size_t end) {
  wg_entry **sorted = file->by_name;  // borrowed, since it is filled later
  for (size_t i = first; i < end; i++) sorted[i - first] = &file->entries[i];
  qsort((void *)sorted, end - first, sizeof *sorted, by_offset);
  int64_t taken = 0;
  for (size_t i = 0; i < end - first; i++) {
    wg_entry *entry = sorted[i];
    wg_stored *stored = &entry->stored;
    const int64_t length = stored->unsupported[0] ? 0 : wg_tensor_bytes(&stored->tensor);
    if (!length) continue;
    wg_source_spans(&file->source, stored->offset, length);
    wg_status status = wg_source_check(&file->source);
    if (stored->offset < taken) status = WG_FAIL(WG_BAD_FILE, "its data overlaps another's");
    if (status != WG_OK) return wg_blame_tensor(status, entry->name, entry->name_length);
    taken = stored->offset + length;
    stored->offset += file->source.base;
  }
  return WG_OK;
}

// A saved description covers only its own shard, since another may hold tensors of the same names.
static wg_status apply_description(const wg_directory *file, wg_listing *listing, size_t first) {
  const wg_text json = listing->tables;
  if (!json.length) return WG_OK;
  listing->tables.length = 0;
  wg_directory shard = {.format = WG_SAFETENSORS,
                        .entries = file->entries + first,
                        .by_name = file->by_name,
                        .count = listing->count - first};
  WG_TRY(wg_directory_index(&shard));
  return wg_declare_saved(&shard, &json);
}

// Lists the file that the source points at, and sets `format`. A shard must not change it.
static wg_status list_one(wg_directory *file, wg_listing *listing, wg_format *format) {
  wg_source *source = &file->source;
  const wg_format expected = *format;
  const size_t first = listing->count;
  wg_source_want(source, 0, source->base || !source->count ? WG_FIRST_READ_BYTES : 0);
  WG_TRY(wg_source_check(source));
  WG_TRY(wg_sniff(source, format));
  WG_REQUIRE(!source->base || *format == expected, WG_BAD_FILE, "the file is not .%s",
             wg_format_name(expected));
  WG_TRY(wg_formats[*format].list(source, listing));
  if (!listing->entries || wg_formats[*format].is_model) return WG_OK;
  WG_TRY(place(file, first, listing->count));
  return apply_description(file, listing, first);
}

// The shards share one source and one listing, so the limits hold for all of them together, and
// one pass asks for bytes of each.
static wg_status list_shards(wg_directory *file, wg_listing *listing) {
  wg_source *source = &file->source;
  const int64_t size = source->size;
  wg_status status = WG_OK;
  bool wanting = false;
  listing->parts = NULL;
  for (size_t i = 0; i < file->parts.count && status == WG_OK; i++) {
    wg_file_part *part = &file->parts.items[i];
    wg_format format = file->format;
    source->base = part->start;
    source->size = part->size;
    listing->shard.position++;
    part->first_entry = listing->count;
    status = list_one(file, listing, &format);
    part->end_entry = listing->count;
    if (source->wanting && source->status == WG_OK) status = WG_OK;
    if (status != WG_OK) wg_set_message("%s: %s", part->name, wg_error_message());
    wanting |= source->wanting;
    source->wanting = false;
  }
  source->base = 0;
  source->size = size;
  source->wanting = wanting && status == WG_OK;
  if (wanting || status != WG_OK) return status;
  WG_REQUIRE(!listing->shard.tensors || listing->shard.tensors == (int64_t)listing->count,
             WG_BAD_FILE, "its parts hold %zu tensors, but split.tensors.count is %lld",
             listing->count, (long long)listing->shard.tensors);
  return WG_OK;
}

static wg_status list(wg_directory *file, wg_listing *listing) {
  wg_parts *parts = &file->parts;
  listing->parts = parts->own_name ? parts : NULL;
  WG_TRY(list_one(file, listing, &file->format));
  if (file->source.wanting) return WG_OK;
  file->wants_sizes = listing->sharded && parts->count && parts->items->size == WG_UNKNOWN_SIZE;
  if (file->wants_sizes) return WG_OK;
  WG_TRY(wg_parts_lay_out(parts, file->source.size));
  if (file->format == WG_SAFETENSORS_INDEX) file->format = WG_SAFETENSORS;
  return listing->sharded ? list_shards(file, listing) : WG_OK;
}

// Leaves out the tensors that were saved as the scales, zero points or biases of others.
static void drop_arrays(wg_directory *file) {
  const size_t count = file->count;
  file->count = 0;
  for (size_t i = 0; i < count; i++) {
    if (!file->entries[i].stored.is_array) file->entries[file->count++] = file->entries[i];
  }
}

// Takes the memory at `*next` for a text that has been measured, and for its terminator.
static wg_text take_text(char **next, const wg_text *measured) {
  const wg_text text = {*next, measured->length, 0};
  text.bytes[text.capacity] = '\0';
  *next += text.capacity + 1;
  return text;
}

// One allocation holds the entries, the pointers that sort them, the names and the three texts.
static wg_status fill_directory(wg_directory *file, const wg_listing *counted) {
  const size_t count = counted->count;
  const size_t text_bytes =
      counted->tables.length + counted->metadata.length + counted->own_metadata.length + 3;
  file->entries =
      malloc(count * (sizeof(wg_entry) + sizeof(wg_entry *)) + counted->names_bytes + text_bytes);
  WG_REQUIRE(file->entries, WG_OUT_OF_MEMORY, "no memory is left for the header");
  file->by_name = (wg_entry **)(file->entries + count);
  wg_listing listing = {.entries = file->entries, .names = (char *)(file->by_name + count)};
  char *next = listing.names + counted->names_bytes;
  listing.tables = take_text(&next, &counted->tables);
  listing.metadata = take_text(&next, &counted->metadata);
  listing.own_metadata = take_text(&next, &counted->own_metadata);
  WG_TRY(list(file, &listing));
  file->count = count;
  file->has_metadata = listing.has_metadata;
  if (listing.sharded && file->format == WG_SAFETENSORS) WG_TRY(wg_apply_weight_map(file));
  drop_arrays(file);
  for (size_t i = 0; file->count > 1 && i < file->count; i++)
    file->entries[i].stored.label = file->entries[i].name;
  file->metadata = listing.metadata;
  file->own_metadata = listing.own_metadata;
  return wg_directory_index(file);
}

wg_status wg_directory_parse(wg_directory *file) {
  wg_source *source = &file->source;
  wg_listing counted = {0};
  wg_status status = list(file, &counted);
  if (source->wanting || file->wants_sizes) return wg_source_check(source);
  if (status == WG_OK) status = fill_directory(file, &counted);
  if (source->wanting) {  // a reader may want more bytes once it has seen all the tensors
    free(file->entries);
    file->entries = NULL;
    file->count = 0;
    file->metadata = file->own_metadata = (wg_text){0};
    return wg_source_check(source);
  }
  wg_source_free(source);
  return status;
}

void wg_directory_free(wg_directory *file) {
  wg_source_free(&file->source);
  wg_parts_free(&file->parts);
  free(file->entries);
  *file = (wg_directory){0};
}
