// The pieces of a plain table that one plan reads. The module says where they lie, and this copies
// them, so that a call costs in proportion to what it takes and not to the table.

import { arrayClass, type DataOf } from '../dtypes.js';
import type { Handle, PlanAbi } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import type { Described } from './describe.js';
import { quantArrays, type ResidentTensor } from './resident.js';
import { checkLength, checkQuantLengths } from './upload.js';

/** Pieces of one array. Each starts at a byte, or at -1 if it stands for zeros. */
interface Pieces {
  /** Of them all, and of each. */
  total: number;
  bytes: number;
  starts: () => Int32Array;
}

/** A loop moves this many values in the time that `subarray` and `set` take to begin. */
const MOST_FOR_A_LOOP = 32;

/** Not floats, because an engine may change the bits of a NaN that passes through it. */
const asIntegers = (array: DataOf): Int32Array =>
  array.BYTES_PER_ELEMENT < 4
    ? (array as Int32Array)
    : new Int32Array(array.buffer, array.byteOffset, array.byteLength / 4);

function copyPieces(target: DataOf, source: DataOf, { total, bytes, starts }: Pieces): void {
  if (total === 0) return;
  const narrow = bytes <= MOST_FOR_A_LOOP * Math.min(4, source.BYTES_PER_ELEMENT);
  const to = narrow ? asIntegers(target) : (target as Int32Array);
  const from = narrow ? asIntegers(source) : (source as Int32Array);
  const shift = 31 - Math.clz32(from.BYTES_PER_ELEMENT);
  const length = bytes >> shift;
  const list = starts();
  for (let i = 0, at = 0; i < list.length; i++, at += length) {
    const first = list[i] >> shift;
    if (first < 0) new Uint8Array(to.buffer, to.byteOffset + i * bytes, bytes).fill(0);
    else if (narrow) for (let j = 0; j < length; j++) to[at + j] = from[first + j];
    else to.set(from.subarray(first, first + length), at);
  }
}

export class Excerpt {
  /** Does the job of the plan that it was made for, once the pieces are copied. */
  readonly plan: Handle;
  /** Whether the pieces, end to end, are the result itself, so that nothing has to be run. */
  readonly isResult: boolean;
  /** Of all pieces of the data, in bytes and in the values of its array. */
  readonly bytes: number;
  readonly length: number;
  readonly #runtime: Runtime<PlanAbi>;
  readonly #handle: Handle;
  readonly #original: Handle;
  readonly #indices: Handle;
  readonly #data: Pieces;
  readonly #scales: Pieces;
  readonly #room: () => DataOf;
  readonly #quantRoom: ReturnType<typeof quantArrays>;
  readonly #tableBytes: number;
  readonly #tableScales: number;

  /** `original` was planned on `table`, an outline. */
  constructor(runtime: Runtime<PlanAbi>, original: Handle, table: ResidentTensor) {
    const { abi } = runtime;
    this.#runtime = runtime;
    this.#original = original;
    this.#handle = runtime.created(abi.excerpt_new(original));
    const [plan, copy, indices, isResult, ...lists] = runtime.view(Uint32Array, this.#handle, 10);
    const pieces = ([count, bytes, starts]: number[]): Pieces => ({
      total: count * bytes,
      bytes,
      starts: runtime.lastingView(Int32Array, starts, count),
    });
    const kind = arrayClass(table.dtype);
    this.plan = plan;
    this.isResult = isResult !== 0;
    this.#indices = indices;
    this.#data = pieces(lists);
    this.#scales = pieces(lists.slice(3));
    this.bytes = this.#data.total;
    this.length = this.bytes / kind.BYTES_PER_ELEMENT;
    this.#room = runtime.lastingView(kind, abi.tensor_data(copy), this.length);
    this.#quantRoom = quantArrays(runtime, copy, this.#scales.total / 4);
    this.#tableBytes = abi.tensor_bytes(table.handle);
    this.#tableScales = abi.tensor_scale_count(table.handle);
  }

  /** Checks the indices, and finds their pieces. Gives the indices to run `plan` on. */
  locate(table: Described, indices: Handle): Handle {
    const runtime = this.#runtime;
    if (table.data().byteLength !== this.#tableBytes) checkLength(runtime, table);
    checkQuantLengths(table, this.#tableScales);
    runtime.check(runtime.abi.excerpt_locate(this.#handle, this.#original, indices));
    return this.#indices || indices;
  }

  /** Copies the pieces that were located, by default to where `plan` reads them. */
  copy(table: Described, to = this.#room()): void {
    copyPieces(to, table.data(), this.#data);
    table.quant?.arrays.forEach((values, i) => {
      const room = this.#quantRoom[i]?.() as DataOf;
      if (typeof values === 'number') (room as Int32Array).fill(values);
      else if (values) copyPieces(room, values(), this.#scales);
    });
  }

  dispose(): void {
    this.#runtime.abi.excerpt_release(this.#handle);
  }
}
