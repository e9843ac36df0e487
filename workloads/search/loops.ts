// Searches as a careful programmer writes them in JavaScript: unrolled, and sorting only the best.
import type { Tensor } from 'wasm-gather';
import { K } from './vectors.js';

export type Search<Query> = (query: Query) => ArrayLike<number>;

/** The rows of the largest scores, in order. */
export function bestRows(rows: number, scoreOf: (row: number) => number): Int32Array {
  const ids = new Int32Array(K);
  const scores = new Float64Array(K).fill(-Infinity);
  for (let row = 0; row < rows; row++) {
    const score = scoreOf(row);
    if (score <= scores[K - 1]) continue;
    let place = K - 1;
    for (; place > 0 && scores[place - 1] < score; place--) {
      scores[place] = scores[place - 1];
      ids[place] = ids[place - 1];
    }
    scores[place] = score;
    ids[place] = row;
  }
  return ids;
}

/** For float32, or int8 with a scale for each row. */
export function dotLoop({ shape: [rows, width], data, quant }: Tensor): Search<Float32Array> {
  const values = data as Float32Array | Int8Array;
  const scales = quant?.scale as Float32Array | undefined;
  return (query) =>
    bestRows(rows, (row) => {
      let a = 0;
      let b = 0;
      let c = 0;
      let d = 0;
      for (let i = 0, at = row * width; i < width; i += 4, at += 4) {
        a += values[at] * query[i];
        b += values[at + 1] * query[i + 1];
        c += values[at + 2] * query[i + 2];
        d += values[at + 3] * query[i + 3];
      }
      return (a + b + c + d) * (scales ? scales[row] : 1);
    });
}

export function hammingLoop({ shape: [rows, bytes], data }: Tensor): Search<Uint8Array> {
  const words = new Int32Array(data.buffer);
  const width = bytes / words.BYTES_PER_ELEMENT;
  return (bits) => {
    const query = new Int32Array(bits.buffer);
    return bestRows(rows, (row) => {
      let distance = 0;
      for (let i = 0, at = row * width; i < width; i++, at++) {
        let word = words[at] ^ query[i];
        word -= (word >>> 1) & 0x55555555;
        word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
        distance += Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
      }
      return -distance;
    });
  };
}
