// Lines of text, and their vectors in every format.
import type { ResidentTensor, WasmGather } from 'wasm-gather';
import type { StaticEmbedding } from 'wasm-gather/static-embedding';
import { counted, formatCount } from '../common/format.js';
import { type Job, pause } from '../common/job.js';
import { linesOf } from '../common/text.js';
import { TABLE_FORMATS, type TableFormat } from './formats.js';
import { cutTexts } from './known-words.js';
import { type Timed, timed } from './timed.js';

/** Room for 100,000 lines and whatever was typed beside them. */
const MAX_LINES = 120_000;
const LINES_AT_ONCE = 4096;

export interface Corpus {
  /** One for each row of a table. */
  lines: string[];
  /** Lines in which the model knows no word. A vector of zeros is near to nothing. */
  leftOut: string[];
  /** Lines that are longer than the model reads. */
  cut: string[];
  /** How many lines were merged with an earlier one. */
  repeats: number;
  embedMilliseconds: number;
  tables: Record<TableFormat, Timed<ResidentTensor>>;
}

function distinctLines(text: string): { distinct: string[]; repeats: number } {
  const all = linesOf(text)
    .map((line) => line.trim())
    .filter(Boolean);
  const lines = new Set(all);
  if (lines.size <= MAX_LINES) return { distinct: [...lines], repeats: all.length - lines.size };
  const limit = `this page searches up to ${formatCount(MAX_LINES)}`;
  throw new Error(`That is ${counted(lines.size, 'different line')}; ${limit}.`);
}

async function embed(job: Job, model: StaticEmbedding, all: string[]) {
  const { dim } = model;
  const data = new Float32Array(all.length * dim);
  const [lines, leftOut, cut]: string[][] = [[], [], []];
  let embedMilliseconds = 0;
  for (let first = 0; first < all.length; first += LINES_AT_ONCE) {
    job.onProgress({ loaded: first, total: all.length });
    await pause(job);
    const some = all.slice(first, first + LINES_AT_ONCE);
    const { value: vectors, milliseconds } = timed(() => model.encode(some).data);
    embedMilliseconds += milliseconds;
    cut.push(...cutTexts(model, some));
    for (const [i, line] of some.entries()) {
      const vector = vectors.subarray(i * dim, (i + 1) * dim);
      if (vector.some(Boolean)) data.set(vector, (lines.push(line) - 1) * dim);
      else leftOut.push(line);
    }
  }
  const vectors = { shape: [lines.length, dim], data: data.subarray(0, lines.length * dim) };
  return { lines, leftOut, cut, embedMilliseconds, vectors };
}

export async function buildCorpus(
  job: Job,
  wg: WasmGather,
  model: StaticEmbedding,
  text: string,
): Promise<Corpus> {
  const { distinct, repeats } = distinctLines(text);
  const { vectors, ...embedded } = await embed(job, model, distinct);
  await pause(job);
  const float32 = timed(() => wg.tensor(vectors));
  const tables = TABLE_FORMATS.map((dtype) => [
    dtype,
    dtype === 'float32' ? float32 : timed(() => wg.tensor(wg.quantize(float32.value, { dtype }))),
  ]);
  return { ...embedded, repeats, tables: Object.fromEntries(tables) };
}
