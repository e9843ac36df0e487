#include "cli/rows.h"

static cli_rows_request given = {.gives = CLI_DECODED_ROWS};

static const cli_option OPTIONS[] = {CLI_ROWS_OPTIONS(given), {0}};

static wg_status run(const char *file) {
  cli_input input;
  WG_TRY(cli_open_table(&input, file, &given.table));
  return cli_select_rows(&given, &input);
}

const cli_verb cli_lookup = {
    .name = "lookup",
    .usage = "FILE --indices IDS [-o OUT]",
    .purpose = "Take rows; quantised and narrow float rows become float32.",
    .examples =
        "  wasm-gather lookup model.gguf --tensor token_embd.weight --indices 2,0\n"
        "  wasm-gather lookup table.safetensors --indices ids.npy -o rows.npy\n",
    .options = OPTIONS,
    .run = run,
};
