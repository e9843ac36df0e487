// Tensors that live in linear memory.
/// <reference lib="esnext.disposable" preserve="true" />

import { allocated, invalid } from '../../errors.js';
import {
  type ArrayClass,
  arrayClass,
  type DataOf,
  type DType,
  isUnpacked,
  type OwnedData,
} from '../dtypes.js';
import { sameList, sizeOf } from '../options.js';
import type { OwnedTensor, Quant } from '../types.js';
import { type Handle, QUANT_BLOCKED, QUANT_PER_TENSOR } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import type { QuantNotes } from './describe.js';
import { QUANT_ARRAYS, QUANT_CLASSES, type QuantArray } from './quant-arrays.js';

/** @internal Engines without `using` get the symbol that compilers use in its place. */
export const DISPOSE: typeof Symbol.dispose =
  Symbol.dispose ?? (Symbol.for('Symbol.dispose') as typeof Symbol.dispose);

/** @internal */
export const ASYNC_DISPOSE: typeof Symbol.asyncDispose =
  Symbol.asyncDispose ?? (Symbol.for('Symbol.asyncDispose') as typeof Symbol.asyncDispose);

/** @internal Each hears of any tensor that is about to be disposed. */
export const disposalWatchers = new Set<(tensor: ResidentTensor) => void>();

/** @internal A tensor's scales, zero points and biases, as far as it has them. */
export function quantArrays(runtime: Runtime, tensor: Handle): (QuantArray | undefined)[] {
  const { abi } = runtime;
  const count = abi.tensor_scale_count(tensor);
  const addresses = [
    abi.tensor_scales(tensor),
    abi.tensor_zero_points(tensor),
    abi.tensor_biases(tensor),
  ];
  return addresses.map((address, i) =>
    address || i === 0 ? runtime.view(QUANT_CLASSES[i], address, count) : undefined,
  );
}

function readQuant(runtime: Runtime, tensor: Handle, notes: QuantNotes): Quant | undefined {
  const { abi } = runtime;
  const form = abi.tensor_quant_form(tensor);
  if (!form) return undefined;
  const quant: Record<string, unknown> = {};
  quantArrays(runtime, tensor).forEach((view, i) => {
    if (!view) return;
    const name = QUANT_ARRAYS[i];
    const [stored, given] = [view[0], notes[name as 'scale'] ?? Number.NaN];
    if (form === QUANT_PER_TENSOR) quant[name] = Math.fround(given) === stored ? given : stored;
    else quant[name] = view.slice();
  });
  if (form !== QUANT_PER_TENSOR) quant.axis = abi.tensor_quant_axis(tensor);
  if (form === QUANT_BLOCKED) quant.blockSize = Number(abi.tensor_block_size(tensor));
  if (notes.min !== undefined) quant.min = notes.min;
  if (notes.max !== undefined) quant.max = notes.max;
  return quant as unknown as Quant;
}

/** A tensor in linear memory, until its `dispose()`. Operations read it without copying it. */
export class ResidentTensor<D extends DType = DType> {
  readonly dtype: D;
  /** @internal */
  readonly runtime: Runtime;
  /** @internal */
  notes: QuantNotes;
  /** @internal If so it has no data, and stands for a table that is elsewhere. */
  isDescriptor = false;
  /** @internal Hears when the tensor is disposed, or may have another shape or quantisation. */
  onChange: ((tensor: ResidentTensor) => void) | undefined;
  #handle: Handle;
  #shape: readonly number[] | undefined;
  #frozenShape: readonly number[] | undefined;
  #data: DataOf<D> | undefined;

  /** @internal Takes over one reference to the handle. The caller may know its dtype and shape. */
  constructor(
    runtime: Runtime,
    handle: Handle,
    notes: QuantNotes = {},
    dtype = runtime.dtypeOf(handle),
    shape?: readonly number[],
  ) {
    this.dtype = dtype as D;
    this.runtime = runtime;
    this.notes = notes;
    this.#handle = handle;
    this.#shape = shape;
  }

  /** @internal */
  static descriptor(runtime: Runtime, handle: Handle, notes?: QuantNotes, dtype?: DType) {
    const tensor = new ResidentTensor(runtime, handle, notes, dtype);
    tensor.isDescriptor = true;
    return tensor;
  }

  /** @internal Unlike `instanceof`, it is false for a Proxy, through which no field can be read. */
  static is(value: unknown): value is ResidentTensor {
    return typeof value === 'object' && value !== null && #handle in value;
  }

  /** @internal */
  get handle(): Handle {
    return this.#handle || invalid(`this ${this.dtype} tensor has been disposed`);
  }

  /** @internal */
  get disposed(): boolean {
    return this.#handle === 0;
  }

  get shape(): readonly number[] {
    this.#frozenShape ??= Object.freeze([...this.dims]);
    return this.#frozenShape;
  }

  /** @internal The shape, in an array that is not frozen: engines are slow to read those. */
  get dims(): readonly number[] {
    this.#shape ??= this.runtime.shapeOf(this.handle);
    return this.#shape;
  }

  /** A view of linear memory. It lasts until the next call that may allocate, or `await`. */
  get data(): DataOf<D> {
    // A view has no length once memory has grown.
    if (!this.#data?.length) {
      const { runtime, handle } = this;
      const array = arrayClass(this.dtype);
      const length = isUnpacked(this.dtype)
        ? sizeOf(this.dims)
        : runtime.abi.tensor_bytes(handle) / array.BYTES_PER_ELEMENT;
      this.#data = runtime.view(array, runtime.abi.tensor_data(handle), length);
    }
    return this.#data;
  }

  /** A copy of the tensor's quantisation. */
  get quant(): Quant | undefined {
    const { runtime, handle, notes } = this;
    return this.dtype === 'float32' ? undefined : readQuant(runtime, handle, notes);
  }

  /** A copy to keep or transfer. */
  toPlain(): OwnedTensor<D> {
    const { dtype, data, quant } = this;
    // `slice` would clear the memory that it is about to fill.
    const copy = allocated(data.constructor as ArrayClass, data) as OwnedData<D>;
    const plain = { dtype, shape: this.dims.slice(), data: copy };
    return quant ? { ...plain, quant } : plain;
  }

  /** @internal To be called when the module may have changed the tensor's shape. */
  reshaped(): void {
    const shape = this.runtime.shapeOf(this.handle);
    if (this.#shape && sameList(shape, this.#shape)) return;
    this.#shape = shape;
    this.#frozenShape = undefined;
    this.#data = undefined;
    this.onChange?.(this);
  }

  /** Frees the memory, once no plan needs it. A second call does nothing. */
  dispose(): void {
    if (this.#handle === 0) return;
    for (const watcher of disposalWatchers) watcher(this);
    this.onChange?.(this);
    this.runtime.abi.tensor_release(this.#handle);
    this.#handle = 0;
    this.#data = undefined;
  }

  declare [Symbol.dispose]: () => void;
}

ResidentTensor.prototype[DISPOSE] = ResidentTensor.prototype.dispose;
