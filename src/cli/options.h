// The command line: how a verb declares what it takes, and the parser that follows the declaration.
#pragma once

#include "tensor/error.h"

// The values of an option that may be given many times.
typedef struct {
  char **words;
  size_t count;
} cli_words;

// What an option's `field` points to.
typedef enum {
  CLI_FLAG,    // bool
  CLI_TEXT,    // const char *
  CLI_OUTPUT,  // const char *, the name of a file to write
  CLI_WORDS,   // cli_words
  CLI_INT,     // int
  CLI_INT64,   // int64_t
  CLI_LIST,    // wg_list
  CLI_CHOICE,  // an enum, whose names are in `value`, in order and with | between them
} cli_option_kind;

typedef struct {
  const char *name;
  const char *value;  // what the help calls it; NULL for a flag
  const char *help;
  cli_option_kind kind;
  void *field;
  bool *given;  // optional: set if the option is there
  bool needed;
  const char *letter;
} cli_option;

typedef struct {
  const char *name, *usage, *purpose, *examples;
  const cli_option *options;  // at most 64; a row with no name ends them
  wg_status (*check)(void);   // optional: it finds any other wrong usage
  wg_status (*run)(const char *file);
  bool takes_stdin;  // its file may be "-"
} cli_verb;

typedef struct {
  const cli_verb *verb;  // or NULL
  const char *file;
  bool help, version;
  cli_words
      options;  // they may precede their verb, so each waits here: a name, and a value or NULL
} cli_call;

// Fills the fields of the verb's options, with pointers into `argv`. A failure is wrong usage.
// `verbs` ends with NULL.
wg_status cli_parse(int argc, char **argv, const cli_verb *const *verbs, cli_call *call);

#define CLI_USAGE(condition, ...) WG_REQUIRE(condition, WG_INVALID_ARGUMENT, __VA_ARGS__)

// ---- Options that several verbs take ------------------------------------------------------------

#define CLI_OUTPUT_OPTION(path, is_needed, text) \
  {"--output", "FILE", text, CLI_OUTPUT, &(path), .needed = (is_needed), .letter = "-o"}

#define CLI_JSON_OPTION(json) {"--json", NULL, "print one JSON object", CLI_FLAG, &(json)}
