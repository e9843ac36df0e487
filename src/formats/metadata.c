#include "formats/metadata.h"

#include <string.h>

#include "formats/literal.h"
#include "tensor/error.h"

bool wg_is_own_key(const wg_text *key) {
  const size_t length = strlen(WG_OWN_KEY_PREFIX);
  return wg_text_kept(key) >= length && !memcmp(key->bytes, WG_OWN_KEY_PREFIX, length);
}

wg_status wg_check_metadata(wg_text json) {
  if (!json.length) return WG_OK;
  WG_REQUIRE(json.length < WG_MAX_HEADER_BYTES, WG_INVALID_ARGUMENT,
             "metadata takes %zu bytes, and a header must be under %d MiB", json.length,
             WG_MAX_HEADER_BYTES >> 20);
  wg_source source = wg_source_of(json.bytes, json.length);
  wg_literal in = wg_json_of(&source);
  wg_text key = WG_TEXT(100);
  for (int i = 0; wg_literal_member(&in, &key, i) && wg_cursor_good(&in.cursor); i++) {
    WG_REQUIRE(!wg_is_own_key(&key), WG_INVALID_ARGUMENT,
               "metadata cannot have the key \"%.*s\": those that start with \"" WG_OWN_KEY_PREFIX
               "\" are reserved",
               (int)wg_text_kept(&key), key.bytes);
    WG_REQUIRE(wg_literal_peek(&in) == '"', WG_INVALID_ARGUMENT,
               "metadata[\"%.*s\"] must be a string", (int)wg_text_kept(&key), key.bytes);
    wg_literal_skip(&in);
  }
  WG_REQUIRE(wg_literal_finish(&in) == WG_OK, WG_INVALID_ARGUMENT,
             "metadata is not a JSON object: see byte %lld", (long long)in.cursor.at);
  return WG_OK;
}

wg_text wg_metadata_members(wg_text json) {
  // A member of an object of strings starts and ends with a quote.
  size_t start = 0, end = json.length;
  while (start < end && json.bytes[start] != '"') start++;
  while (start < end && json.bytes[end - 1] != '"') end--;
  return start < end ? (wg_text){json.bytes + start, end - start, end - start} : (wg_text){0};
}

void wg_metadata_add(wg_text *json, wg_source *source, wg_range member) {
  const bool is_first = !json->length;
  if (!is_first) json->length--;  // the comma replaces the closing brace
  wg_text_put(json, is_first ? '{' : ',');
  for (int64_t i = 0; i < member.length; i++)
    wg_text_put(json, wg_source_byte(source, member.offset + i));
  wg_text_put(json, '}');
}

bool wg_metadata_find(wg_text json, const char *key, wg_text *value) {
  if (!json.length) return false;
  wg_source source = wg_source_of(json.bytes, json.length);
  wg_literal in = wg_json_of(&source);
  wg_literal found = {0};
  wg_text name = WG_TEXT(WG_MAX_SOUGHT_KEY_BYTES);
  for (int i = 0; wg_literal_member(&in, &name, i); i++) {
    if (wg_text_is(&name, key)) found = in;
    wg_literal_skip(&in);
  }
  if (found.cursor.source) wg_literal_string(&found, value);
  return found.cursor.source != NULL;
}
