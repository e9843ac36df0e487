// The searches that are timed, by `nearest` and by a JavaScript loop.
import type { QuantizeOptions, ResidentTensor, Tensor, WasmGather } from 'wasm-gather';
import { checkResult } from '../measure.js';
import { dotLoop, hammingLoop, type Search } from './loops.js';
import { K, rowsOf, vectors } from './vectors.js';

export interface SearchWorkload {
  name: string;
  summary: string;
  metric: 'dot' | 'hamming';
  stored: QuantizeOptions;
  loop?: (table: Tensor) => Search<never>;
}

export const SEARCHES: SearchWorkload[] = [
  {
    name: 'float32',
    summary: 'float32',
    metric: 'dot',
    stored: { dtype: 'float32' },
    loop: dotLoop,
  },
  { name: 'float16', summary: 'float16', metric: 'dot', stored: { dtype: 'float16' } },
  {
    name: 'int8',
    summary: 'int8, a scale for each row',
    metric: 'dot',
    stored: { dtype: 'int8' },
    loop: dotLoop,
  },
  {
    name: 'bits',
    summary: 'bits, by Hamming distance',
    metric: 'hamming',
    stored: { dtype: 'bits' },
    loop: hammingLoop,
  },
];

export const QUERIES = vectors(16);

/** What `race` gives each call: the number of a query. */
export const QUERY_SETS = rowsOf(QUERIES).map((_, i) => Int32Array.of(i));

export interface SearchContenders {
  table: Tensor;
  /** For the caller to dispose. */
  resident: ResidentTensor;
  call: Search<Int32Array>;
  loop: Search<Int32Array> | undefined;
  /** Throws unless the call finds the same rows as a loop. */
  check(): void;
}

/** `source` is float32 vectors, or how many to make. */
export function searchContenders(
  wg: WasmGather,
  workload: SearchWorkload,
  source: Tensor | number,
): SearchContenders {
  const { name, metric, stored } = workload;
  const table = wg.quantize(typeof source === 'number' ? vectors(source) : source, stored);
  const resident = wg.tensor(table);
  const queries = rowsOf(QUERIES).map((query) =>
    metric === 'hamming' ? wg.quantize(query, stored).data : query,
  );
  const call: Search<Int32Array> = ([i]) =>
    wg.nearest(resident, queries[i], { k: K, metric }).ids.data;
  const search = workload.loop?.(table);
  const loop = search && (([i]: Int32Array) => search(queries[i] as never));
  const check = () => {
    const reference = search ?? dotLoop(wg.quantize(table, { dtype: 'float32' }));
    checkResult(name, call(QUERY_SETS[0]), reference(queries[0] as never), 0);
  };
  return { table, resident, call, loop, check };
}
