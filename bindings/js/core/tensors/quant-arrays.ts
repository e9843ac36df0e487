// A plain tensor's scales, zero points and biases. They may be any list of numbers, whose values are
// checked only where a call uses them: one row of a long table should not pay for all.

import { allocated, invalid, show } from '../../errors.js';
import { type ArrayClass, typedArrayName } from '../dtypes.js';
import { axisNumber } from '../options.js';

export const QUANT_ARRAYS = ['scale', 'zeroPoint', 'bias'] as const;

/** One of `QUANT_ARRAYS` as the caller gave it, or one number for all its places. */
export type QuantValues = (() => ArrayLike<unknown>) | number;

export type QuantArray = Float32Array | Int32Array;

/** How the module holds each of `QUANT_ARRAYS`, whose position there is its `kind`. */
export const QUANT_CLASSES: ArrayClass<QuantArray>[] = [Float32Array, Int32Array, Float32Array];

export const isQuantArray = (list: unknown, kind: number): list is QuantArray =>
  typedArrayName(list) === QUANT_CLASSES[kind].name;

export const quantFloat = (value: unknown, name: string, position: number): number =>
  typeof value === 'number' ? value : invalid(`${name} is ${show(value)} at position ${position}`);

/** Gives a function that reads and checks one value of a list. `owner` names the tensor. */
export function quantReader(list: ArrayLike<unknown>, kind: number, owner: string) {
  const name = `${owner}.quant.${QUANT_ARRAYS[kind]}`;
  return (position: number): number => {
    const value = list[position];
    if (QUANT_CLASSES[kind] === Float32Array) return quantFloat(value, name, position);
    const plain = typeof value === 'number' && (value | 0) === value;
    return plain ? value : axisNumber(value, `${name}[${position}]`);
  };
}

/** All of a list, as the module holds it. */
export function asQuantArray(list: ArrayLike<unknown>, kind: number, owner: string): QuantArray {
  if (isQuantArray(list, kind)) return list;
  const read = quantReader(list, kind, owner);
  const array = allocated(QUANT_CLASSES[kind], list.length);
  for (let i = 0; i < array.length; i++) array[i] = read(i);
  return array;
}
