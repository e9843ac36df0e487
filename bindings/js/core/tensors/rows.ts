// A table that is given as an array of rows, as an embeddings API gives it.

import { allocated, invalid, show } from '../../errors.js';
import { type ArrayClass, type DataOf, ownDType, typedArrayName } from '../dtypes.js';
import { isList, sizeOf } from '../options.js';
import { checkAttached } from './describe.js';
import { checkSize, shapeOfFirst } from './numbers.js';

/** `where` is the row's index on each axis before the last. */
type Visitor = (row: ArrayLike<unknown>, where: number[]) => void;

function eachRow(
  list: unknown,
  shape: number[],
  name: string,
  visit: Visitor,
  where: number[] = [],
) {
  const length = shape[where.length];
  if (!isList(list)) invalid(`${name}: row ${where} must be an array, not ${show(list)}`);
  checkAttached(list, `${name}: row ${where}`);
  if (list.length !== length)
    invalid(`${name}: row ${where} has ${list.length} values, but the first has ${length}`);
  if (where.length === shape.length - 1) visit(list, where);
  else for (let i = 0; i < length; i++) eachRow(list[i], shape, name, visit, [...where, i]);
}

/** The kind of typed array that all the rows are, if there is one. */
function sharedClass(rows: unknown[], shape: number[], name: string): ArrayClass | undefined {
  const names = new Set<string | undefined>();
  eachRow(rows, shape, name, (row) => names.add(typedArrayName(row)));
  const [only] = names;
  // It is found by name, since a row may be a Buffer or come from another realm.
  return names.size === 1 && only ? (globalThis as never)[only] : undefined;
}

function join(rows: unknown[], shape: number[], name: string): { shape: number[]; data: DataOf } {
  // A dtype of single bytes bounds the work before the true one is known.
  checkSize('int8', shape, name);
  const kind = sharedClass(rows, shape, name);
  checkSize(kind ? ownDType(kind.name) : 'float32', shape, name);
  const data = allocated<DataOf>(kind ?? Float32Array, sizeOf(shape));
  let at = 0;
  eachRow(rows, shape, name, (row, where) => {
    if (kind) data.set(row as never, at);
    for (let i = 0; !kind && i < row.length; i++) {
      const value = row[i];
      if (typeof value !== 'number')
        invalid(
          `${name}: row ${where.join() || 0} has ${show(value)}${typeof value === 'bigint' ? 'n' : ''} at column ${i}, not a number`,
        );
      data[at + i] = value;
    }
    at += row.length;
  });
  return { shape, data };
}

/** Makes an array of rows a tensor, and passes anything else on. One with no rows has `emptyWidth`. */
export function joinRows(input: unknown, name: string, emptyWidth = 0): unknown {
  if (!Array.isArray(input)) return input;
  return join(input, [input.length, isList(input[0]) ? input[0].length : emptyWidth], name);
}

/** The same for arrays of any depth. */
export function joinNested(input: unknown, name: string): unknown {
  return Array.isArray(input) ? join(input, shapeOfFirst(input, name), name) : input;
}
