// A plain table as the source of a job. Only the pieces that the module names are copied, so a call
// costs in proportion to what it takes, and not to the table.

import type { ArrayClass, DataOf } from '../dtypes.js';
import type { Address, CoreAbi, Handle } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import type { Described } from './describe.js';
import { isQuantArray, QUANT_CLASSES, type QuantValues, quantReader } from './quant-arrays.js';

/** Where the low half of each int64 of a piece lies, in words. An array is under 2 GiB. */
enum Piece {
  PART = 0,
  OFFSET = 2,
  LENGTH = 4,
  ADDRESS = 6,
  WORDS = 8,
}

/** A loop moves this many values in the time that `subarray` and `set` take to begin. */
const MAX_LOOP_VALUES = 32;

/** Not floats, because an engine may change the bits of a NaN that passes through it. */
const asIntegers = (array: DataOf): Int32Array =>
  array.BYTES_PER_ELEMENT < 4 || array instanceof Int32Array
    ? (array as Int32Array)
    : new Int32Array(array.buffer, array.byteOffset, array.byteLength / 4);

const shiftOf = (array: DataOf): number => 31 - Math.clz32(array.BYTES_PER_ELEMENT);

function copyNarrow(words: Int32Array, at: number, end: number, from: Int32Array, to: Int32Array) {
  const shift = shiftOf(from);
  for (; at < end; at += Piece.WORDS) {
    const first = words[at + Piece.OFFSET] >> shift;
    const length = words[at + Piece.LENGTH] >> shift;
    const place = words[at + Piece.ADDRESS] >>> shift;
    for (let i = 0; i < length; i++) to[place + i] = from[first + i];
  }
}

function copyWide(words: Int32Array, at: number, end: number, from: DataOf, to: DataOf) {
  const shift = shiftOf(from);
  const kind = from.constructor as ArrayClass;
  const { buffer, byteOffset } = from;
  for (; at < end; at += Piece.WORDS) {
    // The constructor is quicker than `subarray`.
    const piece = new kind(
      buffer,
      byteOffset + words[at + Piece.OFFSET],
      words[at + Piece.LENGTH] >> shift,
    );
    to.set(piece as never, words[at + Piece.ADDRESS] >>> shift);
  }
}

/** Copies the pieces from word `at` to word `end`, into `result` or else linear memory. */
function copyPieces(runtime: Runtime, at: number, end: number, source: DataOf, result?: DataOf) {
  const { words } = runtime;
  // The loop needs views of integers, which cost more to make than a few pieces do to copy.
  const many = end - at > 4 * Piece.WORDS;
  const narrow =
    many && words[at + Piece.LENGTH] <= MAX_LOOP_VALUES * Math.min(4, source.BYTES_PER_ELEMENT);
  const from = narrow ? asIntegers(source) : source;
  const to = result ?? runtime.memoryAs(from.constructor as ArrayClass);
  if (narrow) copyNarrow(words, at, end, from as Int32Array, asIntegers(to));
  else copyWide(words, at, end, from, to);
}

/** For scales, zero points or biases that are not yet as the module holds them. */
function convertPieces(runtime: Runtime, at: number, end: number, read: (at: number) => number) {
  const array = QUANT_CLASSES[runtime.words[at + Piece.PART] - 1];
  let to = runtime.memoryAs(array);
  for (; at < end; at += Piece.WORDS) {
    const { words } = runtime;
    const first = words[at + Piece.OFFSET] >> 2;
    const length = words[at + Piece.LENGTH] >> 2;
    const place = words[at + Piece.ADDRESS] >>> 2;
    for (let i = 0; i < length; i++) {
      const value = read(first + i);
      // Reading may have run a getter of the caller's, which may have grown memory.
      if (to.length === 0) to = runtime.memoryAs(array);
      to[place + i] = value;
    }
  }
}

function supplyQuant(runtime: Runtime, at: number, end: number, table: Described): void {
  const kind = runtime.words[at + Piece.PART] - 1;
  const values = table.quant?.arrays[kind] as QuantValues;
  const list = typeof values === 'number' ? undefined : values();
  if (!list) convertPieces(runtime, at, end, () => values as number);
  else if (isQuantArray(list, kind)) copyPieces(runtime, at, end, list);
  else convertPieces(runtime, at, end, quantReader(list, kind, table.name));
}

/**
 * Supplies the pieces of a round. Part 0 is the data; then come scales, zero points and biases. A job
 * that bypasses linear memory writes to `result`, which is asked for late, as memory may have grown.
 */
export function supplyRound(
  runtime: Runtime<CoreAbi>,
  job: Handle,
  list: Address,
  table: Described,
  result?: () => DataOf,
): void {
  const count = runtime.words[list >>> 2];
  const first = (list >>> 2) + 2;
  const last = first + count * Piece.WORDS;
  // The pieces of each part are consecutive.
  for (let at = first, end = first; at < last; at = end) {
    const { words } = runtime;
    const part = words[at + Piece.PART];
    if (part === words[last - Piece.WORDS + Piece.PART]) end = last;
    while (end < last && words[end + Piece.PART] === part) end += Piece.WORDS;
    if (part === 0) copyPieces(runtime, at, end, table.data, result?.());
    else supplyQuant(runtime, at, end, table);
  }
  runtime.abi.job_supply(job, 0, count);
}

/** Supplies every round of a job. */
export function supplyFromArrays(
  runtime: Runtime<CoreAbi>,
  job: Handle,
  table: Described,
  result?: () => DataOf,
): void {
  const { abi } = runtime;
  for (let list = abi.job_next(job); list; list = abi.job_next(job)) {
    supplyRound(runtime, job, list, table, result);
  }
}
