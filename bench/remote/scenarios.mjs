// The work that is measured. This runs unchanged in a page and in Node.
export const [ROWS, WIDTH] = [50257, 768];

/** "The quick brown fox jumps over the lazy dog." in GPT-2's tokens. */
const PROMPT = [464, 2068, 7586, 21831, 18045, 625, 262, 16931, 3290, 13];

/** @typedef {import('wasm-gather').WasmGather} WasmGather */
/** @typedef {import('wasm-gather').TensorFile} TensorFile */
/** @typedef {{ requests: number, bytes: number, roundTrips: number, protocol: string, ms: number }} Figures */

/** The same on every run. @param {number} count */
function scattered(count) {
  const ids = new Set();
  for (let state = 1; ids.size < count; ids.add(state % ROWS)) state = (state * 48271) % 0x7fffffff;
  return [...ids];
}

/** @param {TensorFile} file @param {number[]} ids */
async function lookUp(file, ids) {
  const { data } = await file.embeddingLookup(undefined, ids);
  if (ids.some((id, i) => data[i * WIDTH] !== id || data[(i + 1) * WIDTH - 1] !== id)) {
    throw new Error('a row is wrong');
  }
}

/**
 * In lockstep the server counts round trips, whatever the client's speed. Otherwise the time counts.
 * @param {string} origin @param {boolean} lockstep @param {() => Promise<unknown>} work
 * @returns {Promise<Figures>}
 */
async function measure(origin, lockstep, work) {
  await (await fetch(`${origin}/counts${lockstep ? '?lockstep' : ''}`)).json();
  const start = performance.now();
  await work();
  const ms = performance.now() - start;
  return { ...(await (await fetch(`${origin}/counts`)).json()), ms };
}

/** The least that reading rows one by one can cost. @param {string} url @param {number[]} ids */
function fetchBare(url, ids) {
  const left = [...ids];
  async function work() {
    for (let id = left.pop(); id !== undefined; id = left.pop()) {
      const range = `bytes=${128 + id * WIDTH * 4}-${127 + (id + 1) * WIDTH * 4}`;
      await (await fetch(url, { headers: { range }, cache: 'no-store' })).arrayBuffer();
    }
  }
  return Promise.all(Array.from({ length: 100 }, work));
}

/** @param {WasmGather} wg @param {string} origin @param {boolean} lockstep */
export async function lookups(wg, origin, lockstep) {
  const url = `${origin}/table.npy`;
  /** @type {Record<string, Figures>} */
  const results = {};
  /**
   * @param {string} name
   * @param {import('wasm-gather').OpenOptions} options
   * @param {(file: TensorFile) => Promise<unknown>} work
   */
  async function run(name, options, work) {
    const file = await wg.open(url, options);
    results[name] = await measure(origin, lockstep, () => work(file));
    await file.close();
  }
  const ids = scattered(512);
  if (lockstep) await fetchBare(url, ids.slice(0, 100));
  if (!lockstep) await run('512 rows, first call', {}, (file) => lookUp(file, ids));
  await run('512 rows, connections open', {}, (file) => lookUp(file, ids));
  if (!lockstep) await run('the same by bare `fetch`, 100 at once', {}, () => fetchBare(url, ids));
  if (!lockstep)
    await run('512 rows, `concurrency: 6`', { concurrency: 6 }, (file) => lookUp(file, ids));
  await run('512 rows, `maxRequests: 20`', { maxRequests: 20 }, (file) => lookUp(file, ids));
  await run('50 overlapping calls for 10 rows', {}, (file) =>
    Promise.all(Array.from({ length: 50 }, () => lookUp(file, PROMPT))),
  );
  await run('one row', {}, (file) => lookUp(file, [40000]));

  const file = await wg.open(`${url}?slow`);
  await new Promise((resolve, reject) => {
    file.load({ onProgress: ({ loaded }) => loaded > 2e6 && resolve(0) }).catch(reject);
  });
  results['one row during a `load()`'] = await measure(origin, lockstep, () =>
    lookUp(file, [40000]),
  );
  await file.close();
  return results;
}

/** Opens the file and looks up a prompt. @param {WasmGather} wg @param {string} origin @param {boolean} lockstep */
export async function visit(wg, origin, lockstep) {
  const cache = await caches.open(`rows ${lockstep}`);
  let file = /** @type {TensorFile | undefined} */ (undefined);
  const figures = await measure(origin, lockstep, async () => {
    file = await wg.open(`${origin}/table.npy`, { cache });
    await lookUp(file, PROMPT);
  });
  await file?.close();
  return figures;
}
