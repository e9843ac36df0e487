// The option `tables` of `wg.open`.
import type { DType } from '../core/dtypes.js';
import { integer, knownOptions } from '../core/options.js';
import { invalid, show } from '../errors.js';

/** How a file's tensor is to be read. `scale`, `zeroPoint` and `bias` name other tensors. */
export interface TableDeclaration {
  /** Reads each row's bytes as this type. */
  dtype?: DType | undefined;
  /** Its shape gives the form: one value; `[rows]` or `[rows, 1]`; `[rows, blocks]`; `[1, width]`. */
  scale?: string | undefined;
  /** A number is one zero point for the whole table. */
  zeroPoint?: string | number | undefined;
  bias?: string | undefined;
  /** How many columns share a scale. It is required where the shapes leave that in doubt. */
  blockSize?: number | undefined;
}

const FIELDS = ['dtype', 'scale', 'zeroPoint', 'bias', 'blockSize'];

/** @internal Half a surrogate pair has no UTF-8. */
export const isEncodable = (text: string): boolean => !/\p{Cs}/u.test(text);

/** @internal The entries of an object, or of a Map, whose keys are names that a file can hold. */
export function namedEntries(given: unknown, what: string): [string, unknown][] {
  const kind = show(given);
  if (kind !== 'Object' && kind !== 'Map') {
    invalid(`${what} must be an object with a key for each name, or a Map, not ${kind}`);
  }
  const entries =
    kind === 'Map' ? [...(given as Map<string, unknown>)] : Object.entries(given as object);
  for (const [name] of entries) {
    if (typeof name !== 'string' || !isEncodable(name))
      invalid(`a file cannot hold the name ${show(name)}`);
  }
  return entries;
}

function checkedField(key: string, value: unknown, what: string): string | number {
  if (key === 'blockSize') {
    const size = integer(value, what);
    return size > 0 ? size : invalid(`${what} is ${size}, and must be positive`);
  }
  if (typeof value === 'string') return value;
  if (key !== 'zeroPoint') invalid(`${what} must be a name, not ${show(value)}`);
  return integer(value, `${what}, unless it is a name,`);
}

/** @internal As `file_declare` takes it. */
export function tablesAsJson(tables: unknown): string {
  const members = namedEntries(tables ?? {}, 'tables').map(([name, given]) => {
    const owner = `tables[${show(name)}]`;
    const fields = Object.entries(knownOptions(given, FIELDS, owner)).map(([key, value]) => [
      key,
      checkedField(key, value, `${owner}.${key}`),
    ]);
    return [name, Object.fromEntries(fields)];
  });
  return JSON.stringify(Object.fromEntries(members));
}
