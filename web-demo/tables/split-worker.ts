// Takes the embedding tables out of a model. Only this Worker loads `wasm-gather/fold`.
import { init } from 'wasm-gather';
import { type SplitResult, splitTables } from 'wasm-gather/fold';
import { bytesOf } from '../common/bytes.js';
import { type Job, serve } from '../common/job.js';
import { derivedName, type Origin, readWhole } from './origin.js';

/** A table counts from the library's usual size, or in a small model from this share of the file. */
const USUAL_MIN_BYTES = 2 ** 20;
const MIN_SHARE = 0.01;

export interface SplitModel extends Pick<SplitResult, 'split' | 'skipped'> {
  tableBytes: number;
  /** How many tensors of the new model are in the original's external data. */
  external: number;
  /** The model without its tables, and the tables. Nothing if none could be taken out. */
  files: { model: File; tables: File } | undefined;
}

const service = {
  async split(job: Job, origin: Origin, format: string, size: number): Promise<SplitModel> {
    const minBytes = Math.min(USUAL_MIN_BYTES, Math.ceil(MIN_SHARE * size));
    const bytes = await (await readWhole(job, origin)).arrayBuffer();
    const { model, tables, split, skipped } = await splitTables(bytes, { minBytes });
    const tableBytes = Object.values(tables).reduce((sum, table) => sum + bytesOf(table), 0);
    if (split.length === 0) return { split, skipped, tableBytes, external: 0, files: undefined };
    const wg = await init();
    const saved = wg.save(tables, { format: 'safetensors' });
    const { tensors } = await wg.open(model);
    const external = tensors.filter(({ unsupported }) => unsupported?.includes('another file'));
    const files = {
      model: new File([model], derivedName(origin.source, 'split', format)),
      tables: new File([saved], derivedName(origin.source, 'tables', 'safetensors')),
    };
    return { split, skipped, tableBytes, external: external.length, files };
  },
};

export type SplitService = typeof service;
serve(service);
