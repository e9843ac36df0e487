#include "cli/help.h"

#include <stdio.h>

#include "cli/writer.h"

enum { OPTION_COLUMNS = 22 };

static void explain_option(cli_writer *out, const cli_option *option) {
  char form[128];
  const int length =
      snprintf(form, sizeof form, "%s%s%s %s", option->letter ? option->letter : "",
               option->letter ? ", " : "", option->name, option->value ? option->value : "");
  if (length > OPTION_COLUMNS) cli_print(out, "  %s\n", form);
  cli_print(out, "  %-*s  %s\n", OPTION_COLUMNS, length > OPTION_COLUMNS ? "" : form, option->help);
}

void cli_explain_verb(const cli_verb *verb) {
  cli_writer *out = cli_stdout();
  cli_print(out, "Usage: wasm-gather %s %s\n\n%s\n\nOptions:\n", verb->name, verb->usage,
            verb->purpose);
  for (const cli_option *option = verb->options; option->name; option++) {
    explain_option(out, option);
  }
  cli_put(out, "\nExamples:\n");
  cli_put(out, verb->examples);
}

void cli_explain_command(const cli_verb *const *verbs) {
  cli_writer *out = cli_stdout();
  cli_put(out,
          "Usage: wasm-gather VERB FILE [OPTIONS]\n\n"
          "Works on the tables of a .safetensors, .npy, .gguf, .tflite or .onnx file.\n\n"
          "Verbs:\n");
  for (size_t i = 0; verbs[i]; i++) {
    cli_print(out, "  %-10s %s\n", verbs[i]->name, verbs[i]->purpose);
  }
  cli_put(out,
          "\nOptions:\n"
          "  -h, --help     this page, or after a verb that verb's options\n"
          "  -V, --version\n\nExamples:\n");
  for (size_t i = 0; verbs[i]; i++) cli_put(out, verbs[i]->examples);
  cli_put(out,
          "\nUnder wasmtime, share each folder that holds a file with --dir:\n"
          "  wasmtime --dir . wasm-gather-cli.wasm inspect model.gguf\n"
          "\nExit status: 0, 1 for a failure, 2 for wrong usage.\n");
}
