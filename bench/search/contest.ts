// The races of `nearest` and `quantize`, as a page runs them.
import { init, type Tensor } from 'wasm-gather';
import { checkResult, median, race, type Timed } from '../../workloads/measure.js';
import {
  QUERIES,
  QUERY_SETS,
  SEARCHES,
  searchContenders,
} from '../../workloads/search/own-contenders.js';
import { K, rowsOf, vectors, WIDTH } from '../../workloads/search/vectors.js';
import { hnswlib, onnxruntime, orama, type PeerSearch } from './peers.js';

const ROUNDS = 9;
const TURN_MILLISECONDS = 60;

/** How far `quantize` may move a value of `vectors`. */
const ROUNDING = { float16: 1e-4, int8: 1e-3, int4: 0.012 };

/** Times a turn of the FAISS contender of that name. */
type Native = (contender: string) => Promise<number>;

/** Microseconds a call, by table and then by contender. */
export type Times = Record<string, Record<string, number>>;

/** A race in which FAISS takes a turn in every round. */
async function raceWithFaiss(
  contenders: Record<string, Timed>,
  faiss: () => Promise<number>,
): Promise<Record<string, number>> {
  const timing = { rounds: 1, turnMilliseconds: TURN_MILLISECONDS / 3 };
  const rounds: Record<string, number>[] = [];
  while (rounds.length < ROUNDS)
    rounds.push({ faiss: await faiss(), ...(await race(contenders, QUERY_SETS, timing)) });
  const names = Object.keys(rounds[0]);
  return Object.fromEntries(names.map((name) => [name, median(rounds.map((each) => each[name]))]));
}

/** Two orders in which read.c can read as many bytes as a table has. Processors differ on the quicker. */
async function readers({ data, quant }: Tensor): Promise<Record<string, Timed>> {
  const bytes = data.byteLength + ((quant?.scale as Float32Array | undefined)?.byteLength ?? 0);
  const { instance } = await WebAssembly.instantiateStreaming(fetch('./read.wasm'));
  const { memory, read_vectors: read } = instance.exports as {
    memory: WebAssembly.Memory;
    read_vectors(start: number, count: number, step: number, gap: number): number;
  };
  const start = memory.buffer.byteLength;
  memory.grow(Math.ceil(bytes / 65536));
  // Pages that were never written would all be one page of zeros, which stays cached.
  new Uint8Array(memory.buffer, start).fill(1);
  const quarter = Math.floor(bytes / 64);
  return {
    readInOrder: () => read(start, quarter, 4, 1),
    readQuarters: () => read(start, quarter, 1, quarter),
  };
}

/** The share of the true best rows that a search finds. */
async function recallOf(
  search: PeerSearch,
  exact: PeerSearch,
  queries: Float32Array[],
): Promise<number> {
  let found = 0;
  for (const query of queries) {
    const best = Array.from(await exact(query));
    found += Array.from(await search(query)).filter((id) => best.includes(id)).length;
  }
  return found / (queries.length * K);
}

export async function exactSearches(rows: number, native: Native): Promise<Times> {
  const wg = await init();
  const source = vectors(rows);
  const queries = rowsOf(QUERIES);
  const onFloats = await onnxruntime(source);
  const times: Times = {};
  for (const workload of SEARCHES) {
    const { name, metric } = workload;
    const { table, resident, call, loop, check } = searchContenders(wg, workload, source);
    check();
    const contenders: Record<string, Timed> = { nearest: call, ...(await readers(table)) };
    if (loop) contenders.loop = loop;
    if (metric !== 'hamming') {
      for (const other of ['cosine', 'l2'] as const)
        contenders[other] = ([i]) => wg.nearest(resident, queries[i], { metric: other });
      contenders.batch = () => wg.nearest(resident, QUERIES, { metric });
      const exact: PeerSearch = (query) => wg.nearest(resident, query, { metric }).ids.data;
      const peers = { onFloats, ...(table.quant && { onCodes: await onnxruntime(table) }) };
      for (const [form, peer] of Object.entries(peers)) {
        // It has the table before rounding, or rounds the query, so a few of its rows differ.
        if ((await recallOf(peer, exact, queries.slice(0, 4))) < 0.9)
          throw new Error(`onnxruntime-web is wrong on ${name}`);
        contenders[form] = ([i]) => peer(queries[i]);
      }
    }
    times[name] = await raceWithFaiss(contenders, () => native(`search ${name}`));
    resident.dispose();
  }
  return times;
}

/** From a resident float32 table to a new plain one. */
export async function quantizations(rows: number, native: Native): Promise<Times> {
  const wg = await init();
  const source = vectors(rows);
  const resident = wg.tensor(source);
  const times: Times = {};
  for (const dtype of ['float16', 'int8', 'int4'] as const) {
    const quantize = () => wg.quantize(resident, { dtype });
    const lastRow = wg.embeddingLookup(quantize(), [rows - 1]).data;
    checkResult(dtype, lastRow, source.data.subarray(-WIDTH), ROUNDING[dtype]);
    times[dtype] = await raceWithFaiss({ quantize }, () => native(`quantize ${dtype}`));
  }
  return times;
}

export interface Entrant {
  name: string;
  setUpMilliseconds: number;
  microseconds: number;
  recall: number;
}

/** By cosine, from float32 vectors in JavaScript's memory. */
export async function packageSearches(rows: number): Promise<Entrant[]> {
  const wg = await init();
  const table = vectors(rows);
  const queries = rowsOf(vectors(100));
  const own = (stored: Tensor): PeerSearch => {
    const resident = wg.tensor(stored);
    return (query) => wg.nearest(resident, query).ids.data;
  };
  const setUps: (() => Promise<Record<string, PeerSearch>>)[] = [
    async () => ({ '`nearest`, float32': own(table) }),
    async () => ({ '`nearest`, int8': own(wg.quantize(table, { dtype: 'int8' })) }),
    async () => ({ Orama: await orama(table) }),
    async () => {
      const withEf = await hnswlib(table);
      return { 'hnswlib-wasm, ef 16': withEf(16), 'hnswlib-wasm, ef 128': withEf(128) };
    },
  ];
  const entrants = [];
  for (const setUp of setUps) {
    const start = performance.now();
    const searches = Object.entries(await setUp());
    const setUpMilliseconds = performance.now() - start;
    entrants.push(...searches.map(([name, search]) => ({ name, search, setUpMilliseconds })));
  }
  const timed = entrants.map(({ name, search }) => [name, ([i]: Int32Array) => search(queries[i])]);
  const sets = queries.map((_, i) => Int32Array.of(i));
  const times = await race(Object.fromEntries(timed), sets, {
    rounds: ROUNDS,
    turnMilliseconds: TURN_MILLISECONDS,
  });
  const results: Entrant[] = [];
  for (const { name, search, setUpMilliseconds } of entrants) {
    const recall = await recallOf(search, entrants[0].search, queries);
    results.push({ name, setUpMilliseconds, microseconds: times[name], recall });
  }
  return results;
}
