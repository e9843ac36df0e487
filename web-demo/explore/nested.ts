// Nested arrays of numbers: how indices are typed.

export type Nested = number | Nested[];

export const leaves = (nested: Nested): number[] =>
  Array.isArray(nested) ? nested.flatMap(leaves) : [nested];

/** The shape, judged by the first item at each depth. */
export const shapeOf = (nested: Nested | undefined): number[] =>
  Array.isArray(nested) ? [nested.length, ...shapeOf(nested[0])] : [];

/** The same nesting, with `valueAt(position)` for each number. Positions are row-major. */
export function refill(nested: Nested, valueAt: (position: number) => number): Nested {
  let position = 0;
  const visit = (item: Nested): Nested =>
    Array.isArray(item) ? item.map(visit) : valueAt(position++);
  return visit(nested);
}

/** Numbers of this shape, with `valueAt(position)` for each. Positions are row-major. */
export function nest(shape: readonly number[], valueAt: (position: number) => number): Nested {
  let position = 0;
  const fill = (axis: number): Nested =>
    axis === shape.length
      ? valueAt(position++)
      : Array.from({ length: shape[axis] }, () => fill(axis + 1));
  return fill(0);
}

/** The coordinates of each number, by position. */
export const coordinates = (nested: Nested, path: number[] = []): number[][] =>
  Array.isArray(nested) ? nested.flatMap((item, i) => coordinates(item, [...path, i])) : [path];

/** Whether every number lies `depth` arrays deep. */
export const isLevel = (nested: Nested, depth: number): boolean =>
  Array.isArray(nested) ? depth > 0 && nested.every((item) => isLevel(item, depth - 1)) : !depth;
