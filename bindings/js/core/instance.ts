// What `wasm-gather/core` gives: one wasm instance, with its own memory, and the gathers on it.

import type { DType } from './dtypes.js';
import { Calls } from './operations/calls.js';
import { checkCall } from './operations/check.js';
import { OPERATIONS, optionsReader, requestOf } from './operations/operations.js';
import { Plan } from './operations/plan.js';
import { integers, knownOptions } from './options.js';
import { describe } from './tensors/describe.js';
import type { ResidentTensor } from './tensors/resident.js';
import { joinRows } from './tensors/rows.js';
import { allocate, bytesOf, operand, upload } from './tensors/upload.js';
import type {
  Descriptor,
  DTypeOf,
  Indices,
  LookupDType,
  OperationName,
  OperationOptions,
  OutOption,
  QuantOf,
  Result,
  Table,
} from './types.js';
import type { CoreAbi } from './wasm/abi.js';
import type { ModuleSource } from './wasm/compile.js';
import { instantiate, type Runtime } from './wasm/runtime.js';

type CallOptions<N extends OperationName> = OperationOptions[N] & OutOption;

type ResultDType<N, T, O> = N extends 'embeddingBag'
  ? 'float32'
  : N extends 'embeddingLookup'
    ? LookupDType<T, O>
    : DTypeOf<T>;

export interface InitOptions {
  /** A `WebAssembly.Module` of this entry's .wasm file, in place of the embedded copy. */
  module?: object; // Node's declarations have no WebAssembly
}

export class WasmGatherCore {
  /** @internal */
  readonly runtime: Runtime<CoreAbi>;
  readonly #calls: Calls;

  /** @internal */
  constructor(runtime: Runtime<CoreAbi>) {
    this.runtime = runtime;
    this.#calls = new Calls(runtime);
  }

  /** Copies a tensor into linear memory, for a table that is used more than once. */
  tensor<const T extends Table>(plain: T): ResidentTensor<DTypeOf<T>> & QuantOf<T> {
    const described = describe(this.runtime, joinRows(plain, 'tensor'), 'tensor');
    return upload(this.runtime, described) as never;
  }

  /** A resident tensor of zeros. */
  empty<D extends DType>(dtype: D, shape: readonly number[]): ResidentTensor<D> {
    const tensor = allocate(this.runtime, dtype, integers(shape, 'shape'));
    bytesOf(tensor).fill(0);
    return tensor as ResidentTensor<D>;
  }

  /** In bytes: what tensors and plans hold, and the size of linear memory, which never shrinks. */
  memoryUsage(): { used: number; reserved: number } {
    const { abi } = this.runtime;
    this.#calls.forget();
    return { used: abi.memory_used() >>> 0, reserved: abi.memory.buffer.byteLength };
  }

  /** TFLite's GATHER: slices of `params` along one axis. */
  gather<const T extends Table, O extends CallOptions<'gather'> = object>(
    params: T,
    indices: Indices,
    options?: O,
  ): Result<DTypeOf<T>, O> {
    return this.#call('gather', params, indices, options);
  }

  /** GATHER_ND: the last axis of `indices` holds coordinates in `params`. */
  gatherND<const T extends Table, O extends CallOptions<'gatherND'> = object>(
    params: T,
    indices: Indices,
    options?: O,
  ): Result<DTypeOf<T>, O> {
    return this.#call('gatherND', params, indices, options);
  }

  /** ONNX's GatherElements, which PyTorch calls `gather`: one element for each index. */
  gatherElements<const T extends Table, O extends CallOptions<'gatherElements'> = object>(
    params: T,
    indices: Indices,
    options?: O,
  ): Result<DTypeOf<T>, O> {
    return this.#call('gatherElements', params, indices, options);
  }

  /** StableHLO's gather: slices whose starts are clamped so that they fit. */
  stablehloGather<const T extends Table, O extends CallOptions<'stablehloGather'>>(
    operand: T,
    startIndices: Indices,
    options: O,
  ): Result<DTypeOf<T>, O> {
    return this.#call('stablehloGather', operand, startIndices, options);
  }

  /** NNAPI's GATHER, which takes only NNAPI's operand types. */
  nnapiGather<const T extends Table, O extends CallOptions<'nnapiGather'> = object>(
    input: T,
    indices: Indices,
    options?: O,
  ): Result<DTypeOf<T>, O> {
    return this.#call('nnapiGather', input, indices, options);
  }

  /** Rows of a table; those that are quantised, float16 or bfloat16 are decoded to float32. */
  embeddingLookup<const T extends Table, const O extends CallOptions<'embeddingLookup'> = object>(
    table: T,
    ids: Indices,
    options?: O,
  ): Result<LookupDType<T, O>, O> {
    return this.#call('embeddingLookup', table, ids, options);
  }

  /** The mean, sum or maximum of the rows in each bag of ids. */
  embeddingBag<O extends CallOptions<'embeddingBag'> = object>(
    table: Table,
    ids: Indices,
    options?: O,
  ): Result<'float32', O> {
    return this.#call('embeddingBag', table, ids, options);
  }

  /** Validates and plans an operation once, for many runs that allocate nothing. */
  prepare<N extends OperationName, const T extends Table, const O extends OperationOptions[N]>(
    name: N,
    params: T,
    indices: Indices,
    options?: O,
  ): Plan<ResultDType<N, T, O>> {
    const read = optionsReader(name)(options);
    const table = operand(this.runtime, joinRows(params, 'params'), 'params');
    return new Plan(this.runtime, requestOf(this.runtime, OPERATIONS[name], table, indices, read));
  }

  /** Checks a call, with its indices, on a table whose data is not at hand. Gives the result's type. */
  check<N extends OperationName>(
    name: N,
    params: Descriptor,
    indices: Indices,
    options?: OperationOptions[N],
  ): Omit<Descriptor, 'quant'> {
    return checkCall(this.runtime, name, params, indices, options);
  }

  #call<R>(name: OperationName, params: unknown, indices: unknown, options: unknown): R {
    return this.#calls.call(name, params, indices, options) as R;
  }
}

/** @internal `required` is an export that the entry needs, and that tells its module from others. */
export async function start<Abi extends CoreAbi>(
  bundled: ModuleSource,
  options: unknown,
  required: keyof Abi,
): Promise<Runtime<Abi>> {
  const { module }: InitOptions = knownOptions(options, ['module'], 'init');
  return instantiate<Abi>(module ?? (await bundled()), required);
}
