// `nearest`: reading its arguments and its result, whatever the rows come from.
import { readIndices } from '../core/operations/inputs.js';
import { choice, integer, knownOptions, type Options } from '../core/options.js';
import { supplyFromArrays } from '../core/tensors/arrays.js';
import { flatten, floatTensor, integerTensor, isLiteral } from '../core/tensors/numbers.js';
import { ResidentTensor } from '../core/tensors/resident.js';
import { joinRows } from '../core/tensors/rows.js';
import { descriptorOf, type Operand, operand, type Scope, scoped } from '../core/tensors/upload.js';
import type { Handle } from '../core/wasm/abi.js';
import type { Runtime } from '../core/wasm/runtime.js';
import { METRICS, type SearchAbi } from './abi.js';
import type { Nearest } from './types.js';

export const NEAREST_OPTIONS = ['k', 'metric', 'ids'];

const DEFAULT_K = 10;
/** `WG_METRIC_UNNAMED`, which leaves the choice to C. */
const UNNAMED_METRIC = -1;

/** A slab of a plain table is still in the processor's cache when it is scored. */
const PLAIN_SLAB_BYTES = 256n << 10n;

/** A search whose arguments are read, and not yet in linear memory. */
export interface SearchRequest {
  query: Operand;
  ids: Operand | undefined;
  metric: number;
  k: number;
}

/** Numbers stay float64. For hamming they are bytes, which are signed if any is negative. */
function literalQuery(query: unknown, { metric }: Options): unknown {
  const flat = flatten(query, 'query');
  if (metric !== 'hamming') return floatTensor(flat, 'query', 'float64');
  const signed = (integerTensor(flat, 'query').data as Int32Array).some((byte) => byte < 0);
  return integerTensor(flat, 'query', signed ? 'int8' : 'uint8');
}

export function readSearch(runtime: Runtime, query: unknown, options: Options): SearchRequest {
  return {
    query: operand(runtime, isLiteral(query) ? literalQuery(query, options) : query, 'query'),
    ids: options.ids === undefined ? undefined : readIndices(runtime, options.ids, 'ids'),
    metric: options.metric == null ? UNNAMED_METRIC : choice(options, 'metric', METRICS),
    k: integer(options.k ?? DEFAULT_K, 'k'),
  };
}

/** A search that lasts as long as `scope`. It has its own copy of the query and the ids. */
export function newSearch(
  runtime: Runtime<SearchAbi>,
  scope: Scope,
  table: Handle,
  { query, ids, metric, k }: SearchRequest,
): Handle {
  const { abi } = runtime;
  const search = abi.search_new(table, scope.handle(query), scope.handle(ids), metric, BigInt(k));
  return scope.hold(search, abi.search_release);
}

/** Copies the result of a search that has run. */
export function resultOf(runtime: Runtime<SearchAbi>, search: Handle): Nearest {
  const { abi } = runtime;
  // These are never disposed: the tensors stay the search's.
  return {
    ids: new ResidentTensor<'int32'>(runtime, abi.search_ids(search)).toPlain(),
    scores: new ResidentTensor<'float32'>(runtime, abi.search_scores(search)).toPlain(),
  };
}

export function nearest(
  runtime: Runtime<SearchAbi>,
  given: unknown,
  query: unknown,
  options: unknown,
): Nearest {
  const { abi } = runtime;
  const request = readSearch(runtime, query, knownOptions(options, NEAREST_OPTIONS, 'nearest'));
  const table = operand(runtime, joinRows(given, 'table', request.query.shape.at(-1)), 'table');
  return scoped(runtime, (scope) => {
    const resident = table instanceof ResidentTensor;
    const { handle } = resident ? table : scope.own(descriptorOf(runtime, table));
    const search = newSearch(runtime, scope, handle, request);
    if (resident) {
      runtime.check(abi.search_run(search, handle));
    } else {
      const job = scope.hold(abi.job_search(search, handle, PLAIN_SLAB_BYTES), abi.job_release);
      supplyFromArrays(runtime, job, table);
      runtime.created(abi.job_finish(job, 0));
    }
    return resultOf(runtime, search);
  });
}
