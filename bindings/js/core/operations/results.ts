// Where a run's result goes: into the caller's `out`, or into a new plain tensor.

import { invalid } from '../../errors.js';
import type { QuantNotes } from '../tensors/describe.js';
import { QUANT_ARRAYS } from '../tensors/quant-arrays.js';
import { disposalWatchers, ResidentTensor } from '../tensors/resident.js';
import { checkLength, type Operand, operand, type Scope } from '../tensors/upload.js';
import type { Quant } from '../types.js';
import type { Runtime } from '../wasm/runtime.js';
import type { Request } from './operations.js';

export interface Out {
  /** The caller's object, which the call returns. */
  given: object;
  tensor: Operand;
}

function overlap(a: ArrayBufferView, b: ArrayBufferView): boolean {
  const start = Math.max(a.byteOffset, b.byteOffset);
  const end = Math.min(a.byteOffset + a.byteLength, b.byteOffset + b.byteLength);
  return start < end && a.buffer === b.buffer;
}

export function keepApart(out: ArrayBufferView, input: ArrayBufferView, name: string): void {
  if (!overlap(out, input)) return;
  invalid(`out overlaps the ${name}, at byte ${out.byteOffset} of their buffer`);
}

/** The module sees only copies of plain tensors, so their overlaps are found here. */
function checkOverlap(out: Operand, input: Operand | undefined, name: string): void {
  if (!input) return;
  const resident = input instanceof ResidentTensor;
  if (!(out instanceof ResidentTensor) || (!resident && input.view))
    keepApart(out.data, input.data, name);
  if (resident) return;
  input.quant?.arrays.forEach((values, i) => {
    const list = typeof values === 'function' && values();
    if (ArrayBuffer.isView(list)) keepApart(out.data, list, `${name}.quant.${QUANT_ARRAYS[i]}`);
  });
}

export function readOut(runtime: Runtime, request: Partial<Request>): Out | undefined {
  const given = request.options?.out as object | undefined;
  if (given === undefined) return undefined;
  const tensor = operand(runtime, given, 'out');
  if (!(tensor instanceof ResidentTensor)) checkLength(runtime, tensor);
  checkOverlap(tensor, request.params, 'params');
  checkOverlap(tensor, request.indices, 'indices');
  checkOverlap(tensor, request.offsets, 'offsets');
  checkOverlap(tensor, request.weights, 'weights');
  return { given, tensor };
}

/**
 * For a call that waits before it writes. Until `scope` ends, the function that this gives reads
 * `out` as it then is, and fails if it has shrunk or its memory has been freed.
 */
export function watchOut(runtime: Runtime, scope: Scope, out: Out): () => Out {
  const { given, tensor } = out;
  let freed = false;
  const watcher = (disposed: ResidentTensor): void => {
    freed ||= disposed === given || (!disposed.isDescriptor && overlap(disposed.data, tensor.data));
  };
  disposalWatchers.add(watcher);
  scope.own({ dispose: () => disposalWatchers.delete(watcher) });
  return () => {
    if (freed) invalid('out was disposed during the call');
    // A tensor of another instance only looks detached, when that instance's memory has grown.
    const now = tensor.data.length > 0 ? tensor : operand(runtime, given, 'out');
    if (!(now instanceof ResidentTensor)) checkLength(runtime, now);
    return { given, tensor: now };
  };
}

/** For an `out` that the module does not fill. A resident one can only lose its `quant` here. */
export function setQuant({ given, tensor }: Out, quant: Quant | undefined): void {
  if (tensor instanceof ResidentTensor) {
    const { abi } = tensor.runtime;
    if (abi.tensor_quant_form(tensor.handle)) abi.tensor_quantize(tensor.handle, 0, 0, 0n, 0);
    tensor.onChange?.(tensor);
  } else if (quant || tensor.quant) {
    const taken = quant
      ? Reflect.set(given, 'quant', quant)
      : Object.hasOwn(given, 'quant') && Reflect.deleteProperty(given, 'quant');
    if (!taken) invalid("out cannot take the result's quant: it is frozen, or of another instance");
  }
}

export const residentOut = (out: Out | undefined): ResidentTensor | undefined =>
  out?.tensor instanceof ResidentTensor ? out.tensor : undefined;

/** Hands over the tensor that a run has filled, which is `out` itself if that is resident. */
export function deliver(result: ResidentTensor, notes: QuantNotes, out: Out | undefined): unknown {
  result.notes = notes;
  if (!out) return result.toPlain();
  if (out.tensor instanceof ResidentTensor) {
    result.onChange?.(result);
  } else {
    setQuant(out, result.quant);
    out.tensor.data.set(result.data as never);
  }
  return out.given;
}
