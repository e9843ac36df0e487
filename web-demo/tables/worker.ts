// Holds the files that were opened together, and reads their rows.
import type { ListedTensor, TableDeclaration, Tensor, TensorFile, WasmGather } from 'wasm-gather';
import { type Job, serve } from '../common/job.js';
import { library } from '../common/library.js';
import { type Hit, hitsOf } from '../common/ranking.js';
import { sizeOf } from '../common/shape.js';
import type { Source } from '../common/source.js';
import { convertRows, isJson } from './json-rows.js';
import { isDeclared, type Origin, openOrigin, openTable } from './origin.js';
import { smallerTargets, type Target } from './targets.js';

const MAX_COLUMNS = 16_384;
const NEIGHBOURS = 8;

export interface Listing extends Origin {
  /** Names the file in later calls. */
  handle: number;
  format: string;
  size: number;
  tensors: ListedTensor[];
  metadata: Record<string, string>;
}

/** Names a tensor, and says how to read it. */
export interface TableId {
  handle: number;
  name: string;
  declaration: TableDeclaration;
}

export interface Table extends TableId {
  /** As it is declared. */
  tensor: ListedTensor;
  /** Whether it is integers with no scale, which may be numbers, codes or packed bits. */
  isRaw: boolean;
  smallerAs: Target[];
}

export interface Rows {
  /** With the first values of each. */
  rows: { id: number; values: ArrayLike<number | bigint> }[];
  /** How many values a whole row has. */
  width: number;
}

/** Tables are declared on opening, so a file is opened once more for each declaration. */
const files: { origin: Origin; openings: Map<string, TensorFile> }[] = [];

async function fileOf({ handle, name, declaration }: TableId): Promise<TensorFile> {
  const { origin, openings } = files[handle];
  const key = isDeclared(declaration) ? JSON.stringify([name, declaration]) : '';
  if (!openings.has(key))
    openings.set(key, await openTable(await library(), { ...origin, name, declaration }));
  return openings.get(key) as TensorFile;
}

/** Integers of 4 or 2 bits that have no scale are looked up packed. */
const valuesOf = (wg: WasmGather, rows: Tensor) =>
  /int[24]$/.test(rows.dtype) ? wg.quantize(rows, { dtype: 'float32' }).data : rows.data;

const numbersOf = (wg: WasmGather, row: Tensor): number[] =>
  Array.from<number | bigint, number>(valuesOf(wg, row), Number);

function checkHasDirection(id: number, values: number[]): void {
  const column = values.findIndex((value) => !Number.isFinite(value));
  if (column >= 0)
    throw new Error(`Row ${id} has ${values[column]} in column ${column}, so no row is near it.`);
  if (!values.some(Boolean))
    throw new Error(`Row ${id} is all zeros. It has no direction, so no row is near it.`);
}

const service = {
  async open(given: Source): Promise<Listing> {
    const wg = await library();
    const isText = typeof given !== 'string' && isJson(given);
    const source = isText ? await convertRows(wg, given) : given;
    const { file, version } = await openOrigin(wg, { source });
    const origin = { source, version };
    const handle = files.push({ origin, openings: new Map([['', file]]) }) - 1;
    const { format, size, tensors, metadata } = file;
    return { ...origin, handle, format: isText ? 'json' : format, size, tensors, metadata };
  },

  bytesRead: (handle: number): number =>
    [...files[handle].openings.values()].reduce((sum, file) => sum + file.bytesRead, 0),

  /** A lookup of no ids tells how rows are stored, and reads nothing. */
  async describe({ signal }: Job, table: TableId): Promise<Table> {
    const file = await fileOf(table);
    const tensor = file.tensors.find(({ name }) => name === table.name) as ListedTensor;
    const decoded = await file.embeddingLookup(table.name, [], { signal });
    const stored = await file.embeddingLookup(table.name, [], { signal, dequantize: false });
    const smallerAs = tensor.shape.length === 2 ? smallerTargets(await library(), stored) : [];
    return { ...table, tensor, isRaw: decoded.dtype.includes('int'), smallerAs };
  },

  async lookUp({ signal }: Job, table: TableId, ids: number[]): Promise<Rows> {
    const found = await (await fileOf(table)).embeddingLookup(table.name, ids, { signal });
    const width = sizeOf(found.shape.slice(1)) * (found.dtype === 'complex64' ? 2 : 1);
    const data = valuesOf(await library(), found);
    const shown = Math.min(width, MAX_COLUMNS);
    const rows = ids.map((id, row) => ({
      id,
      values: data.slice(row * width, row * width + shown),
    }));
    return { rows, width };
  },

  async nearest(job: Job, table: TableId, id: number, metric: 'cosine' | 'hamming') {
    const file = await fileOf(table);
    const wg = await library();
    const rowAt = (row: number) => file.embeddingLookup(table.name, row, { signal: job.signal });
    const valuesAt = async (row: number) => numbersOf(wg, await rowAt(row));
    const row = await rowAt(id);
    if (metric === 'cosine') checkHasDirection(id, numbersOf(wg, row));
    const found = await file.nearest(table.name, row, { k: NEIGHBOURS + 1, metric, ...job });
    const others = hitsOf(found).filter((hit) => hit.id !== id && !Number.isNaN(hit.score));
    const hits = others.slice(0, NEIGHBOURS);
    if (metric === 'hamming') return hits;
    // A row of zeros is given a cosine of 0, but has none.
    const isZero = async ({ id, score }: Hit) => score === 0 && !(await valuesAt(id)).some(Boolean);
    const zeros = await Promise.all(hits.map(isZero));
    return hits.filter((_, i) => !zeros[i]);
  },
};

export type TablesService = typeof service;
serve(service);
