// What an index costs to build and to open, and what cold queries read from a host.
import { init } from 'wasm-gather';
import { ratio, time } from '../lib/markdown.mjs';
import { countingHost } from './host.mjs';
import { K, recallOf } from './recall.mjs';
import { readTable } from './sets.mjs';

const EFFORTS = [0.5, 1, 2, 4];

/** @param {number} bytes */
export const kilobytes = (bytes) => Math.round(bytes / 1000).toLocaleString('en');

/**
 * Searches for each query with no cache, and gives the means.
 * @param {Uint8Array<ArrayBuffer>} file
 * @param {Pick<import('./sets.mjs').VectorSet, 'queries' | 'best'>} set
 */
export async function coldQueries(file, { queries, best }, effort = 1) {
  const wg = await init();
  const host = countingHost(file);
  const index = await wg.openIndex(host.url, { fetch: host.fetch, cacheBytes: 0 });
  const opening = host.takeCounts();
  const found = [];
  for (const query of queries) found.push((await index.search(query, { k: K, effort })).ids.data);
  await index.close();
  const { bytes, requests, roundTrips } = host.takeCounts();
  return {
    opening,
    recall: recallOf(found, best),
    bytes: bytes / queries.length,
    requests: requests / queries.length,
    roundTrips: roundTrips / queries.length,
    memory: wg.memoryUsage().reserved,
  };
}

/** @param {import('./sets.mjs').VectorSet[]} sets */
export async function traffic(sets) {
  const files = [];
  const queries = [];
  for (const set of sets) {
    const wg = await init();
    const table = await readTable(set.rowsPath);
    const start = performance.now();
    const file = await wg.buildIndex(table, { records: set.texts });
    const seconds = (performance.now() - start) / 1000;
    const results = [];
    for (const effort of EFFORTS) results.push(await coldQueries(file, set, effort));
    const textBytes = Buffer.byteLength(set.texts.join(''));
    const int8Bytes = wg.save(wg.quantize(table, { dtype: 'int8' })).length;
    files.push({
      model: set.name,
      width: String(table.shape[1]),
      'building, s': time(seconds),
      'file, MB': (file.length / 1e6).toFixed(1),
      'less its text ÷ int8 table': ratio((file.length - textBytes) / int8Bytes),
      'opening, KB': kilobytes(results[0].opening.bytes),
      'opening, requests': String(results[0].opening.requests),
    });
    queries.push(
      ...results.map(({ recall, bytes, requests, roundTrips }, i) => ({
        model: set.name,
        '`effort`': String(EFFORTS[i]),
        'recall at 10': recall.toFixed(3),
        KB: kilobytes(bytes),
        requests: requests.toFixed(0),
        'round trips': roundTrips.toFixed(1),
      })),
    );
  }
  return [files, queries];
}
