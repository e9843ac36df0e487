// `nearest` and `quantize` in Chromium, beside a JavaScript loop, onnxruntime-web, native FAISS and two
// packages. With --write it also puts its tables in docs/performance.md.
//
//   npm run bench -- search [--rows N | --write] [exact] [quantize] [packages]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { die, run } from '../../scripts/lib/shell.mjs';
import { pythonTools, toolchainEnv } from '../../scripts/lib/toolchain.mjs';
import { built, importInNode, openChromium } from '../lib/hosts.mjs';
import { ratio, table, time, writePage } from '../lib/markdown.mjs';
import { startPython } from '../lib/python.mjs';

const { values, positionals } = parseArgs({
  options: { rows: { type: 'string' }, write: { type: 'boolean' } },
  allowPositionals: true,
});
if (values.write && values.rows) die('--write takes all the rows.');
/** @type {Record<string, () => Promise<Record<string, string>[]>>} */
const RACES = { exact, quantize, packages };
const chosen = positionals.length > 0 ? positionals : Object.keys(RACES);
if (!chosen.every((name) => name in RACES)) die(`The races are ${Object.keys(RACES).join(', ')}.`);

const ROWS = Number(values.rows ?? 100_000);
/** Fewer, because an HNSW index takes minutes to build for the others. */
const PACKAGE_ROWS = Math.ceil(ROWS / 10);

/** @type {typeof import('../../workloads/search/own-contenders.js')} */
const { SEARCHES } = await importInNode('workloads/search/own-contenders.ts');
/** @type {typeof import('../../workloads/search/vectors.js')} */
const { WIDTH } = await importInNode('workloads/search/vectors.ts');
const chromium = await openChromium(['bench/search/contest.ts']);
const contest = "(await import('./contest.js'))";

/**
 * @param {'exactSearches' | 'quantizations'} race
 * @returns {Promise<import('./contest.js').Times>}
 */
async function besideFaiss(race) {
  const args = [join(import.meta.dirname, 'native.py'), String(ROWS), String(WIDTH)];
  const python = startPython(join(pythonTools('faiss'), 'python'), args, { OMP_NUM_THREADS: '1' });
  const { version } = await python.ready;
  console.log(`${chromium.name}, FAISS ${version}: ${ROWS} × ${WIDTH}.`);
  const times = await chromium.evaluate(`${contest}.${race}(${ROWS}, native)`, {
    native: python.ask,
  });
  python.stop();
  return times;
}

async function exact() {
  const flags = ['-O2', '-msimd128', '--no-entry', '-sALLOW_MEMORY_GROWTH'];
  const files = ['bench/search/read.c', '-o', join(built, 'read.wasm')];
  run('emcc', [...flags, ...files], { env: toolchainEnv(), quiet: true });
  const times = await besideFaiss('exactSearches');
  return SEARCHES.map(({ name, summary }) => {
    const { nearest, onFloats, onCodes = onFloats, ...others } = times[name];
    /** @param {number} other */
    const share = (other) => (other ? ratio(other / nearest) : '');
    return {
      table: summary,
      '`nearest`, ms': time(nearest / 1000),
      'only reading': share(Math.min(others.readInOrder, others.readQuarters)),
      'JS loop': share(others.loop),
      // It may as well score a smaller table as float32, if that is quicker.
      'onnxruntime-web': share(Math.min(onFloats, onCodes)),
      FAISS: share(others.faiss),
      cosine: share(others.cosine),
      l2: share(others.l2),
      '16 queries': share(others.batch),
    };
  });
}

async function quantize() {
  return Object.entries(await besideFaiss('quantizations')).map(([dtype, times]) => ({
    dtype,
    '`quantize`, ms': time(times.quantize / 1000),
    'FAISS, ms': time(times.faiss / 1000),
    'FAISS ÷ `quantize`': ratio(times.faiss / times.quantize),
  }));
}

async function packages() {
  console.log(`${chromium.name}: ${PACKAGE_ROWS} × ${WIDTH}.`);
  /** @type {import('./contest.js').Entrant[]} */
  const entrants = await chromium.evaluate(`${contest}.packageSearches(${PACKAGE_ROWS})`);
  return entrants.map(({ name, setUpMilliseconds, microseconds, recall }) => ({
    search: name,
    'set-up, ms': time(setUpMilliseconds),
    'a query, ms': time(microseconds / 1000),
    'recall at 10': recall.toFixed(3),
  }));
}

for (const name of chosen) {
  const text = table(await RACES[name]());
  console.log(`\n${text}\n`);
  if (values.write) writePage('docs/performance.md', { [`search-${name}`]: text });
}
await chromium.close();
