// A search and a bag on each table of one width, in turns with the same on float32.
import { init, type ResidentTensor, type Tensor, type WasmGather } from 'wasm-gather';
import { randomIdSets } from '../../workloads/gathers.js';
import { checkResult, race } from '../../workloads/measure.js';
import { bestRows } from '../../workloads/search/loops.js';
import { K, rowsOf, vectors } from '../../workloads/search/vectors.js';
import { tableOf, type Variant } from './variants.js';

const BAGS = 256;
const BAG_LENGTH = 32;
const ROUNDS = 7;
const TURN_MILLISECONDS = { search: 15, bag: 5 };

/** A table's time over float32's. */
export type Ratios = Record<'search' | 'bag', number>;

/** The cosine of every row to the query, by plain JavaScript on the rows that a lookup decodes. */
function cosines(wg: WasmGather, table: ResidentTensor, query: Float32Array): Float64Array {
  const [rows, width] = table.shape;
  const length = Math.hypot(...query);
  const out = wg.empty(table.dtype === 'float64' ? 'float64' : 'float32', [width]);
  const all = new Float64Array(rows).map((_, id) => {
    const row = wg.embeddingLookup(table, id, { out }).data;
    let dot = 0;
    let squares = 0;
    for (let i = 0; i < width; i++) {
      dot += row[i] * query[i];
      squares += row[i] * row[i];
    }
    return dot / (Math.sqrt(squares) * length);
  });
  out.dispose();
  return all;
}

/** The mean of each bag, in the same way. */
function means(wg: WasmGather, table: ResidentTensor, ids: Int32Array): Float64Array {
  const width = table.shape[1];
  const rows = wg.embeddingLookup(table, ids).data as Float32Array;
  const all = new Float64Array(BAGS * width);
  for (let row = 0; row < ids.length; row++) {
    const start = Math.floor(row / BAG_LENGTH) * width;
    for (let i = 0; i < width; i++) all[start + i] += rows[row * width + i] / BAG_LENGTH;
  }
  return all;
}

/** By the variant's name. */
export async function contest(
  variants: Variant[],
  rows: number,
  width: number,
): Promise<Record<string, Ratios>> {
  const wg = await init();
  const source = vectors(rows, width);
  const queries = rowsOf(vectors(16, width));
  const sets = {
    search: queries.map((_, i) => Int32Array.of(i)),
    // These reach nearly every row, so a small table gains no more from the cache than its size earns.
    bag: randomIdSets(64, BAGS * BAG_LENGTH, rows),
  };

  /** Makes a table resident, and checks both of its results. */
  function enter(name: string, plain: Tensor) {
    const table = wg.tensor(plain);
    const plan = wg.prepare('embeddingBag', table, {
      shape: [BAGS, BAG_LENGTH],
      data: sets.bag[0],
    });
    const search = ([i]: Int32Array) => wg.nearest(table, queries[i], { k: K, metric: 'cosine' });
    const bag = (ids: Int32Array) => plan.run(ids).data;

    const found = search(sets.search[0]);
    const expected = cosines(wg, table, queries[0]);
    const best = [...bestRows(rows, (row) => expected[row])];
    checkResult(`the search of ${name}`, found.ids.data, best, 0);
    checkResult(
      `the scores of ${name}`,
      found.scores.data,
      best.map((row) => expected[row]),
      1e-6,
    );
    const pooled = means(wg, table, sets.bag[0]);
    checkResult(`the bag of ${name}`, bag(sets.bag[0]), pooled, 1e-5);
    return { table, plan, search, bag };
  }

  const floats = enter('float32', source);
  const results: Record<string, Ratios> = {};
  for (const variant of variants) {
    const own = enter(variant.name, tableOf(wg, variant, source));
    const ratioOf = async (work: keyof Ratios) => {
      const timing = { rounds: ROUNDS, turnMilliseconds: TURN_MILLISECONDS[work] };
      const times = await race({ own: own[work], floats: floats[work] }, sets[work], timing);
      return times.own / times.floats;
    };
    results[variant.name] = { search: await ratioOf('search'), bag: await ratioOf('bag') };
    own.plan.dispose();
    own.table.dispose();
  }
  return results;
}
