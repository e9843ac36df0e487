// What happened, in sentences.
import type { Tensor } from 'wasm-gather';
import { formatList, formatValue } from '../common/format.js';
import { coordinatesAt } from '../common/shape.js';
import { coordinates, leaves } from './nested.js';
import { OPERATIONS } from './operations.js';
import type { Call } from './parse.js';
import type { IndexUse, Link } from './trace.js';

const MAX_NAMED = 6;

export function inWords(items: readonly number[], name: (item: number) => string = String): string {
  const named = items.slice(0, MAX_NAMED).map(name);
  if (items.length > MAX_NAMED) named.push(`${items.length - MAX_NAMED} more`);
  return new Intl.ListFormat('en-GB').format(named);
}

/** A scalar's one cell has no coordinates. */
export const cellName = (tensor: string, at: number[]): string =>
  at.length > 0 ? tensor + formatList(at) : tensor;

export const positionsIn = (links: Link[], tensor: keyof Link): Set<number> =>
  new Set(links.map((link) => link[tensor]).filter((position) => position !== undefined));

export interface IndexNote {
  position: number;
  refused: boolean;
  /** To put in the index's own cell. */
  mark: string;
  sentence: string;
}

function fateOf({ operation, options }: Call, index: number, { used, outside }: IndexUse) {
  const refused =
    outside && operation !== 'stablehloGather' && (options.outOfBounds ?? 'error') === 'error';
  if (refused) return { mark: '', fate: 'is out of bounds', refused };
  if (used === undefined) return undefined;
  if (!outside) return used === index ? undefined : { mark: `→${used}`, fate: `wraps to ${used}` };
  if (operation === 'stablehloGather') {
    return { mark: `→${used}`, fate: `is clamped to ${used}, so that its slice fits` };
  }
  if (options.outOfBounds === 'clamp') return { mark: `→${used}`, fate: `is clamped to ${used}` };
  const effect = operation === 'embeddingBag' ? 'is left out' : 'gives zeros';
  return { mark: '→∅', fate: `is out of bounds, and ${effect}` };
}

/** A note for each index that was not used as it stands. */
export function indexNotes(call: Call, uses: IndexUse[]): IndexNote[] {
  const values = leaves(call.indices);
  const at = coordinates(call.indices);
  return uses.flatMap((use, position) => {
    const found = fateOf(call, values[position], use);
    if (!found) return [];
    const name = cellName(OPERATIONS[call.operation].indices, at[position]);
    const sentence = `${name} = ${values[position]} ${found.fate}.`;
    return { position, refused: found.refused ?? false, mark: found.mark, sentence };
  });
}

/** Why an index is tied to no cell. */
function idleness({ operation, options }: Call): string {
  if (operation !== 'stablehloGather') return 'adds nothing to the result';
  const empty = (options.sliceSizes as number[]).includes(0);
  return empty ? 'starts an empty slice' : 'cannot move its slice, which fills that axis';
}

/** Says what the cell at `position` of `tensor` is tied to by `links`, which all touch it. */
export function describeCell(
  call: Call,
  result: Tensor,
  [tensor, position]: [keyof Link, number],
  links: Link[],
): string {
  const names = { ...OPERATIONS[call.operation], result: 'result' };
  const places = {
    input: (one: number) => coordinatesAt(call.shape, one),
    indices: (one: number) => coordinates(call.indices)[one],
    result: (one: number) => coordinatesAt(result.shape, one),
  };
  const named = (which: keyof Link, positions: Iterable<number> = positionsIn(links, which)) =>
    inWords([...positions], (one) => cellName(names[which], places[which](one)));
  const self = named(tensor, [position]);
  if (tensor === 'input')
    return `${self} ${links.length ? `goes to ${named('result')}` : 'is not read'}.`;
  if (tensor === 'indices') {
    return `${self} ${links.length ? `chooses ${named('result')}` : idleness(call)}.`;
  }
  const value = call.contents === 'picture' ? '' : ` = ${formatValue(result.data[position])}`;
  if (!named('input')) return `${self}${value} was filled in: no cell was read for it.`;
  const verb = call.operation === 'embeddingBag' ? `pools` : 'comes from';
  const chosen = named('indices') && `, chosen by ${named('indices')}`;
  return `${self}${value} ${verb} ${named('input')}${chosen}.`;
}
