// Takes the embedding tables out of a model. Only this Worker loads `wasm-gather/fold`.
import { init } from 'wasm-gather';
import { type SplitResult, splitTables } from 'wasm-gather/fold';
import { bytesOf } from '../common/bytes.js';
import { type Job, serve } from '../common/job.js';
import { derivedName, type Source } from './source.js';

/** A table counts from the library's usual size, or in a small model from this share of the file. */
const USUAL_MIN_BYTES = 2 ** 20;
const MIN_SHARE = 0.01;

export interface SplitModel extends Pick<SplitResult, 'split' | 'skipped'> {
  tableBytes: number;
  /** The model without its tables, and the tables. Nothing if none could be taken out. */
  files: { model: File; tables: File } | undefined;
}

async function readAll(source: Source, size: number, { onProgress }: Job): Promise<ArrayBuffer> {
  if (typeof source !== 'string') return source.arrayBuffer();
  const { ok, status, body } = await fetch(source);
  if (!ok || !body) throw new Error(`cannot download the model: HTTP ${status}`);
  let loaded = 0;
  const counter = new TransformStream<Uint8Array>({
    transform(chunk, output) {
      loaded += chunk.length;
      onProgress({ loaded, total: size });
      output.enqueue(chunk);
    },
  });
  return new Response(body.pipeThrough(counter)).arrayBuffer();
}

const service = {
  async split(job: Job, source: Source, format: string, size: number): Promise<SplitModel> {
    const minBytes = Math.min(USUAL_MIN_BYTES, Math.ceil(MIN_SHARE * size));
    const bytes = await readAll(source, size, job);
    const { model, tables, split, skipped } = await splitTables(bytes, { minBytes });
    const tableBytes = Object.values(tables).reduce((sum, table) => sum + bytesOf(table), 0);
    if (split.length === 0) return { split, skipped, tableBytes, files: undefined };
    const saved = (await init()).save(tables, { format: 'safetensors' });
    const files = {
      model: new File([model], derivedName(source, `split.${format}`)),
      tables: new File([saved], derivedName(source, 'tables.safetensors')),
    };
    return { split, skipped, tableBytes, files };
  },
};

export type SplitService = typeof service;
serve(service);
