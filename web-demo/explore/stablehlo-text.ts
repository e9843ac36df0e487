// A `stablehlo.gather` in MLIR's text, as JAX prints it.
import { coordinatesAt, sizeOf } from '../common/shape.js';
import { nest } from './nested.js';
import { OPERATIONS } from './operations.js';
import { MAX_TRACED_INDICES } from './parse.js';
import type { Scenario } from './scenario.js';

/** The attribute that holds a gather's dimension numbers. */
const DIMENSION_NUMBERS = /#(?:stablehlo|mhlo)\.gather</;
const OPTIONS = Object.keys(OPERATIONS.stablehloGather.options);

export const mentionsGather = (text: string): boolean => DIMENSION_NUMBERS.test(text);

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Reads `1`, `[1, 2]`, `array<i64: 1, 2>` and the older `dense<[1, 2]>` and `dense<1>`. */
function attribute(operation: string, name: string, rank: number): number[] | undefined {
  const value = /\s*=\s*(?:array<i64([^>]*)>|dense<([^>]*)>|(\[[^\]]*\]|-?\d+))/.source;
  const match = new RegExp(`\\b${snakeCase(name)}${value}`).exec(operation);
  if (!match) return undefined;
  const [, array, dense, plain] = match;
  const numbers = Array.from((array ?? dense ?? plain).match(/-?\d+/g) ?? [], Number);
  return /^\d+$/.test(dense ?? '') ? Array(rank).fill(numbers[0]) : numbers;
}

/** Of the operand and of the start indices. */
function shapesOf(operation: string): number[][] {
  const signature = operation.split(DIMENSION_NUMBERS)[1].split(/:\s*\(/)[1] ?? '';
  const types = [...signature.matchAll(/tensor<((?:[\d?]+x)*)/g)].map(([, dims]) => dims);
  if (types.length < 2) throw new Error('It ends before its types. Paste it up to the “->”.');
  if (types.join().includes('?')) throw new Error('Put a length in place of each “?”.');
  return types.map((dims) => dims.split('x').slice(0, -1).map(Number));
}

/** The text has no values, so these are spread over the places where a slice fits. */
function madeUpStarts(operand: number[], shape: number[], numbers: Record<string, number[]>) {
  const size = sizeOf(shape);
  if (size === 0 || size > MAX_TRACED_INDICES) return `zeros(${shape.join(', ')})`;
  const starts = nest(shape, (position) => {
    const component = coordinatesAt(shape, position)[numbers.indexVectorDim[0] ?? 0] ?? 0;
    const axis = numbers.startIndexMap[component];
    const places = operand[axis] - numbers.sliceSizes[axis] + 1;
    return places > 0 ? (1 + 2 * position + Math.floor(position / places)) % places : 0;
  });
  return JSON.stringify(starts).replaceAll(',', ', ');
}

/** The first gather in the text, which may be a whole module, and how many there are. */
export function readGather(text: string): { scenario: Scenario; count: number } {
  // An operation's attributes and its arguments' types all stand before its arrow.
  const gathers = text.split('->').filter(mentionsGather);
  const [operation] = gathers;
  if (!operation) {
    throw new Error('There is no stablehlo.gather here. Print jax.jit(f).lower(x, i).as_text().');
  }
  const [operand, indices] = shapesOf(operation);
  const read = (name: string) => attribute(operation, name, operand.length);
  if (!read('sliceSizes')) throw new Error('It has no slice_sizes.');
  const numbers = Object.fromEntries(OPTIONS.map((name) => [name, read(name) ?? []]));
  const scenario: Scenario = {
    operation: 'stablehloGather',
    contents: 'float32',
    shape: operand.join(', '),
    indices: madeUpStarts(operand, indices, numbers),
    options: Object.fromEntries(OPTIONS.map((name) => [name, numbers[name].join(', ')])),
  };
  return { scenario, count: gathers.length };
}
