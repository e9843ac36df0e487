// An index in memory against `nearest`, FAISS and hnswlib-wasm: sets up contest.ts, and reports it.
import { mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cached } from '../../scripts/lib/cache.mjs';
import { built, openChromium } from '../lib/hosts.mjs';
import { ratio, time } from '../lib/markdown.mjs';
import { startPython } from '../lib/python.mjs';
import { python, pythonPath } from './sets.mjs';

/** @param {string} rowsPath */
function graphOf(rowsPath) {
  const folder = cached('hnswlib-graph', `${rowsPath} ${statSync(rowsPath).mtimeMs}`, (empty) => {
    mkdirSync(empty);
    python('graph.py', rowsPath, join(empty, 'graph'));
  });
  return join(folder, 'graph');
}

/** @param {Record<string, string>} paths by the names under which the page fetches them */
function share(paths) {
  for (const [name, path] of Object.entries(paths)) {
    rmSync(join(built, name), { force: true });
    symlinkSync(path, join(built, name));
  }
}

/** @param {import('./sets.mjs').VectorSet[]} sets */
export async function speed(sets) {
  const chromium = await openChromium(['bench/index/contest.ts']);
  const lines = [];
  for (const { name, rowsPath, queriesPath, best } of sets) {
    share({ 'rows.npy': rowsPath, 'queries.npy': queriesPath, graph: graphOf(rowsPath) });
    const args = [join(import.meta.dirname, 'native_peers.py'), rowsPath, queriesPath];
    const faiss = startPython(pythonPath(), args, {});
    console.log(`${name}: ${chromium.name}, FAISS ${(await faiss.ready).version}.`);
    /** @type {import('./contest.js').Result[]} */
    const results = await chromium.evaluate(
      `(await import('./contest.js')).compare(${JSON.stringify(best)}, faiss)`,
      { faiss: faiss.ask },
    );
    faiss.stop();
    lines.push(
      ...results.map(({ search, recall, milliseconds }) => ({
        model: name,
        search,
        'recall at 10': recall.toFixed(3),
        'a query, ms': time(milliseconds),
        '÷ the index': ratio(milliseconds / results[0].milliseconds),
      })),
    );
  }
  await chromium.close();
  return [lines];
}
