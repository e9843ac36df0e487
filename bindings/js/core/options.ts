// Checking that options have names and types we know. What their values mean is checked in C.

import { invalid, show } from '../errors.js';
import { typedArrayName } from './dtypes.js';

export type Options = Readonly<Record<string, unknown>>;

const NONE: Options = Object.freeze({});

/**
 * A copy of the options that are set, whether they are own, inherited or getters. Each is read once,
 * here, so a caller's code cannot run or change them later in the call.
 */
export function knownOptions(given: unknown, names: readonly string[], owner: string): Options {
  if (given === undefined) return NONE;
  if (typeof given !== 'object' || given === null) {
    invalid(`the options of ${owner} must be an object, not ${show(given)}`);
  }
  for (const name of Object.keys(given)) {
    if (names.includes(name)) continue;
    invalid(`${owner} has no option ${show(name)}; it takes ${names.join(', ') || 'none'}`);
  }
  const options: Record<string, unknown> = {};
  for (const name of names) {
    const value = (given as Options)[name];
    if (value !== undefined) options[name] = value;
  }
  return options;
}

export function integer(value: unknown, name: string): number {
  const number = typeof value === 'bigint' ? Number(value) : value;
  if (!Number.isSafeInteger(number)) {
    const limit = Number.isInteger(number) ? ' within ±2^53' : '';
    invalid(`${name} must be an integer${limit}, not ${show(value)}`);
  }
  return number as number;
}

/** An axis or a count of axes, which the ABI takes as 32 bits. */
export function axisNumber(value: unknown, name: string): number {
  const number = integer(value, name);
  return number === (number | 0) ? number : invalid(`${name} ${number} is out of range`);
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || typedArrayName(value) !== undefined;
}

/** Far past the limit on rank, which C checks. It keeps a mistaken array from being copied. */
const MAX_AXES = 1024;

/** A value for each of some axes. `name` and `field` are joined only for a message. */
export function integers(list: unknown, name: string, field = ''): number[] {
  if (!isList(list)) invalid(`${name}${field} must be an array of integers, not ${show(list)}`);
  if (list.length > MAX_AXES)
    invalid(`${name}${field} has ${list.length} values, too many for any rank`);
  const numbers = new Array<number>(list.length);
  for (let i = 0; i < numbers.length; i++) {
    const value = list[i];
    numbers[i] = Number.isSafeInteger(value)
      ? (value as number)
      : integer(value, `${name}${field}[${i}]`);
  }
  return numbers;
}

export const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

export function sameList(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  let same = a.length === b.length;
  for (let i = 0; same && i < a.length; i++) same = a[i] === b[i];
  return same;
}

export function flag(options: Options, name: string, fallback = false): boolean {
  const value = options[name] ?? fallback;
  return typeof value === 'boolean'
    ? value
    : invalid(`${name} must be true or false, not ${show(value)}`);
}

export function checkFunction(value: unknown, name: string): void {
  if (value != null && typeof value !== 'function') {
    invalid(`${name} must be a function, not ${show(value)}`);
  }
}

/** The position of an option's value among its choices, of which the first is the default. */
export function choice(options: Options, name: string, choices: readonly string[]): number {
  const value = options[name] ?? choices[0];
  const position = choices.indexOf(value as string);
  return position >= 0
    ? position
    : invalid(`${name} must be one of ${choices.join(', ')}, not ${show(value)}`);
}
