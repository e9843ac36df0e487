// From the text of a scenario to the arguments of a call. What they mean is for the library to judge.
import type { OperationName } from 'wasm-gather';
import { formatCount } from '../common/format.js';
import { isLevel, leaves, type Nested, shapeOf } from './nested.js';
import { OPERATIONS, type OptionKind } from './operations.js';
import type { Contents, Scenario } from './scenario.js';

const MAX_INDICES = 64;
const MAX_CHARACTERS = 2000;
const MAX_RANK = 8;

export interface Call {
  operation: OperationName;
  contents: Contents;
  shape: number[];
  indices: Nested;
  options: Record<string, unknown>;
}

/** A fault that is shown at one field. */
export class FieldError extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

function refuse(field: string, problem: string): never {
  throw new FieldError(field, `${field} ${problem}`);
}

/** As in `array([1, 2], dtype=int32)` and `torch.Size([5, 4])`. */
const CONSTRUCTOR = /^\s*[a-z][\w.]*\((.*?)(?:,\s*[a-z]+=[^)]*)?\)\s*$/is;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

function toJson(field: string, word: string): string {
  const text = word.replaceAll('−', '-');
  if (!NUMBER.test(text)) refuse(field, `must hold only numbers, not “${word}”`);
  if (/^0\d\d/.test(text)) refuse(field, `has “${word}”: write thousands with no comma or space`);
  if (!Number.isFinite(Number(text))) refuse(field, `has “${word}”, which is too large`);
  return String(Number(text));
}

/** Takes `[2, 0]`, `2, 0`, `(2, 0,)`, and NumPy's `[2 0]` and `array([2, 0])` alike. */
function parseItems(field: string, text: string): Nested[] {
  if (text.length > MAX_CHARACTERS) {
    refuse(field, `is longer than ${formatCount(MAX_CHARACTERS)} characters`);
  }
  const json = `[${text.replace(CONSTRUCTOR, '$1')}]`
    .replaceAll('(', '[')
    .replaceAll(')', ']')
    .replace(/[^\s,[\]]+/g, (word) => toJson(field, word))
    .replace(/([\d\]])\s+(?=[\d[-])/g, '$1,')
    .replace(/,\s*]/g, ']');
  try {
    return JSON.parse(json.replace(/\s/g, ''));
  } catch {
    return refuse(field, 'has an unfinished bracket, or a comma too many');
  }
}

function parseNested(field: string, text: string): Nested {
  const items = parseItems(field, text);
  const nested = items.length === 1 ? items[0] : items;
  const rank = shapeOf(nested).length;
  if (rank > MAX_RANK) refuse(field, `must nest at most ${MAX_RANK} deep`);
  if (!isLevel(nested, rank)) refuse(field, 'must nest every number equally deep');
  return nested;
}

function parseList(field: string, text: string): Nested[] {
  const nested = parseNested(field, text);
  return Array.isArray(nested) ? nested : [nested];
}

function parseShape(text: string, contents: Contents): number[] {
  const shape = parseList('shape', text.replace(/(\d\s*)[x×]/g, '$1,')) as number[];
  if (shape.length > MAX_RANK || !shape.every((size) => Number.isInteger(size) && size >= 0)) {
    refuse('shape', `must be up to ${MAX_RANK} whole numbers, such as 5, 4`);
  }
  if (contents === 'picture' && (shape.length !== 2 || shape.includes(0))) {
    refuse('shape', 'of a picture must be its height and width, such as 36, 48');
  }
  return shape;
}

function parseOption(name: string, kind: OptionKind, text: string): unknown {
  if (kind === 'list') return parseList(name, text);
  if (kind !== 'number') return kind === 'flag' ? text === 'true' : text;
  const number = parseNested(name, text);
  if (Array.isArray(number)) refuse(name, 'must be one number');
  return number;
}

/** StableHLO has no default for these, so even an empty field is read. */
const REQUIRED = [
  'sliceSizes',
  'startIndexMap',
  'offsetDims',
  'collapsedSliceDims',
  'indexVectorDim',
];

export function parseScenario(scenario: Scenario): Call {
  const { operation, contents } = scenario;
  const shape = parseShape(scenario.shape, contents);
  const indices = parseNested('indices', scenario.indices);
  if (leaves(indices).length > MAX_INDICES) {
    refuse('indices', `are too many: this page traces up to ${MAX_INDICES}`);
  }
  const options: Call['options'] = {};
  for (const [name, kind] of Object.entries(OPERATIONS[operation].options)) {
    const text = scenario.options[name]?.trim() ?? '';
    if (text || REQUIRED.includes(name)) options[name] = parseOption(name, kind, text);
  }
  return { operation, contents, shape, indices, options };
}
