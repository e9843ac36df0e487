// `wg.buildIndex`: the module reads the table and lists writes, which go straight to the result.

import type { OwnedData } from '../core/dtypes.js';
import { checkFunction, choice, knownOptions } from '../core/options.js';
import { supplyRound } from '../core/tensors/arrays.js';
import { describe } from '../core/tensors/describe.js';
import { joinRows } from '../core/tensors/rows.js';
import { checkLength, descriptorOf, operand, Scope } from '../core/tensors/upload.js';
import type { Handle } from '../core/wasm/abi.js';
import { allocated } from '../errors.js';
import { type FileRuntime, textHandle } from '../files/abi.js';
import type { LoadOptions } from '../files/file.js';
import { type Metadata, metadataAsJson } from '../files/metadata.js';
import { Round } from '../files/round.js';
import { cancellable, sleep } from '../files/sources/abort.js';
import { INDEX_METRICS, type IndexMetric } from './metrics.js';
import { uploadRecords } from './records.js';

export interface BuildIndexOptions extends LoadOptions {
  /** The default is `'cosine'`. The index remembers it. */
  metric?: IndexMetric | undefined;
  /** A string for each row, which comes back with its hits. */
  records?: readonly string[] | undefined;
  /** Strings by name, which come back as `index.metadata`. */
  metadata?: Metadata | undefined;
}

const OPTIONS = ['metric', 'records', 'metadata', 'onProgress', 'signal'];

/** After so long, the event loop gets a turn, in which a page can paint and a signal can fire. */
const MAX_BLOCKING_MS = 50;

/** Does a round's writes. The file's size is known by the first of them. */
function write(runtime: FileRuntime, job: Handle, begun: OwnedData<'uint8'> | undefined) {
  const writes = new Round(runtime, job, runtime.abi.build_writes(job));
  if (writes.count === 0) return begun;
  const file = begun ?? allocated(Uint8Array, Number(runtime.abi.build_file_bytes(job)));
  for (const piece of writes.all()) file.set(writes.bytes(piece), writes.offset(piece));
  return file;
}

/** @internal */
export async function buildIndex(
  runtime: FileRuntime,
  givenTable: unknown,
  givenOptions: unknown,
): Promise<OwnedData<'uint8'>> {
  const { abi } = runtime;
  const options = knownOptions(givenOptions, OPTIONS, 'buildIndex');
  const { onProgress, signal } = options as LoadOptions;
  checkFunction(onProgress, 'onProgress');
  const metric = choice(options, 'metric', INDEX_METRICS);
  const metadata = metadataAsJson(options.metadata);
  const given = joinRows(givenTable, 'table');
  const scope = new Scope(runtime);
  const building = cancellable(signal, async (stop) => {
    operand(runtime, given, 'table');
    const table = describe(runtime, given, 'table');
    const { handle } = scope.own(descriptorOf(runtime, table));
    const [text, ends] =
      options.records == null ? [0, 0] : uploadRecords(runtime, scope, options.records);
    const job = scope.hold(
      abi.job_build_index(handle, metric, text, ends, textHandle(runtime, scope, metadata)),
      abi.job_release,
    );
    const total = table.data.byteLength;
    let file: OwnedData<'uint8'> | undefined;
    let turnStart = Date.now();
    for (let list = abi.job_next(job); list; list = abi.job_next(job)) {
      file = write(runtime, job, file);
      // The caller's code has run meanwhile, and may have disposed or detached the table.
      operand(runtime, given, 'table');
      checkLength(runtime, table);
      supplyRound(runtime, job, list, table);
      await undefined; // onProgress must not run before its call returns
      onProgress?.({ loaded: Math.floor(total * abi.build_progress(job)), total });
      stop.throwIfAborted();
      if (Date.now() - turnStart < MAX_BLOCKING_MS) continue;
      await sleep(0, stop);
      turnStart = Date.now();
    }
    runtime.created(abi.job_finish(job, 0));
    return file as OwnedData<'uint8'>;
  });
  return building.finally(() => scope.dispose());
}
