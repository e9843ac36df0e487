// The option `tables` of `wg.open`.
import type { DType } from '../core/dtypes.js';
import { integer, knownOptions } from '../core/options.js';
import { invalid, show } from '../errors.js';

/** How a file's tensor is to be read. `scale`, `zeroPoint` and `bias` name other tensors. */
export interface TableDeclaration {
  /** Reads each row's bytes as this type. */
  dtype?: DType | undefined;
  /** Its shape gives the form: one value; `[rows]` or `[rows, 1]`; or `[rows, blocks]`. */
  scale?: string | undefined;
  zeroPoint?: string | undefined;
  bias?: string | undefined;
  /** How many columns share a scale. It is required where the shapes leave that in doubt. */
  blockSize?: number | undefined;
}

const FIELDS = ['dtype', 'scale', 'zeroPoint', 'bias', 'blockSize'];

/** @internal The entries of an object, or of a Map, whose keys are names that a file can hold. */
export function namedEntries(given: unknown, what: string): [string, unknown][] {
  const kind = show(given);
  if (kind !== 'Object' && kind !== 'Map') {
    invalid(`${what} must be an object with a key for each name, or a Map, not ${kind}`);
  }
  const entries =
    kind === 'Map' ? [...(given as Map<string, unknown>)] : Object.entries(given as object);
  for (const [name] of entries) {
    // Half a surrogate pair has no UTF-8.
    if (typeof name !== 'string' || /\p{Cs}/u.test(name))
      invalid(`a file cannot hold the name ${show(name)}`);
  }
  return entries;
}

/** @internal As `file_declare` takes it. */
export function tablesAsJson(tables: unknown): string {
  const members = namedEntries(tables ?? {}, 'tables').map(([name, given]) => {
    const owner = `tables[${show(name)}]`;
    const { blockSize, ...names } = knownOptions(given, FIELDS, owner);
    for (const [key, value] of Object.entries(names)) {
      if (typeof value !== 'string') invalid(`${owner}.${key} must be a name, not ${show(value)}`);
    }
    if (blockSize === undefined) return [name, names];
    const size = integer(blockSize, `${owner}.blockSize`);
    if (size < 1) invalid(`${owner}.blockSize is ${size}, and must be positive`);
    return [name, { ...names, blockSize: size }];
  });
  return JSON.stringify(Object.fromEntries(members));
}
