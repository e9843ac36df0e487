// The race of an index in memory, as a page runs it.
import { init, type Tensor } from 'wasm-gather';
import { median } from '../../workloads/measure.js';
import { openGraph } from './hnswlib.js';
import { K, recallOf } from './recall.mjs';

const ROUNDS = 7;
const MAX_SETTING = 2048;

/** A turn searches for every query, one at a time, and gives the mean time. */
type Turn = () => Promise<{ ids: ArrayLike<number>[]; milliseconds: number }>;

export interface Result {
  search: string;
  recall: number;
  milliseconds: number;
}

const download = async (url: string) => new Uint8Array(await (await fetch(url)).arrayBuffer());

function turnOf(
  queries: Float32Array[],
  search: (query: Float32Array) => ArrayLike<number> | Promise<ArrayLike<number>>,
): Turn {
  return async () => {
    const ids = [];
    const start = performance.now();
    for (const query of queries) ids.push(await search(query));
    return { ids, milliseconds: (performance.now() - start) / queries.length };
  };
}

/** Doubles a setting until it is enough, and then bisects. */
async function lowestSetting(isEnough: (setting: number) => Promise<boolean>): Promise<number> {
  let high = 1;
  while (high < MAX_SETTING && !(await isEnough(high))) high *= 2;
  for (let low = high >> 1; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (await isEnough(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** The index comes first. Each approximate peer gets the lowest setting that matches its recall. */
export async function compare(
  best: number[][],
  faiss: (question: string) => ReturnType<Turn>,
): Promise<Result[]> {
  const wg = await init();
  const load = async (url: string) =>
    (await (await wg.open(await download(url))).load()).toPlain() as Tensor<'float32'>;
  const [table, batch] = [await load('rows.npy'), await load('queries.npy')];
  const queries = best.map((_, i) => wg.gather(batch, i).data);
  const recall = async (turn: Turn) => recallOf((await turn()).ids, best);

  const index = await wg.openIndex(await wg.buildIndex(table));
  const int8 = wg.tensor(wg.quantize(table, { dtype: 'int8' }));
  const graph = await openGraph(await download('graph'), table.shape);
  const own = turnOf(queries, async (query) => (await index.search(query, { k: K })).ids.data);
  const turns: Record<string, Turn> = {
    'the index': own,
    '`nearest`, int8': turnOf(queries, (query) => wg.nearest(int8, query, { k: K }).ids.data),
  };
  const peers: Record<string, (setting: number) => Turn> = {
    'FAISS IVF, float32, nprobe': (probes) => () => faiss(`Flat ${probes}`),
    'FAISS IVF, 8 bits, nprobe': (probes) => () => faiss(`SQ8 ${probes}`),
    'hnswlib-wasm, ef': (ef) => turnOf(queries, (query) => graph(query, ef)),
  };
  const wanted = await recall(own);
  for (const [name, turnAt] of Object.entries(peers)) {
    const setting = await lowestSetting(async (tried) => (await recall(turnAt(tried))) >= wanted);
    turns[`${name} ${setting}`] = turnAt(setting);
  }

  const entries = Object.entries(turns);
  const rounds: Awaited<ReturnType<Turn>>[][] = entries.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, [, turn]] of entries.entries()) rounds[i].push(await turn());
  }
  return entries.map(([search], i) => ({
    search,
    recall: recallOf(rounds[i][0].ids, best),
    milliseconds: median(rounds[i].map(({ milliseconds }) => milliseconds)),
  }));
}
