// Copying described tensors into linear memory.

import { invalid } from '../../errors.js';
import { type DType, isUnpacked } from '../dtypes.js';
import { sizeOf } from '../options.js';
import type { Handle } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import { type Described, describe } from './describe.js';
import { asQuantArray, QUANT_ARRAYS } from './quant-arrays.js';
import { quantArrays, ResidentTensor } from './resident.js';

/** An argument that is either in this instance's memory already, or ready to be copied there. */
export type Operand = ResidentTensor | Described;

export function operand(runtime: Runtime, input: unknown, name: string): Operand {
  if (!ResidentTensor.is(input)) {
    if (!(input instanceof ResidentTensor)) return describe(runtime, input, name);
    invalid(`${name} is a Proxy of a resident tensor: pass the tensor itself (in Vue, markRaw it)`);
  }
  if (input.disposed) invalid(`${name} is a disposed tensor`);
  return input.runtime === runtime ? input : describe(runtime, input, name);
}

export function bytesOf(tensor: Operand): Uint8Array {
  const { buffer, byteOffset, byteLength } = tensor.data;
  return byteLength ? new Uint8Array(buffer, byteOffset, byteLength) : new Uint8Array();
}

/** That the data is as long as the shape says. */
export function checkLength(runtime: Runtime, described: Described): void {
  const { name, dtype, shape } = described;
  if (isUnpacked(dtype) && described.data.length === sizeOf(shape)) return;
  const needed = Number(
    runtime.abi.bytes_needed(runtime.dtypeCode(dtype), runtime.putShape(shape)),
  );
  if (needed < 0) runtime.check(-needed, name);
  const given = described.data.byteLength;
  if (given !== needed) {
    invalid(
      `${name}: ${dtype} [${shape.join(', ')}] takes ${needed} bytes, but its data has ${given}`,
    );
  }
}

/** That each array of the tensor's `quant` has `count` values. */
export function checkQuantLengths({ name, quant }: Described, count: number): void {
  quant?.arrays.forEach((values, i) => {
    if (typeof values !== 'function' || values().length === count) return;
    invalid(
      `${name}.quant.${QUANT_ARRAYS[i]} has ${values().length} values, but its axis and blockSize call for ${count}`,
    );
  });
}

/** A new tensor whose contents are not yet set. */
export function allocate(
  runtime: Runtime,
  dtype: DType,
  shape: readonly number[],
  name?: string,
): ResidentTensor {
  const handle = runtime.abi.tensor_new(runtime.dtypeCode(dtype), runtime.putShape(shape));
  return new ResidentTensor(runtime, runtime.created(handle, name), {}, dtype, [...shape]);
}

/** Gives a new tensor the form of quantisation of a described one. On failure it is disposed. */
function withQuant(tensor: ResidentTensor, described: Described): ResidentTensor {
  if (!described.quant) return tensor;
  const { runtime, handle } = tensor;
  const [form, axis, blockSize, extras] = described.quant.layout;
  tensor.notes = described.quant.notes;
  try {
    const status = runtime.abi.tensor_quantize(handle, form, axis, BigInt(blockSize), extras);
    runtime.check(status, described.name);
    checkQuantLengths(described, runtime.abi.tensor_scale_count(handle));
  } catch (error) {
    tensor.dispose();
    throw error;
  }
  return tensor;
}

/** A descriptor is enough to plan on. This one takes no notice of the tensor's data. */
export function newDescriptor(runtime: Runtime, described: Described): ResidentTensor {
  const { name, dtype, shape } = described;
  const handle = runtime.abi.tensor_outline(runtime.dtypeCode(dtype), runtime.putShape(shape));
  return withQuant(ResidentTensor.descriptor(runtime, runtime.created(handle, name)), described);
}

/** Checks a described tensor, and makes a descriptor of it. */
export function descriptorOf(runtime: Runtime, described: Described): ResidentTensor {
  checkLength(runtime, described);
  return newDescriptor(runtime, described);
}

/** Checks a described tensor, and makes one like it whose contents are not set. */
export function allocateLike(runtime: Runtime, described: Described): ResidentTensor {
  checkLength(runtime, described);
  return withQuant(allocate(runtime, described.dtype, described.shape, described.name), described);
}

/** Copies the data of a tensor into one of its dtype and shape. */
export function fill(target: ResidentTensor, source: Operand): void {
  const to = target.data;
  const from = source.data;
  if (from.length !== to.length) checkLength(target.runtime, source as Described);
  // For a lone id, calling `set` would take as long as the lookup.
  if (from.length === 1 && source.dtype === 'int32') to[0] = from[0];
  else to.set(from as never);
}

export function upload(runtime: Runtime, described: Described): ResidentTensor {
  const tensor = allocateLike(runtime, described);
  try {
    fill(tensor, described);
    described.quant?.arrays.forEach((values, kind) => {
      const from =
        typeof values === 'function' ? asQuantArray(values(), kind, described.name) : values;
      const to = quantArrays(runtime, tensor.handle)[kind];
      if (typeof from === 'number') to?.fill(from);
      else if (from) to?.set(from);
    });
  } catch (error) {
    tensor.dispose();
    throw error;
  }
  return tensor;
}

/** Owns the tensors that a call makes along the way, until its `dispose()`. */
export class Scope {
  readonly #runtime: Runtime;
  readonly #owned: { dispose(): void }[] = [];

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  own<T extends { dispose(): void }>(owned: T): T {
    this.#owned.push(owned);
    return owned;
  }

  /** Throws if an export gave no handle, and otherwise releases that one at the end. */
  hold(handle: Handle, release: (handle: Handle) => void): Handle {
    this.#runtime.created(handle);
    this.own({ dispose: () => release(handle) });
    return handle;
  }

  resident(tensor: Operand): ResidentTensor {
    return tensor instanceof ResidentTensor ? tensor : this.own(upload(this.#runtime, tensor));
  }

  /** The handle 0 stands for no tensor. */
  handle(tensor: Operand | undefined): Handle {
    return tensor ? this.resident(tensor).handle : 0;
  }

  /** The last first, since it may refer to the others. */
  dispose(): void {
    for (const owned of this.#owned.splice(0).reverse()) owned.dispose();
  }
}

/** Gives `work` a scope that ends with it. */
export function scoped<T>(runtime: Runtime, work: (scope: Scope) => T): T {
  const scope = new Scope(runtime);
  try {
    return work(scope);
  } finally {
    scope.dispose();
  }
}
