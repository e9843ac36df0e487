#include "cli/rows.h"

static cli_rows_request given = {.gives = CLI_POOLED_ROWS};

static const cli_option OPTIONS[] = {
    {"--mode", "mean|sum|max", "mean by default", CLI_CHOICE, &given.bag.mode},
    {"--weights", "WEIGHTS", "with --mode sum, a number for each id, in any form that ids take",
     CLI_TEXT, &given.weights},
    {"--normalize", NULL, "scale each result to unit L2 length", CLI_FLAG, &given.bag.normalize},
    {"--padding-index", "N", "a row that bags leave out", CLI_INT64, &given.bag.padding_index,
     &given.bag.has_padding},
    CLI_ROWS_OPTIONS(given),
    {0},
};

static wg_status check(void) {
  CLI_USAGE(!given.weights || given.bag.mode == WG_BAG_SUM, "--weights needs --mode sum");
  return WG_OK;
}

static wg_status run(const char *file) {
  cli_input input;
  WG_TRY(cli_open_table(&input, file, &given.table));
  return cli_select_rows(&given, &input);
}

const cli_verb cli_bag = {
    .name = "bag",
    .usage = "FILE --indices IDS [--mode MODE] [--weights WEIGHTS] [--normalize] [-o OUT]",
    .purpose = "Pool rows into one float32 row for each line of ids.",
    .examples =
        "  wasm-gather bag table.safetensors --indices bags.txt --normalize -o vectors.npy\n"
        "  echo 2 0 1 | wasm-gather bag table.npy --indices - --mode sum --weights 0.5,1,2\n",
    .options = OPTIONS,
    .check = check,
    .run = run,
};
