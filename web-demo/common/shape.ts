// Row-major shapes.

export const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

export const coordinatesAt = (shape: readonly number[], position: number): number[] =>
  shape.map((length, axis) => Math.floor(position / sizeOf(shape.slice(axis + 1))) % length);
