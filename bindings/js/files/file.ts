// An open file of tensors.

import type { DType } from '../core/dtypes.js';
import { Engine } from '../core/operations/engine.js';
import { OPERATIONS, optionsReader } from '../core/operations/operations.js';
import { readOut, watchOut } from '../core/operations/results.js';
import { checkFunction, knownOptions } from '../core/options.js';
import { ResidentTensor } from '../core/tensors/resident.js';
import { Scope } from '../core/tensors/upload.js';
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
import type { Handle } from '../core/wasm/abi.js';
import { GatherError } from '../errors.js';
import { newSearch, readSearch, resultOf } from '../search/nearest.js';
import type { Nearest, NearestOptions } from '../search/types.js';
import { type FileRuntime, ioNumbers } from './abi.js';
import { Directory, type ListedTensor } from './directory.js';
import { readMetadata } from './metadata.js';
import { type Round, runJob } from './round.js';
import { type AbortOption, cancellable } from './sources/abort.js';
import type { Progress } from './sources/source.js';
import type { Supplier } from './supplier.js';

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
  readonly format: 'safetensors' | 'npy' | 'gguf' | 'onnx' | 'tflite';
  /** In the header's order. */
  readonly tensors: ListedTensor[];
  /** The strings of a .safetensors, without our own keys. It is empty for other formats. */
  readonly metadata: Record<string, string>;
  /** In bytes. */
  readonly size: number;
  readonly #runtime: FileRuntime;
  readonly #handle: Handle;
  readonly #directory: Directory;
  readonly #supplier: Supplier;
  readonly #closing = new AbortController();
  readonly #calls = new Set<Promise<unknown>>();
  #closed: Promise<void> | undefined;

  /** @internal Takes over the handle and the supplier. */
  constructor(runtime: FileRuntime, handle: Handle, supplier: Supplier) {
    this.#runtime = runtime;
    this.#handle = handle;
    this.#directory = new Directory(runtime, handle);
    this.#supplier = supplier;
    this.format = runtime.text(runtime.abi.file_format(handle)) as TensorFile['format'];
    this.tensors = this.#directory.tensors;
    this.metadata = readMetadata(runtime, handle);
    this.size = Number(runtime.abi.file_size(handle));
  }

  /** How many bytes have come from the source so far, the header's included. */
  get bytesRead(): number {
    return this.#supplier.queue.bytesRead;
  }

  /** Streams a whole tensor into linear memory, as stored. A file's only tensor needs no name. */
  load(name?: string, options?: LoadOptions): Promise<ResidentTensor>;
  load(options: LoadOptions): Promise<ResidentTensor>;
  async load(name?: string | LoadOptions, options?: LoadOptions): Promise<ResidentTensor> {
    if (options === undefined && typeof name === 'object' && name)
      return this.load(undefined, name as LoadOptions);
    const { onProgress, signal } = checkLoadOptions(knownOptions(options, LOAD_OPTIONS, 'load'));
    return this.#run(signal, (scope, stop) => {
      const runtime = this.#runtime;
      const { abi } = runtime;
      const table = scope.own(this.#directory.find(name));
      const job = scope.hold(abi.job_load(table.handle), abi.job_release);
      const supply = (round: Round) => this.#supplier.stream(round, stop, onProgress);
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
    const runtime = this.#runtime;
    const request = readSearch(runtime, query, options, LOAD_OPTIONS);
    const { onProgress, signal } = checkLoadOptions(request.options);
    return this.#run(signal, async (scope, stop) => {
      const { abi } = runtime;
      const supplier = this.#supplier;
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
    this.#closed ??= (async () => {
      this.#closing.abort(new GatherError('INVALID_ARGUMENT', 'the file is closed'));
      await Promise.allSettled(this.#calls);
      this.#runtime.abi.file_release(this.#handle);
      await this.#supplier.close();
    })();
    return this.#closed;
  }

  declare [Symbol.asyncDispose]: () => Promise<void>;

  /** Starts `work` at once, with a signal that fires when the caller aborts or the file closes. */
  async #run<T>(
    signal: unknown,
    work: (scope: Scope, stop: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const scope = new Scope(this.#runtime);
    const running = cancellable(signal, (stop) => work(scope, stop), this.#closing.signal).finally(
      () => scope.dispose(),
    );
    this.#calls.add(running);
    return running.finally(() => this.#calls.delete(running));
  }

  async #onRows(
    call: OperationName,
    name: unknown,
    ids: unknown,
    given: unknown,
  ): Promise<unknown> {
    const runtime = this.#runtime;
    const operation = OPERATIONS[call];
    const options = optionsReader(call, ['out', 'signal'])(given);
    const inputs = operation.inputs.read(runtime, ids, options);
    const out = readOut(runtime, { ...inputs, options });
    return this.#run(options.signal, (scope, stop) => {
      const params = scope.own(this.#directory.find(name));
      const engine = scope.own(new Engine(runtime, { ...inputs, operation, options, params }, out));
      const currentOut = out && watchOut(runtime, scope, out);
      engine.put(inputs);
      const supply = (round: Round) => this.#supplier.rows(round, stop);
      return runJob(runtime, engine.job, supply, () => {
        const target = currentOut?.();
        if (target) engine.checkOut(target);
        return engine.finish(params.notes, target);
      });
    });
  }
}

TensorFile.prototype[
  (Symbol.asyncDispose ?? Symbol.for('Symbol.asyncDispose')) as typeof Symbol.asyncDispose
] = TensorFile.prototype.close;
