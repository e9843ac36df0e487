#include "cli/id_text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/buffer.h"
#include "cli/real.h"
#include "ops/indices.h"
#include "tensor/error.h"

enum { MAX_EXPONENT = 32 };

static const char DIGITS[] = "0123456789";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

wg_status cli_list_add(cli_list *list, int64_t value) {
  if (list->count == list->capacity) {
    const size_t capacity = list->capacity ? 2 * list->capacity : 64;
    WG_REQUIRE(capacity <= CLI_MAX_GROWN_BYTES / sizeof value, WG_OUT_OF_MEMORY,
               "more than %zu ids or lines cannot be held at once", list->count);
    int64_t *larger = realloc(list->values, capacity * sizeof value);
    WG_REQUIRE(larger, WG_OUT_OF_MEMORY, "no memory is left for more than %zu ids", list->count);
    list->values = larger;
    list->capacity = capacity;
  }
  list->values[list->count++] = value;
  return WG_OK;
}

wg_status cli_check_ids(const cli_id_rules *rules, const wg_tensor *ids) {
  const wg_status status =
      rules->axis ? wg_check_indices(ids, rules->axis, 1, rules->policy) : WG_OK;
  return rules->table ? wg_label_bounds(status, rules->table) : status;
}

// ---- One id -------------------------------------------------------------------------------------

// An exponent may stand for true zeros, as in NumPy's 3.e+03, or for digits that were rounded away,
// as in a spreadsheet's 1.2E+05 and in any number that fills the six digits of %g.
static bool may_add_zeros(const char *fraction, size_t decimals) {
  return fraction[decimals] == 'e' && (decimals < 5 || fraction[decimals - 1] == '0');
}

// Cuts a whole number that was saved as a float, such as 12.0 or 1.20e+01, down to its digits.
// 1.000 may be a thousand, so it stays as it is. `number` may grow by MAX_EXPONENT bytes.
static void drop_decimals(char *number) {
  char *point = strpbrk(number, ".eE");
  if (!point || point == number || !isdigit((uint8_t)point[-1])) return;
  char *fraction = point + (*point == '.');
  const size_t decimals = strspn(fraction, DIGITS);
  char *end = fraction + decimals;
  if (!*end && decimals == 3) return;
  const bool has_exponent = (*end == 'e' || *end == 'E') && isgraph((uint8_t)end[1]);
  const long exponent = has_exponent ? strtol(end + 1, &end, 10) : 0;
  if (*end || exponent < 0 || exponent > MAX_EXPONENT) return;
  const size_t moved = (size_t)exponent;
  const size_t kept = moved < decimals ? moved : decimals;
  if (strspn(fraction + kept, "0") < decimals - kept) return;
  if (moved > decimals && !may_add_zeros(fraction, decimals)) return;
  memmove(point, fraction, kept);
  memset(point + kept, '0', moved - kept);
  point[moved] = '\0';
}

static wg_status parse_id(const cli_id_text *text, int64_t *id) {
  const char *word = text->word;
  const size_t length = text->word_length;
  const size_t quoted = length > 2 && strchr("\"'", word[0]) && word[length - 1] == word[0];
  char number[sizeof text->word + MAX_EXPONENT + 1] = "";
  memcpy(number, word + quoted, length - 2 * quoted);
  WG_REQUIRE(strcmp(number, "...") != 0, WG_BAD_FILE,
             "\"...\" stands for ids that were not printed: save the array with numpy.save");
  drop_decimals(number);
  char *end;
  errno = 0;
  *id = strtoll(number, &end, 10);
  WG_REQUIRE(end > number && !*end, WG_BAD_FILE, "\"%.*s\" is not %s", (int)length, word,
             end > number && strchr(".eE", *end) ? "written as an integer" : "an integer");
  WG_REQUIRE(errno != ERANGE, WG_BAD_FILE, "%.*s does not fit in 64 bits", (int)length, word);
  return WG_OK;
}

static wg_status parse_weight(const cli_id_text *text, int64_t *bits) {
  char word[sizeof text->word + 1] = "";
  double value;
  WG_TRY(cli_read_real(memcpy(word, text->word, text->word_length), text->word_length, WG_FLOAT32,
                       &value));
  *bits = cli_weight_bits(value);
  return WG_OK;
}

// ---- One line -----------------------------------------------------------------------------------

static wg_status begin_value(const cli_id_text *text) {
  WG_REQUIRE(!text->line.gap, WG_BAD_FILE, "%s is missing before a \"%.*s\"",
             text->rules.weights ? "a weight" : "an id", 1, &text->line.separator);
  WG_REQUIRE(!text->rules.bags || !text->line.closed, WG_BAD_FILE,
             "more follows the end of a list: put each bag on a line of its own");
  return WG_OK;
}

static bool word_starts(const cli_id_text *text, const char *start) {
  return text->word_length >= strlen(start) && !memcmp(text->word, start, strlen(start));
}

// Python shows a type around its values: array([1., 2.], dtype=float32), tensor([1]), np.int64(3).
// Returns true if the byte is a parenthesis of such a type.
static bool take_type(cli_id_text *text, char byte) {
  if (byte == ')' && text->type_depth == text->depth + 1) {
    text->type_depth = 0;
    return true;
  }
  const bool named =
      word_starts(text, "array") || word_starts(text, "tensor") || word_starts(text, "np.");
  if (byte != '(' || text->type_depth || !named) return false;
  text->type_depth = text->depth + 1;
  text->word_length = 0;
  return true;
}

