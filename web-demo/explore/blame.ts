// From an error of the library to the field that it is about, in this page's terms.
import type { GatherError } from 'wasm-gather';
import { FieldError } from './field-error.js';
import { coordinates, leaves } from './nested.js';
import { OPERATIONS } from './operations.js';
import { type AnyCall, isListed } from './parse.js';
import { cellName } from './words.js';

/** Of the fields that a message names, the one being edited, or else the first. */
function fieldOf({ operation }: AnyCall, { code, message }: GatherError, edited?: string): string {
  if (code === 'INDEX_OUT_OF_BOUNDS') return 'indices';
  const fields = ['shape', 'indices', ...Object.keys(OPERATIONS[operation].options)];
  const words = message
    .replace(/\b(ids|startIndices)\b/g, 'indices')
    .replace(/\boffset\b/, 'offsets');
  const named = words.split(/\W+/).filter((word) => fields.includes(word));
  const otherwise = code === 'UNSUPPORTED_TYPE' ? 'contents' : 'shape';
  return named.find((field) => field === edited) ?? named[0] ?? otherwise;
}

function adviceFor({ operation, options }: AnyCall, index: number): string {
  const mayWrap = 'wrapNegative' in OPERATIONS[operation].options && !options.wrapNegative;
  return index < 0 && mayWrap ? '. Tick wrapNegative to count from the end, as NumPy does.' : '';
}

export function blame(call: AnyCall, error: GatherError, edited?: string): FieldError {
  const field = fieldOf(call, error, edited);
  const [words, position] = /position (\d+)/.exec(error.message) ?? [];
  if (!words || field !== 'indices' || !isListed(call)) return new FieldError(field, error.message);
  const at = coordinates(call.indices)[Number(position)];
  const name = at ? cellName(OPERATIONS[call.operation].indices, at) : words;
  const message = error.message.replace(words, name);
  const outside = error.code === 'INDEX_OUT_OF_BOUNDS';
  const advice = outside ? adviceFor(call, leaves(call.indices)[Number(position)]) : '';
  return new FieldError(field, message + advice);
}
