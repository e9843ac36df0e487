// Holds the files that were opened together, and reads their rows.
import { init, type ListedTensor, type TensorFile } from 'wasm-gather';
import { type Job, serve } from '../common/job.js';
import { type Hit, hitsOf } from '../common/ranking.js';
import { downloadSample } from '../common/sample.js';
import { sizeOf } from '../common/shape.js';
import { resolve, SAMPLE, type Source } from './source.js';

const MAX_COLUMNS = 16_384;
const NEIGHBOURS = 8;

export interface Listing {
  /** Names the file in later calls. */
  handle: number;
  format: string;
  size: number;
  tensors: ListedTensor[];
}

/** The word that a row stands for is known only in the sample. */
export interface Row {
  id: number;
  word: string | undefined;
}

export interface Rows {
  /** With the first values of each. */
  rows: (Row & { values: ArrayLike<number | bigint> })[];
  /** How many values a whole row has. */
  width: number;
}

export interface Neighbours {
  row: Row;
  others: (Row & Hit)[];
}

const instance = init();
const files: TensorFile[] = [];
const words: string[] = [];

async function learnSampleWords(): Promise<void> {
  const { vocab } = JSON.parse(await (await downloadSample('tokenizer.json')).text()).model;
  for (const [word, id] of Object.entries<number>(vocab)) words[id] = word;
}

const service = {
  async open(source: Source): Promise<Listing> {
    const file = await (await instance).open(await resolve(source));
    if (source === SAMPLE) await learnSampleWords();
    const { format, size, tensors } = file;
    return { handle: files.push(file) - 1, format, size, tensors };
  },

  bytesRead: (handle: number): number => files[handle].bytesRead,

  async lookUp({ signal }: Job, handle: number, name: string, ids: number[]): Promise<Rows> {
    const found = await files[handle].embeddingLookup(name, ids, { signal });
    const width = sizeOf(found.shape.slice(1)) * (found.dtype === 'complex64' ? 2 : 1);
    // Integers of 4 or 2 bits that have no scale come back packed.
    const { data } = /int[24]$/.test(found.dtype)
      ? (await instance).quantize({ ...found, shape: [ids.length, width] }, { dtype: 'float32' })
      : found;
    const shown = Math.min(width, MAX_COLUMNS);
    const rows = ids.map((id, row) => ({
      id,
      word: words[id],
      values: data.slice(row * width, row * width + shown),
    }));
    return { rows, width };
  },

  async nearest(job: Job, handle: number, name: string, id: number): Promise<Neighbours> {
    const row = await files[handle].embeddingLookup(name, id, { signal: job.signal });
    const query = (await instance).quantize(row, { dtype: 'float32' });
    const hits = hitsOf(await files[handle].nearest(name, query, { k: NEIGHBOURS + 1, ...job }));
    const others = hits.filter((hit) => hit.id !== id).slice(0, NEIGHBOURS);
    return {
      row: { id, word: words[id] },
      others: others.map((hit) => ({ ...hit, word: words[hit.id] })),
    };
  },
};

export type TablesService = typeof service;
serve(service);