static wg_status end_word(cli_id_text *text) {
  if (text->type_depth && word_starts(text, "dtype=")) {
    text->word_length = 0;
    text->line.names_dtype = true;
  }
  if (!text->word_length) return WG_OK;
  int64_t id;
  WG_TRY((text->rules.weights ? parse_weight : parse_id)(text, &id));
  WG_TRY(begin_value(text));
  text->word_length = 0;
  text->line.after_value = true;
  return cli_list_add(&text->ids, id);
}

static wg_status extend_word(cli_id_text *text, char byte) {
  WG_REQUIRE(byte != '\0' && byte != '\xff' && byte != '\xfe', WG_BAD_FILE,
             "this is UTF-16 or binary data: save it as UTF-8 text or as .npy");
  WG_REQUIRE(text->word_length < sizeof text->word, WG_BAD_FILE, "\"%.*s...\" is not %s",
             (int)text->word_length, text->word, text->rules.weights ? "a number" : "an integer");
  text->word[text->word_length++] = byte;
  if (byte == BYTE_ORDER_MARK[2] && word_starts(text, BYTE_ORDER_MARK)) text->word_length = 0;
  return WG_OK;
}

static wg_status separate(cli_id_text *text, char separator) {
  WG_REQUIRE(!text->line.separator || text->line.separator == separator, WG_BAD_FILE,
             "both commas and semicolons are used: separate numbers with one of them, and write "
             "fractions with a point");
  text->line.separator = separator;
  // A spreadsheet pads a short row with commas, so a gap matters only if a value follows.
  if (!text->line.after_value) text->line.gap = true;
  text->line.after_value = false;
  return WG_OK;
}

static wg_status open_list(cli_id_text *text) {
  WG_TRY(begin_value(text));
  const bool after_ids = text->ids.count > cli_ids_before(text, text->ends.count);
  WG_REQUIRE(!text->rules.bags || !after_ids, WG_BAD_FILE,
             "a list follows numbers: put each bag on a line of its own");
  WG_REQUIRE(text->depth++ < WG_MAX_RANK, WG_BAD_FILE, "brackets are nested too deeply");
  text->line.opened = true;
  text->line.after_value = false;
  return WG_OK;
}

static wg_status close_list(cli_id_text *text) {
  WG_REQUIRE(text->depth-- > 0, WG_BAD_FILE, "a bracket is closed that was not opened");
  text->line.closed = text->line.after_value = true;
  return WG_OK;
}

static wg_status end_line(cli_id_text *text) {
  const cli_id_rules *rules = &text->rules;
  // Brackets may span lines around bags, as when NumPy prints a matrix, but not within one.
  const bool whole = text->line.opened ? text->line.closed : !text->line.closed && !text->depth;
  WG_REQUIRE(whole || !rules->bags, WG_BAD_FILE,
             "a list runs over several lines: put each bag on one line");
  const size_t first = cli_ids_before(text, text->ends.count);
  const size_t count = text->ids.count - first;
  WG_REQUIRE(rules->vector_length < 2 || count % rules->vector_length == 0, WG_BAD_FILE,
             "%zu ids are not whole index vectors of %zu", count, rules->vector_length);
  const wg_tensor ids = cli_id_vector(text->ids.values + first, count);
  WG_TRY(cli_check_ids(rules, &ids));
  // A dtype that did not fit on the line before is not an empty bag.
  const bool only_dtype = text->line.names_dtype && !text->line.opened && count == 0;
  memset(&text->line, 0, sizeof text->line);
  return only_dtype ? WG_OK : cli_list_add(&text->ends, (int64_t)text->ids.count);
}

static wg_status take_byte(cli_id_text *text, char byte) {
  const bool completes_break = byte == '\n' && text->after_return;
  text->after_return = byte == '\r';
  if (completes_break) return WG_OK;
  const bool in_word = (byte >= '0' && byte <= '9') || !byte || !strchr(" \t\r\n,;[]()", byte);
  if (in_word) return extend_word(text, byte);
  if (byte != '(') WG_TRY(end_word(text));
  text->line.begun = true;
  if (take_type(text, byte)) return WG_OK;
  WG_TRY(end_word(text));
  switch (byte) {
    case '\r':
    case '\n': return end_line(text);
    case ',':
    case ';': return separate(text, byte);
    case '[':
    case '(': return open_list(text);
    case ']':
    case ')': return close_list(text);
    default: return WG_OK;
  }
}

// ---- The text -----------------------------------------------------------------------------------

wg_status cli_id_text_feed(cli_id_text *text, const char *bytes, size_t length) {
  for (size_t i = 0; i < length; i++) {
    const wg_status status = take_byte(text, bytes[i]);
    WG_REQUIRE(status == WG_OK, status, "line %lld: %s",
               text->lines_dropped + (long long)text->ends.count + 1, wg_error_message());
  }
  return WG_OK;
}

wg_status cli_id_text_finish(cli_id_text *text) {
  if (text->line.begun || text->word_length) WG_TRY(cli_id_text_feed(text, "\n", 1));
  WG_REQUIRE(!text->depth && !text->type_depth, WG_BAD_FILE,
             "line %lld: the text ends inside brackets",
             text->lines_dropped + (long long)text->ends.count);
  return WG_OK;
}

void cli_id_text_drop(cli_id_text *text) {
  const size_t finished = cli_ids_before(text, text->ends.count);
  text->ids.count -= finished;
  if (finished) {
    memmove(text->ids.values, text->ids.values + finished, text->ids.count * sizeof(int64_t));
  }
  text->ids_dropped += finished;
  text->lines_dropped += text->ends.count;
  text->ends.count = 0;
}

void cli_id_text_free(cli_id_text *text) {
  free(text->ids.values);
  free(text->ends.values);
  *text = (cli_id_text){.rules = text->rules};
}
