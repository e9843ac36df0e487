// Quantises one table, measures what that costs, and saves it.
import { init, type ResidentTensor, type WasmGather } from 'wasm-gather';
import { BITS_METADATA, bytesOf } from '../common/bytes.js';
import { type Job, serve } from '../common/job.js';
import { derivedName, openTable, type TableOrigin } from './origin.js';
import { TARGETS, type Target } from './targets.js';

const VALUES_AT_ONCE = 2 ** 20;
const PROBES = 16;
const NEIGHBOURS = 10;

export interface Quantised {
  file: File;
  bytesBefore: number;
  bytesAfter: number;
  /** Bits have none, since they decode to no values. */
  error: { relative: number; largest: number } | undefined;
  /** The share of their nearest rows that some rows keep. A table of few rows has none. */
  recall: number | undefined;
}

const floatRows = (wg: WasmGather, table: ResidentTensor, ids: number[]) =>
  wg.quantize(wg.embeddingLookup(table, ids), { dtype: 'float32' });

function measureError(wg: WasmGather, before: ResidentTensor, after: ResidentTensor) {
  const [height, width] = before.shape;
  const step = Math.ceil(VALUES_AT_ONCE / width);
  let [signal, noise, largest] = [0, 0, 0];
  for (let first = 0; first < height; first += step) {
    const ids = Array.from({ length: Math.min(step, height - first) }, (_, i) => first + i);
    const [exact, rounded] = [before, after].map((table) => floatRows(wg, table, ids).data);
    for (let i = 0; i < exact.length; i++) {
      const difference = Math.abs(rounded[i] - exact[i]);
      signal += exact[i] * exact[i];
      noise += difference * difference;
      largest = Math.max(largest, difference);
    }
  }
  return { relative: Math.sqrt(noise / signal) || 0, largest };
}

/** Over evenly spaced rows. None counts as its own neighbour, and one of zeros has no neighbours. */
function measureRecall(
  wg: WasmGather,
  before: ResidentTensor,
  after: ResidentTensor,
  bits: boolean,
) {
  const [height] = before.shape;
  if (height < 2 * PROBES) return undefined;
  const probes = Array.from({ length: PROBES }, (_, i) =>
    Math.floor(((i + 0.5) * height) / PROBES),
  ).filter((id) => floatRows(wg, before, [id]).data.some(Boolean));
  if (probes.length === 0) return undefined;
  const k = NEIGHBOURS + 1;
  const queries = floatRows(wg, before, probes);
  const exact = wg.nearest(before, queries, { k });
  const rounded = bits
    ? wg.nearest(after, wg.quantize(queries, { dtype: 'bits' }), { k, metric: 'hamming' })
    : wg.nearest(after, queries, { k });
  const kept = probes.flatMap((probe, i) => {
    const [wanted, found] = [exact, rounded].map(({ ids }) =>
      ids.data
        .subarray(i * k, (i + 1) * k)
        .filter((id) => id !== probe)
        .slice(0, NEIGHBOURS),
    );
    return [...wanted].filter((id) => found.includes(id));
  });
  return kept.length / (probes.length * NEIGHBOURS);
}

const service = {
  async quantise(job: Job, table: TableOrigin, target: Target): Promise<Quantised> {
    const { source, name } = table;
    const { options, format } = TARGETS[target];
    const wg = await init();
    const before = await (await openTable(wg, table)).load(name, { ...job });
    const after = wg.tensor(wg.quantize(before, options));
    const bits = options.dtype === 'bits';
    const metadata = bits ? BITS_METADATA : undefined;
    const saved = wg.save({ [name || 'table']: after }, { format, metadata });
    return {
      file: new File([saved], derivedName(source, name, target, format)),
      bytesBefore: bytesOf(before),
      bytesAfter: bytesOf(after),
      error: bits ? undefined : measureError(wg, before, after),
      recall: measureRecall(wg, before, after, bits),
    };
  },
};

export type QuantiseService = typeof service;
serve(service);
