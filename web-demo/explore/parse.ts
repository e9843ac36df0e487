// From the text of a scenario to the arguments of a call. What they mean is for the library to judge.
import type { OperationName, Tensor } from 'wasm-gather';
import { formatCount } from '../common/format.js';
import { sizeOf } from '../common/shape.js';
import { refuse } from './field-error.js';
import { type Nested, nest, shapeOf } from './nested.js';
import { MAX_RANK, parseList, parseNested } from './numbers.js';
import { OPERATIONS, type OptionKind } from './operations.js';
import type { Contents, Scenario } from './scenario.js';

/** More indices than this are checked, but not traced. */
export const MAX_TRACED_INDICES = 64;
const MAX_ZEROS = 2 ** 22;

/** Indices that are too many to list, or that have an axis of length 0. */
export type Zeros = Tensor<'int32'>;

export interface Call<Indices = Nested> {
  operation: OperationName;
  contents: Contents;
  shape: number[];
  indices: Indices;
  options: Record<string, unknown>;
}

export type AnyCall = Call<Nested | Zeros>;

export const isListed = (call: AnyCall): call is Call => !Object(call.indices).shape;

export const indexShapeOf = (call: AnyCall): number[] =>
  isListed(call) ? shapeOf(call.indices) : (call.indices as Zeros).shape;

function parseShape(field: string, text: string): number[] {
  // Beside another separator, the comma in 30,522 is more likely part of the number.
  const [grouped] = (/,\s|[x×]/.test(text) && /\d+,\d{3}\b/.exec(text)) || [];
  if (grouped) refuse(field, `has “${grouped}”: write thousands with no comma or space`);
  const shape = parseList(field, text.replace(/(\d\s*)[x×]/g, '$1,')) as number[];
  if (shape.length > MAX_RANK || !shape.every((size) => Number.isInteger(size) && size >= 0)) {
    refuse(field, `must be up to ${MAX_RANK} whole numbers, such as 5, 4`);
  }
  return shape;
}

/** `zeros(8, 128)` gives indices by their shape alone. */
function parseIndices(text: string): Nested | Zeros {
  const [, dims] = /^\s*(?:\w+\.)*zeros\((.*?)(?:,\s*dtype=[\w.]+)?\)\s*$/.exec(text) ?? [];
  if (dims === undefined) return parseNested('indices', text);
  const shape = parseShape('indices', dims);
  const size = sizeOf(shape);
  if (size > MAX_ZEROS) refuse('indices', `are more than this page’s ${formatCount(MAX_ZEROS)}`);
  if (size > 0 && size <= MAX_TRACED_INDICES) return nest(shape, () => 0);
  return { dtype: 'int32', shape, data: new Int32Array(size) };
}

function parseOption(name: string, kind: OptionKind, text: string): unknown {
  if (kind === 'list') return parseList(name, text);
  if (kind !== 'number') return kind === 'flag' ? text === 'true' : text;
  const number = parseNested(name, text);
  if (Array.isArray(number)) refuse(name, 'must be one number');
  return number;
}

export function parseScenario(scenario: Scenario): AnyCall {
  const { operation, contents } = scenario;
  const shape = parseShape('shape', scenario.shape);
  if (contents === 'picture' && (shape.length !== 2 || shape.includes(0))) {
    refuse('shape', 'of a picture must be its height and width, such as 36, 48');
  }
  const indices = parseIndices(scenario.indices);
  const options: Call['options'] = {};
  for (const [name, kind] of Object.entries(OPERATIONS[operation].options)) {
    const text = scenario.options[name]?.trim() ?? '';
    // It has no default, and is empty for a scalar operand.
    if (text || name === 'sliceSizes') options[name] = parseOption(name, kind, text);
  }
  return { operation, contents, shape, indices, options };
}
