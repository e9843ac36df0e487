// Unit vectors in loose clusters, as embeddings are, the same on every run.
import type { Tensor } from 'wasm-gather';
import { floatTable, randomBelow } from '../data.js';

export const WIDTH = 384;
export const K = 10;

const CLUSTERS = 64;
const centresByWidth: Record<number, Float32Array> = {};

export function vectors(count: number, width = WIDTH): Tensor<'float32'> {
  centresByWidth[width] ??= floatTable([CLUSTERS, width]).data as Float32Array;
  const centres = centresByWidth[width];
  const data = floatTable([count, width]).data as Float32Array;
  for (let start = 0; start < data.length; start += width) {
    const centre = randomBelow(CLUSTERS) * width;
    let squares = 0;
    for (let i = 0; i < width; i++) {
      data[start + i] += centres[centre + i] / 2;
      squares += data[start + i] ** 2;
    }
    const factor = 1 / Math.sqrt(squares);
    for (let i = 0; i < width; i++) data[start + i] *= factor;
  }
  return { dtype: 'float32', shape: [count, width], data };
}

export function rowsOf({ shape: [rows, width], data }: Tensor<'float32'>): Float32Array[] {
  return Array.from({ length: rows }, (_, row) => data.subarray(row * width, (row + 1) * width));
}
