// Indices, offsets and weights that are given as numbers and arrays, as tensors. They are measured
// first, and then go straight into a typed array: a large JavaScript array would end the process.

import { allocated, GatherError, invalid, show } from '../../errors.js';
import { arrayClass, type DataOf, type DType } from '../dtypes.js';
import { isList, sizeOf } from '../options.js';
import type { Tensor } from '../types.js';
import { MAX_BYTES, MAX_RANK } from '../wasm/abi.js';
import { checkAttached } from './describe.js';

/** Whether an argument is a number or an array, and not already a tensor. */
export function isLiteral(input: unknown): boolean {
  return typeof input === 'number' || typeof input === 'bigint' || Array.isArray(input);
}

/** The commonest literal, a short list of small integers, without the work of `flatten`; else nothing. */
export function int32List(list: unknown[]): Int32Array | undefined {
  if (typeof list[0] !== 'number' || list.length > 1 << 16) return undefined;
  const array = new Int32Array(list.length);
  for (let i = 0; i < array.length; i++) {
    const value = list[i];
    if (typeof value !== 'number' || (value | 0) !== value) return undefined;
    array[i] = value;
  }
  return array;
}

/** Values in row-major order, which are not yet copied. */
export interface Flat {
  shape: number[];
  /** Visits each innermost list, with the position of its first value. */
  eachList(visit: (list: ArrayLike<unknown>, first: number) => void): void;
}

/** The shape of nested arrays, if the others are as long as the first at each depth. */
export function shapeOfFirst(input: unknown, name: string): number[] {
  const shape: number[] = [];
  for (let first = input; isList(first); first = first[0]) {
    if (shape.push(first.length) > MAX_RANK) invalid(`${name} nest deeper than ${MAX_RANK}`);
  }
  return shape;
}

/** Nested arrays, which must be rectangular. */
export function flatten(input: unknown, name: string): Flat {
  const shape = shapeOfFirst(input, name);
  const eachList: Flat['eachList'] = (visit) => {
    let position = 0;
    const descend = (item: unknown, depth: number): void => {
      if (!isList(item) || item.length !== shape[depth]) {
        invalid(`${name} are ragged at position ${position}: expected ${shape[depth]} values`);
      }
      if (depth + 1 < shape.length) {
        for (let i = 0; i < shape[depth]; i++) descend(item[i], depth + 1);
        return;
      }
      checkAttached(item, `one of the ${name}`);
      visit(item, position);
      position += shape[depth];
    };
    if (shape.length > 0) descend(input, 0);
    else visit([input], 0);
  };
  return { shape, eachList };
}

/** Whether an argument is an array of arrays, which `embeddingBag` takes as one for each bag. */
export function isNested(input: unknown): input is unknown[] {
  return Array.isArray(input) && (input.length === 0 || isList(input[0]));
}

/** Joins bags into one list. `starts` ends with its length. */
export function joinBags(bags: unknown[], name: string): Flat & { starts: Int32Array } {
  const starts = newArray('int32', [bags.length + 1], name);
  let count = 0;
  for (const [position, bag] of bags.entries()) {
    if (!isList(bag)) invalid(`${name}[${position}] must be an array, not ${show(bag)}`);
    checkAttached(bag, `one of the ${name}`);
    count += bag.length;
    starts[position + 1] = count;
  }
  const eachList: Flat['eachList'] = (visit) => {
    for (let i = 0; i < bags.length; i++) visit(bags[i] as unknown[], starts[i]);
  };
  return { shape: [count], eachList, starts };
}

export function checkSize(dtype: DType, shape: number[], name: string): void {
  // Empty lists count too, since each is visited.
  const bytes = shape.reduce((a, b) => a * (b || 1), arrayClass(dtype).BYTES_PER_ELEMENT);
  if (bytes > MAX_BYTES) {
    const what = `${name}: ${dtype} [${shape.join(', ')}] needs ${bytes} bytes`;
    throw new GatherError('OUT_OF_MEMORY', `${what}; a tensor in memory must be under 2 GiB`);
  }
}

export function newArray<D extends DType>(dtype: D, shape: number[], name: string): DataOf<D> {
  checkSize(dtype, shape, name);
  return allocated(arrayClass(dtype), sizeOf(shape));
}

/** By default int32, or int64 if a value needs it. No value is ever rounded or wrapped. */
export function integerTensor(flat: Flat, name: string, wanted?: DType): Tensor {
  const dtype = wanted ?? 'int32';
  const data = newArray(dtype, flat.shape, name);
  const wide = data.BYTES_PER_ELEMENT === 8;
  let needsInt64 = false;
  flat.eachList((list, first) => {
    for (let i = 0, at = first; i < list.length && !needsInt64; i++, at++) {
      const value = list[i] as number | bigint;
      if (!Number.isInteger(value) && typeof value !== 'bigint') {
        invalid(`${name} must be integers, but position ${at} is ${show(value)}`);
      }
      const stored = wide ? BigInt(value) : Number(value);
      data[at] = stored;
      if (data[at] === stored) continue;
      if (wanted) invalid(`${name}: ${BigInt(value)} at position ${at} does not fit ${dtype}`);
      needsInt64 = true;
    }
  });
  return needsInt64 ? integerTensor(flat, name, 'int64') : { dtype, shape: flat.shape, data };
}

export function floatTensor(
  flat: Flat,
  name: string,
  dtype: 'float32' | 'float64' = 'float32',
): Tensor {
  const data = newArray(dtype, flat.shape, name);
  flat.eachList((list, first) => {
    for (let i = 0; i < list.length; i++) {
      const value = list[i];
      if (typeof value !== 'number') {
        invalid(`${name} must be numbers, but position ${first + i} is ${show(value)}`);
      }
      data[first + i] = value;
    }
  });
  return { dtype, shape: flat.shape, data };
}

/** float32 if any value has a fraction, and otherwise as `integerTensor` gives it. */
export function numberTensor(flat: Flat, name: string): Tensor {
  checkSize('int32', flat.shape, name);
  let fractional = false;
  flat.eachList((list) => {
    fractional ||= (list as number[]).some((x) => typeof x === 'number' && !Number.isInteger(x));
  });
  return fractional ? floatTensor(flat, name) : integerTensor(flat, name);
}
