#include "formats/head.h"
#include "formats/literal.h"
#include "formats/safetensors/safetensors.h"
#include "tensor/error.h"

bool wg_is_safetensors_index(const char *head) {
  return *wg_head_text(head) == '{';
}

// Each shard's own header says what it holds, so only their names are taken.
static wg_status name_shards(wg_literal *in, wg_listing *listing) {
  if (!listing->parts) return wg_parts_out_of_reach();
  listing->sharded = true;
  wg_literal_open(in, '{');
  while (wg_literal_more(in, '}')) {
    char bytes[WG_PART_NAME_BYTES];
    wg_text name = {bytes, sizeof bytes, 0};
    wg_literal_key(in, &(wg_text){0});
    wg_literal_string(in, &name);
    WG_TRY(wg_literal_check(in));
    WG_TRY(wg_parts_add(listing->parts, &name, &(wg_file_part *){0}));
  }
  return WG_OK;
}

wg_status wg_list_safetensors_index(wg_source *source, wg_listing *listing) {
  char head[WG_HEAD_BYTES];
  wg_read_head(source, head);
  wg_literal in = {
      .cursor = {.source = source, .at = wg_head_text(head) - head, .end = source->size}};
  wg_literal_open(&in, '{');
  while (wg_literal_more(&in, '}')) {
    char bytes[16];
    wg_text key = {bytes, sizeof bytes, 0};
    wg_literal_key(&in, &key);
    if (wg_text_is(&key, "weight_map")) {
      WG_TRY(name_shards(&in, listing));
    } else {
      wg_literal_skip(&in);
    }
  }
  return listing->sharded ? wg_literal_finish(&in) : wg_refuse_head(head, source->size);
}
