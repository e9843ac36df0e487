#include "cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "cli/id_text.h"
#include "tensor/text.h"

enum { VERB_NAMES_BYTES = 256, MAX_OPTIONS = 64 };

// ---- Values -------------------------------------------------------------------------------------

// Finds a word among `names`, which have | between them. `subject` is for the message.
static wg_status choose(const char *subject, const char *names, const char *word, int *chosen) {
  wg_set_message("%s must be", subject);
  for (int i = 0;; i++) {
    const size_t length = strcspn(names, "|");
    if (strlen(word) == length && !memcmp(word, names, length)) {
      *chosen = i;
      return WG_OK;
    }
    CLI_USAGE(names[length], "%s or %s, not \"%s\"", wg_error_message(), names, word);
    wg_set_message("%s%s %.*s", wg_error_message(), i ? "," : "", (int)length, names);
    names += length + 1;
  }
}

static wg_status read_list(const char *name, const char *word, wg_list *list) {
  cli_id_text text = {0};
  const bool read =
      cli_id_text_feed(&text, word, strlen(word)) == WG_OK && cli_id_text_finish(&text) == WG_OK;
  *list = (wg_list){text.ids.values, text.ids.count};
  CLI_USAGE(read, "%s takes integers, not \"%s\"", name, word);
  return WG_OK;
}

static wg_status read_number(const cli_option *option, const char *word) {
  wg_list list;
  CLI_USAGE(read_list(option->name, word, &list) == WG_OK && list.count == 1,
            "%s takes an integer, not \"%s\"", option->name, word);
  const int64_t number = list.values[0];
  if (option->kind == CLI_INT64) {
    *(int64_t *)option->field = number;
    return WG_OK;
  }
  CLI_USAGE(number == (int)number, "%s %s is out of range", option->name, word);
  *(int *)option->field = (int)number;
  return WG_OK;
}

static wg_status add_word(cli_words *list, char *word) {
  char **longer = realloc(list->words, (list->count + 1) * sizeof word);
  CLI_USAGE(longer, "no memory is left for so many options");
  list->words = longer;
  list->words[list->count++] = word;
  return WG_OK;
}

static wg_status store(const cli_option *option, char *word) {
  if (option->given) *option->given = true;
  CLI_USAGE(option->kind != CLI_OUTPUT || (*word && strcmp(word, "-") != 0),
            "%s takes the name of a file", option->letter ? option->letter : option->name);
  switch (option->kind) {
    case CLI_FLAG: *(bool *)option->field = true; break;
    case CLI_TEXT:
    case CLI_OUTPUT: *(const char **)option->field = word; break;
    case CLI_WORDS: return add_word(option->field, word);
    case CLI_INT:
    case CLI_INT64: return read_number(option, word);
    case CLI_LIST: return read_list(option->name, word, option->field);
    case CLI_CHOICE: return choose(option->name, option->value, word, option->field);
  }
  return WG_OK;
}

// ---- Words --------------------------------------------------------------------------------------

static const cli_option *find_option(const cli_verb *verb, const char *name) {
  for (const cli_option *option = verb->options; option->name; option++) {
    if (!strcmp(name, option->name)) return option;
    if (option->letter && !strcmp(name, option->letter)) return option;
  }
  return NULL;
}

// The verb may not be known yet, so verbs that share an option must agree whether it has a value.
static const cli_option *find_any_option(const cli_verb *const *verbs, const char *name) {
  const cli_option *option = NULL;
  for (; !option && *verbs; verbs++) option = find_option(*verbs, name);
  return option;
}

static bool *find_general_flag(cli_call *call, const char *name) {
  if (!strcmp(name, "--help") || !strcmp(name, "-h")) return &call->help;
  return !strcmp(name, "--version") || !strcmp(name, "-V") ? &call->version : NULL;
}

// Takes the option at `**word` and its value, and leaves `*word` on the last word that it used.
static wg_status take_option(const cli_verb *const *verbs, cli_call *call, char ***word) {
  char *name = **word;
  char *value = strchr(name, '=');
  if (value) *value++ = '\0';
  const cli_option *option = find_any_option(verbs, name);
  CLI_USAGE(option, "there is no option %s", name);
  if (option->kind == CLI_FLAG) {
    CLI_USAGE(!value, "%s takes no value", name);
  } else if (!value) {
    value = *++*word;
    CLI_USAGE(value && !find_any_option(verbs, value) && !find_general_flag(call, value),
              "%s needs a value", name);
  }
  WG_TRY(add_word(&call->options, name));
  return add_word(&call->options, value);
}

static wg_status take_verb(const cli_verb *const *verbs, cli_call *call, const char *word) {
  char bytes[VERB_NAMES_BYTES] = "";
  wg_text names = {bytes, sizeof bytes - 1, 0};
  for (size_t i = 0; verbs[i]; i++) wg_text_print(&names, "%s%s", i ? "|" : "", verbs[i]->name);
  int chosen;
  WG_TRY(choose("the verb", bytes, word, &chosen));
  call->verb = verbs[chosen];
  return WG_OK;
}

// ---- The call -----------------------------------------------------------------------------------

static wg_status complete(const cli_call *call) {
  const cli_verb *verb = call->verb;
  CLI_USAGE(verb, "a verb is needed");
  CLI_USAGE(call->file, "%s needs a file", verb->name);
  CLI_USAGE(verb->takes_stdin || strcmp(call->file, "-") != 0,
            "%s cannot read its file from standard input", verb->name);
  size_t times_given[MAX_OPTIONS] = {0};
  for (size_t i = 0; i < call->options.count; i += 2) {
    const cli_option *option = find_option(verb, call->options.words[i]);
    CLI_USAGE(option, "%s does not take %s", verb->name, call->options.words[i]);
    WG_TRY(store(option, call->options.words[i + 1]));
    times_given[option - verb->options]++;
  }
  for (const cli_option *option = verb->options; option->name; option++) {
    const char *name = option->letter ? option->letter : option->name;
    const size_t times = times_given[option - verb->options];
    CLI_USAGE(times > 0 || !option->needed, "%s needs %s", verb->name, name);
    CLI_USAGE(times < 2 || option->kind == CLI_FLAG || option->kind == CLI_WORDS,
              "%s is given twice", name);
  }
  return verb->check ? verb->check() : WG_OK;
}

wg_status cli_parse(int argc, char **argv, const cli_verb *const *verbs, cli_call *call) {
  *call = (cli_call){0};
  bool only_operands = false;
  for (char **word = argv + 1; word < argv + argc; word++) {
    const bool is_option = !only_operands && (*word)[0] == '-' && (*word)[1];
    bool *flag = find_general_flag(call, *word);
    if (is_option && !strcmp(*word, "--")) {
      only_operands = true;
    } else if (is_option && flag) {
      *flag = true;
    } else if (is_option) {
      WG_TRY(take_option(verbs, call, &word));
    } else if (call->verb) {
      CLI_USAGE(!call->file, "%s takes one file, but \"%s\" follows it", call->verb->name, *word);
      call->file = *word;
    } else if (!strcmp(*word, "help")) {
      call->help = true;
    } else {
      WG_TRY(take_verb(verbs, call, *word));
    }
  }
  return call->help || call->version ? WG_OK : complete(call);
}
