// The main entry.
import wasm from 'wasm:wasm-gather.wasm';
import { type InitOptions, start } from '../core/instance.js';
import type { FileAbi } from '../files/abi.js';
import { WasmGather } from '../instance.js';
import { moduleSource, openPath } from '../platforms/default.js';

export * from '../core/public.js';
export type { ListedTensor } from '../files/directory.js';
export type { LoadOptions, TensorFile } from '../files/file.js';
export type { OpenOptions } from '../files/open.js';
export type { SaveOptions } from '../files/save.js';
export type { FileSource, Progress, RangeReader } from '../files/sources/source.js';
export type { TableDeclaration } from '../files/tables.js';
export type { BuildIndexOptions } from '../index/build.js';
export type { IndexMetric } from '../index/metrics.js';
export type { IndexHits, IndexSearchOptions, VectorIndex } from '../index/vector-index.js';
export type { WasmGather } from '../instance.js';
export type { Nearest, NearestOptions, QuantizeDType, QuantizeOptions } from '../search/types.js';

const bundled = moduleSource(wasm);

/** A new instance, with its own memory. Dropping it frees all of that. */
export async function init(options?: InitOptions): Promise<WasmGather> {
  return new WasmGather(await start<FileAbi>(bundled, options, 'job_open'), openPath);
}
