// The strings that a .safetensors holds by name. We keep them as the text of a JSON object, where
// an empty text stands for an empty object.
#pragma once

#include "formats/cursor.h"

#define WG_OWN_KEY_PREFIX "wasm_gather."

enum { WG_MAX_SOUGHT_KEY_BYTES = 256 };

// `key` need only hold its first bytes.
bool wg_is_own_key(const wg_text *key);

// Fails unless `json` is an object of strings that has none of our own keys. `wg_write_header`
// checks this too; call it first to refuse bad metadata before long work.
wg_status wg_check_metadata(wg_text json);

// The text between the braces, which is empty if the object has no members.
wg_text wg_metadata_members(wg_text json);

// Adds the key and value that a source has in a range.
void wg_metadata_add(wg_text *json, wg_source *source, wg_range member);

// Appends a key's value, and returns whether there is one. Of a repeated key, the last counts.
bool wg_metadata_find(wg_text json, const char *key, wg_text *value);
