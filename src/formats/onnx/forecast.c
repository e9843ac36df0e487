#include "formats/onnx/forecast.h"

#include <stdlib.h>
#include <string.h>

// The same tensor of another layer may have a longer name, so places are only known to the slack.
enum { LARGE_BYTES = 4 << 10, SLACK_BYTES = 256 };

// Until so much is held, a round trip costs more than some bytes that prove needless.
enum { SPARE_BYTES = 32 << 10, SPARE_UNTIL = 1 << 20 };

void wg_forecast_skip(wg_forecast *forecast, wg_range data) {
  wg_range *runs = forecast->runs;
  if (data.length < LARGE_BYTES) return;
  forecast->skips++;
  runs[forecast->latest].length = data.offset - runs[forecast->latest].offset;
  if (++forecast->latest == WG_FORECAST_RUNS) {
    memmove(runs, runs + 1, (size_t)--forecast->latest * sizeof *runs);
  }
  runs[forecast->latest].offset = data.offset + data.length;
}

void wg_forecast_mark(wg_forecast *forecast, wg_source *source, wg_range rest) {
  if (forecast->skips < WG_FORECAST_RUNS / 2) return;
  forecast->skips = 0;
  if (forecast->bookmark.length) source->bookmark = forecast->bookmark;
  forecast->bookmark = rest;
}

// How many of the latest steps from run to run repeat those `period` runs before.
static int repeated_steps(const wg_forecast *forecast, int period) {
  int steps = 0;
  for (const wg_range *run = &forecast->runs[forecast->latest]; run - period > forecast->runs;
       run--, steps++) {
    const int64_t earlier = run[-period].offset - run[-period - 1].offset;
    if (llabs(run->offset - run[-1].offset - earlier) > SLACK_BYTES) break;
  }
  return steps;
}

void wg_forecast_want(const wg_forecast *forecast, wg_source *source) {
  const wg_range *latest = &forecast->runs[forecast->latest];
  // A long run, such as the list of nodes, is asked for in proportion to what it has been so far.
  const int64_t spare = source->held < SPARE_UNTIL ? SPARE_BYTES : SLACK_BYTES;
  wg_source_want(source, source->missed, llabs(source->missed - latest->offset) / 2 + spare);

  int period = 1;
  int steps = 0;
  for (int tried = 1; tried < forecast->latest; tried++) {
    const int repeated = repeated_steps(forecast, tried);
    if (repeated > steps) {
      steps = repeated;
      period = tried;
    }
  }
  for (int ahead = 0; steps && ahead <= steps; ahead++) {
    const wg_range *like = &latest[ahead % period - period];
    const int64_t shift = (latest->offset - latest[-period].offset) * (ahead / period + 1);
    wg_source_want(source, like->offset + shift - SLACK_BYTES, like->length + 2 * SLACK_BYTES);
  }
}
