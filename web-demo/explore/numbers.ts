// Numbers as people type them, and as JavaScript, NumPy, PyTorch, JAX and MLIR print them.
import { formatCount } from '../common/format.js';
import { refuse } from './field-error.js';
import { isLevel, type Nested, shapeOf } from './nested.js';

const MAX_CHARACTERS = 2000;
export const MAX_RANK = 8;

/** What is printed around the numbers, and does not change them. */
const TRIMMINGS: [RegExp, string][] = [
  // With a dtype, this is JAX's array and not JavaScript's.
  [/\bArray\((?=[^)]*dtype=)/g, 'array('],
  [/,\s*(dtype|device|requires_grad|grad_fn|weak_type)=[^,)]*/g, ''],
  [/\bnew /g, ''],
  [/(\b\w*Array(\(\d+\))?|^\s*\(\d+\)) (?=\[)/g, ''],
  [/\barray<i\d+:?([^>]*)>/g, '[$1]'],
  [/\bdense<(\[[^>]*)>(\s*:\s*tensor<\w*>)?/g, '$1'],
  [/(\d)n\b/g, '$1'],
  [/−/g, '-'],
];

/** Calls that give their argument back. */
const WRAPPER = /^(\w+\.)*(array|asarray|tensor|as_tensor|constant|u?int\d+|float\d+)$/;
/** These do too if it is a list. Most would take a number for a length. */
const LIST_WRAPPER = /^(\w+\.)*(\w*Array(\.from)?|\w*Tensor|Size)$/;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

function parseNumber(field: string, word: string): number {
  if (!NUMBER.test(word)) refuse(field, `must hold only numbers, not “${word}”`);
  if (/^0\d\d/.test(word)) refuse(field, `has “${word}”: write thousands with no comma or space`);
  if (!Number.isFinite(Number(word))) refuse(field, `has “${word}”, which is too large`);
  return Number(word) + 0;
}

function resultOf(field: string, name: string, args: Nested[]): Nested {
  if (/Array\.of$/.test(name)) return args;
  const wraps = WRAPPER.test(name) || (LIST_WRAPPER.test(name) && Array.isArray(args[0]));
  if (wraps && args.length === 1) return args[0];
  return refuse(field, `calls ${name}, which this page does not run: paste the numbers it gives`);
}

function parseItems(field: string, text: string): Nested[] {
  const bare = TRIMMINGS.reduce((rest, [pattern, kept]) => rest.replace(pattern, kept), text);
  const tokens: string[] = bare.match(/[[\](),]|[^\s[\](),]+/g) ?? [];

  function item(token: string): Nested {
    if (token === '[' || token === '(') return itemsUntil(token === '[' ? ']' : ')');
    if (tokens[0] !== '(' || !/^[a-z][\w.]*$/i.test(token)) return parseNumber(field, token);
    tokens.shift();
    return resultOf(field, token, itemsUntil(')'));
  }

  function itemsUntil(end: string | undefined): Nested[] {
    const items: Nested[] = [];
    for (let token = tokens.shift(); token !== end; token = tokens.shift()) {
      if (!token || '),]'.includes(token))
        refuse(field, 'has an unfinished bracket, or a comma too many');
      items.push(item(token));
      if (tokens[0] === ',') tokens.shift();
    }
    return items;
  }

  return itemsUntil(undefined);
}

/** Takes `[2, 0]`, `2, 0`, `(2, 0,)`, and NumPy's `[2 0]` and `array([2, 0])` alike. */
export function parseNested(field: string, text: string): Nested {
  if (text.length > MAX_CHARACTERS) {
    refuse(field, `is longer than ${formatCount(MAX_CHARACTERS)} characters`);
  }
  if (/bool/i.test(text)) refuse(field, 'must be numbers, not a mask: give the positions it holds');
  if (text.includes('][')) refuse(field, 'has “][”: put a comma between two lists');
  const items = parseItems(field, text);
  const nested = items.length === 1 ? items[0] : items;
  const rank = shapeOf(nested).length;
  if (rank > MAX_RANK) refuse(field, `must nest at most ${MAX_RANK} deep`);
  if (!isLevel(nested, rank)) refuse(field, 'must nest every number equally deep');
  return nested;
}

export function parseList(field: string, text: string): Nested[] {
  const nested = parseNested(field, text);
  return Array.isArray(nested) ? nested : [nested];
}
