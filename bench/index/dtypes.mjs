// What a smaller dtype costs in recall, where `nearest` scores every row.
import { init } from 'wasm-gather';
import { K, recallOf } from './recall.mjs';
import { readTable } from './sets.mjs';

/** @typedef {(query: Float32Array) => Int32Array} Search */

const RERANKED = 100;

/**
 * @param {import('wasm-gather').WasmGather} wg
 * @param {import('wasm-gather').Tensor} table
 * @returns {Record<string, Search>}
 */
function searches(wg, table) {
  /** @param {'int8' | 'int4' | 'bits'} dtype @param {number} [blockSize] */
  const stored = (dtype, blockSize) => wg.tensor(wg.quantize(table, { dtype, blockSize }));
  /** @param {import('wasm-gather').TensorLike} rows @returns {Search} */
  const whole = (rows) => (query) => wg.nearest(rows, query, { k: K }).ids.data;
  const [int8, bits] = [stored('int8'), stored('bits')];
  /** @param {Float32Array} query @param {number} k */
  const byBits = (query, k) =>
    wg.nearest(bits, wg.quantize(query, { dtype: 'bits' }), { k, metric: 'hamming' }).ids.data;
  return {
    int8: whole(int8),
    int4: whole(stored('int4')),
    'int4, blocks of 32': whole(stored('int4', 32)),
    bits: (query) => byBits(query, K),
    [`bits, then ${RERANKED} in int8`]: (query) =>
      wg.nearest(int8, query, { k: K, ids: byBits(query, RERANKED) }).ids.data,
  };
}

/** @param {import('./sets.mjs').VectorSet[]} sets */
export async function dtypes(sets) {
  const lines = [];
  for (const { name, rowsPath, queries, best } of sets) {
    const recalls = Object.entries(searches(await init(), await readTable(rowsPath))).map(
      ([dtype, search]) => [dtype, recallOf(queries.map(search), best).toFixed(3)],
    );
    lines.push({ model: name, ...Object.fromEntries(recalls) });
  }
  return [lines];
}
