// What --help prints, from the verbs' own declarations.
#ifndef WG_CLI_HELP_H
#define WG_CLI_HELP_H

#include "cli/options.h"

void cli_explain_verb(const cli_verb *verb);

// `verbs` ends with NULL.
void cli_explain_command(const cli_verb *const *verbs);

#endif
