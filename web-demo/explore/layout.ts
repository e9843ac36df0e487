// Which cells of a tensor are drawn, and where. A large tensor is abridged, as NumPy prints one.
import { coordinatesAt, sizeOf } from '../common/shape.js';
import { leaves, type Nested, refill, shapeOf } from './nested.js';

/** A tensor with more cells than this is abridged. */
export const MAX_CELLS = 512;
/** An axis up to this long stays whole: the last axis, and any other. */
const WHOLE_COLUMNS = 6;
const WHOLE_ROWS = 64;

/** A row or column that is drawn. */
export interface Line {
  index: number;
  /** Whether some are left out between it and the one before. */
  afterGap: boolean;
}

export interface Matrix {
  /** Its coordinates on the axes before the last two. */
  path: number[];
  columns: Line[];
  /** `cells` are row-major positions. */
  rows: (Line & { cells: number[] })[];
}

export interface Layout {
  rank: number;
  matrices: Matrix[];
}

/** For each axis, the coordinates to draw, in order. */
type Kept = number[][];

const upTo = (length: number): number[] => [...Array(length).keys()];

const linesOf = (indices: number[]): Line[] =>
  indices.map((index, i) => ({ index, afterGap: i > 0 && index > indices[i - 1] + 1 }));

/** `positions` are nested as the tensor is, and `kept` says which coordinates they have. */
function matricesOf(positions: Nested, kept: Kept, path: number[] = []): Matrix[] {
  if (kept.length > 2) {
    const [outer, ...inner] = kept;
    return (positions as Nested[]).flatMap((item, i) =>
      matricesOf(item, inner, [...path, outer[i] ?? i]),
    );
  }
  const rows = kept.length < 2 ? [leaves(positions)] : (positions as number[][]);
  const width = Math.max(0, ...rows.map((cells) => cells.length));
  const named = (count: number, indices: number[] = []) =>
    linesOf(upTo(count).map((i) => indices[i] ?? i));
  const lines = named(rows.length, kept.at(-2));
  const columns = named(width, kept.at(-1));
  return [{ path, columns, rows: rows.map((cells, i) => ({ ...lines[i], cells })) }];
}

/** All of some nested numbers, which may be ragged. */
export function layOutNested(nested: Nested): Layout {
  const kept = shapeOf(nested).map(upTo);
  const positions = refill(nested, (position) => position);
  return { rank: kept.length, matrices: leaves(nested).length ? matricesOf(positions, kept) : [] };
}

function layOut(shape: readonly number[], choose: () => Kept): Layout {
  const rank = shape.length;
  if (sizeOf(shape) === 0) return { rank, matrices: [] };
  const kept = choose();
  const positions = (axis: number, position: number): Nested =>
    axis === rank
      ? position
      : kept[axis].map((i) => positions(axis + 1, position * shape[axis] + i));
  return { rank, matrices: matricesOf(positions(0, 0), kept) };
}

/** Both ends of each axis, and as many of the `wanted` coordinates, first to last, as fit. */
function abridge(shape: readonly number[], wanted: Kept): Kept {
  const kept = wanted.map((indices, axis) => [...new Set([0, shape[axis] - 1, ...indices])]);
  while (sizeOf(kept.map(({ length }) => length)) > MAX_CELLS) {
    kept.reduce((a, b) => (b.length > a.length ? b : a)).pop();
  }
  return kept.map((indices) => indices.sort((a, b) => a - b));
}

export const layOutWhole = (shape: readonly number[]): Layout =>
  layOut(shape, () => shape.map(upTo));

/** The first two coordinates of each long axis, and its last. */
export function layOutCorners(shape: readonly number[]): Layout {
  const isShort = (length: number, axis: number) =>
    length <= (axis === shape.length - 1 ? WHOLE_COLUMNS : WHOLE_ROWS);
  const first = (length: number, axis: number) => upTo(isShort(length, axis) ? length : 2);
  return layOut(shape, () => abridge(shape, shape.map(first)));
}

/** The rows and columns that hold these positions, and the ends of each axis. */
export function layOutAround(shape: readonly number[], positions: number[]): Layout {
  const at = positions.map((position) => coordinatesAt(shape, position));
  const wanted = shape.map((_, axis) => at.map((coordinates) => coordinates[axis]));
  return layOut(shape, () => abridge(shape, wanted));
}

export const rowsOf = ({ matrices }: Layout): number[][] =>
  matrices.flatMap(({ rows }) => rows.map(({ cells }) => cells)).filter(({ length }) => length > 0);

/** Another layout, for as long as `positions` are lit, if `layout` leaves out what should be seen. */
export function detour(
  shape: readonly number[],
  layout: Layout,
  positions: number[],
): Layout | undefined {
  const drawn = new Set(rowsOf(layout).flat());
  const isDrawn = (position: number) => drawn.has(position);
  // Of a whole slice, a few cells say enough.
  const shows = positions.length > WHOLE_ROWS ? positions.some(isDrawn) : positions.every(isDrawn);
  return shows ? undefined : layOutAround(shape, positions.slice(0, WHOLE_ROWS));
}
