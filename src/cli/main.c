// The WASI command: its verbs, their help and its exit status. docs/cli.md is its manual.
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/print.h"
#include "cli/progress.h"

enum { EXIT_USAGE = 2, OPTION_COLUMNS = 22 };

extern const char cli_version[];

// Each file of verbs/ defines one of these. The help lists them in this order.
extern const cli_verb cli_inspect, cli_gather, cli_lookup, cli_bag, cli_stablehlo, cli_nearest,
    cli_index, cli_quantize, cli_fold, cli_split;
static const cli_verb *const VERBS[] = {&cli_inspect,   &cli_gather,  &cli_lookup, &cli_bag,
                                        &cli_stablehlo, &cli_nearest, &cli_index,  &cli_quantize,
                                        &cli_fold,      &cli_split,   NULL};

static void explain_verb(const cli_verb *verb) {
  cli_print("Usage: wasm-gather %s %s\n\n%s\n\nOptions:\n", verb->name, verb->usage, verb->purpose);
  for (const cli_option *option = verb->options; option->name; option++) {
    char form[128];
    const int length =
        snprintf(form, sizeof form, "%s%s%s %s", option->letter ? option->letter : "",
                 option->letter ? ", " : "", option->name, option->value ? option->value : "");
    if (length > OPTION_COLUMNS) cli_print("  %s\n", form);
    cli_print("  %-*s  %s\n", OPTION_COLUMNS, length > OPTION_COLUMNS ? "" : form, option->help);
  }
  cli_print("\nExamples:\n%s", verb->examples);
}

static void explain_command(void) {
  cli_put(
      "Usage: wasm-gather VERB FILE [OPTIONS]\n\n"
      "Works on the tables of a .safetensors, .npy, .npz, .gguf, .tflite or .onnx file.\n\n"
      "Verbs:\n");
  for (size_t i = 0; VERBS[i]; i++) cli_print("  %-10s %s\n", VERBS[i]->name, VERBS[i]->purpose);
  cli_put(
      "\nOptions:\n"
      "  -h, --help     this page, or after a verb that verb's options\n"
      "  -V, --version\n\nExamples:\n");
  for (size_t i = 0; VERBS[i]; i++) cli_put(VERBS[i]->examples);
  cli_put(
      "\nUnder wasmtime, share each folder that holds a file with --dir:\n"
      "  wasmtime --dir . wasm-gather-cli.wasm inspect model.gguf\n"
      "\nExit status: 0, 1 for a failure, 2 for wrong usage.\n");
}

static wg_status run(const cli_call *call) {
  if (call->help && call->verb) {
    explain_verb(call->verb);
  } else if (call->help) {
    explain_command();
  } else if (call->version) {
    cli_print("wasm-gather %s\n", cli_version);
  } else {
    WG_TRY(cli_enter_directory());
    WG_TRY(call->verb->run(call->file));
  }
  return cli_flush();
}

static int fail(int exit_status) {
  cli_progress_end();
  cli_outputs_discard();
  cli_switch_to_stderr();
  cli_put_between("wasm-gather: ", wg_error_message(), "\n");
  cli_flush();
  return exit_status;
}

int main(int argc, char **argv) {
  setlocale(LC_CTYPE, "C.UTF-8");
  atexit(cli_progress_end);  // a closed pipe ends the command from within a write
  cli_call call;
  if (cli_parse(argc, argv, VERBS, &call) != WG_OK) {
    wg_set_message("%s; see wasm-gather %s%s--help", wg_error_message(),
                   call.verb ? call.verb->name : "", call.verb ? " " : "");
    return fail(EXIT_USAGE);
  }
  return run(&call) == WG_OK ? EXIT_SUCCESS : fail(EXIT_FAILURE);
}
