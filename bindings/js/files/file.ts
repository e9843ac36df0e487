// An open file of tensors.

import type { DType } from '../core/dtypes.js';
import { Engine } from '../core/operations/engine.js';
import { OPERATIONS, optionsReader } from '../core/operations/operations.js';
import { readOut, watchOut } from '../core/operations/results.js';
import { checkFunction, knownOptions } from '../core/options.js';
import { ASYNC_DISPOSE, ResidentTensor } from '../core/tensors/resident.js';
import type {
  EmbeddingBagOptions,
  EmbeddingLookupOptions,
  Indices,
  NestedNumbers,
  OperationName,
  OutOption,
  Result,
  TensorLike,
} from '../core/types.js';
import { NEAREST_OPTIONS, newSearch, readSearch, resultOf } from '../search/nearest.js';
import type { Nearest, NearestOptions } from '../search/types.js';
import { ioNumbers } from './abi.js';
import type { Connection } from './connection.js';
import { Directory, type ListedTensor } from './directory.js';
import { readMetadata } from './metadata.js';
import { type Round, runJob } from './round.js';
import type { AbortOption } from './sources/abort.js';
import type { Progress } from './sources/source.js';

export interface LoadOptions extends AbortOption {
  onProgress?: ((progress: Progress) => void) | undefined;
}

const LOAD_OPTIONS = ['onProgress', 'signal'];

function checkLoadOptions(options: LoadOptions): LoadOptions {
  checkFunction(options.onProgress, 'onProgress');
  return options;
}

/** What `wg.open` gives. Calls may overlap. */
export class TensorFile {
  readonly format: 'safetensors' | 'npy' | 'npz' | 'gguf' | 'onnx' | 'tflite';
  /** In the header's order. */
  readonly tensors: ListedTensor[];
  /** The strings of a .safetensors, without our own keys. It is empty for other formats. */
  readonly metadata: Record<string, string>;
  /** In bytes. */
  readonly size: number;
  readonly #connection: Connection;
  readonly #directory: Directory;

  /** @internal */
  constructor(connection: Connection) {
    const { runtime, file } = connection;
    this.#connection = connection;
    this.#directory = new Directory(runtime, file);
    this.format = runtime.text(runtime.abi.file_format(file)) as TensorFile['format'];
    this.tensors = this.#directory.tensors;
    this.metadata = readMetadata(runtime, file);
    this.size = connection.size;
  }

  /** How many bytes have come from the source so far, the header's included. */
  get bytesRead(): number {
    return this.#connection.supplier.queue.bytesRead;
  }

  /** Streams a whole tensor into linear memory, as stored. A file's only tensor needs no name. */
  load(name?: string, options?: LoadOptions): Promise<ResidentTensor>;
  load(options: LoadOptions): Promise<ResidentTensor>;
  async load(name?: string | LoadOptions, options?: LoadOptions): Promise<ResidentTensor> {
    if (options === undefined && typeof name === 'object' && name)
      return this.load(undefined, name as LoadOptions);
    const { onProgress, signal } = checkLoadOptions(knownOptions(options, LOAD_OPTIONS, 'load'));
    return this.#connection.run(signal, (scope, stop) => {
      const { runtime, supplier } = this.#connection;
      const { abi } = runtime;
      const table = scope.own(this.#directory.find(name));
      const job = scope.hold(abi.job_load(table.handle), abi.job_release);
      const supply = (round: Round) => supplier.stream(round, stop, onProgress);
      return runJob(runtime, job, supply, () => {
        const loaded = runtime.created(abi.job_finish(job, 0));
        abi.tensor_retain(loaded);
        return new ResidentTensor(runtime, loaded, table.notes);
      });
    });
  }

  /** As `wg.embeddingLookup`, reading only the rows that it needs. */
  embeddingLookup<O extends EmbeddingLookupOptions & OutOption & AbortOption>(
    name: string | undefined,
    ids: Indices,
    options?: O,
  ): Promise<Result<DType, O>> {
    return this.#onRows('embeddingLookup', name, ids, options) as Promise<Result<DType, O>>;
  }

  /** As `wg.embeddingBag`, reading only the rows that it needs. */
  embeddingBag<O extends EmbeddingBagOptions & OutOption & AbortOption>(
    name: string | undefined,
    ids: Indices,
    options?: O,
  ): Promise<Result<'float32', O>> {
    return this.#onRows('embeddingBag', name, ids, options) as Promise<Result<'float32', O>>;
  }

  /** As `wg.nearest`. It reads only the rows in `ids`, or else streams the table a slab at a time. */
  async nearest(
    name: string | undefined,
    query: TensorLike | NestedNumbers,
    options?: NearestOptions & LoadOptions,
  ): Promise<Nearest> {
    const { runtime, supplier } = this.#connection;
    const known = knownOptions(options, [...NEAREST_OPTIONS, ...LOAD_OPTIONS], 'nearest');
    const request = readSearch(runtime, query, known);
    const { onProgress, signal } = checkLoadOptions(known);
    return this.#connection.run(signal, async (scope, stop) => {
      const { abi } = runtime;
      const table = scope.own(this.#directory.find(name));
      const search = newSearch(runtime, scope, table.handle, request);
      const slabBytes = supplier.slabBytes(request.ids !== undefined);
      const job = scope.hold(abi.job_search(search, table.handle, slabBytes), abi.job_release);
      const supply = (round: Round) => supplier[request.ids ? 'rows' : 'stream'](round, stop);
      const report = (): void => {
        abi.search_progress(search);
        const [loaded, total] = ioNumbers(runtime, 2);
        onProgress?.({ loaded, total });
      };
      await runJob(runtime, job, supply, () => runtime.created(abi.job_finish(job, 0)), report);
      report();
      return resultOf(runtime, search);
    });
  }

  /** Fails the calls under way, and frees all but the tensors that were loaded. */
  close(): Promise<void> {
    return this.#connection.close();
  }

  declare [Symbol.asyncDispose]: () => Promise<void>;

  async #onRows(
    call: OperationName,
    name: unknown,
    ids: unknown,
    given: unknown,
  ): Promise<unknown> {
    const { runtime, supplier } = this.#connection;
    const operation = OPERATIONS[call];
    const options = optionsReader(call, ['out', 'signal'])(given);
    const inputs = operation.inputs.read(runtime, ids, options);
    const out = readOut(runtime, { ...inputs, options });
    return this.#connection.run(options.signal, (scope, stop) => {
      const params = scope.own(this.#directory.find(name));
      const engine = scope.own(new Engine(runtime, { ...inputs, operation, options, params }, out));
      const currentOut = out && watchOut(runtime, scope, out);
      engine.put(inputs);
      const supply = (round: Round) => supplier.rows(round, stop);
      return runJob(runtime, engine.job, supply, () => {
        const target = currentOut?.();
        if (target) engine.checkOut(target);
        return engine.finish(params.notes, target);
      });
    });
  }
}

TensorFile.prototype[ASYNC_DISPOSE] = TensorFile.prototype.close;
