// Random tables, the same on every run.
import type { DType, Tensor } from 'wasm-gather';

let state = 1;

/** Xorshift. */
function randomWord(): number {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return state;
}

export const randomBelow = (limit: number): number => (randomWord() >>> 1) % limit;

export const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

function filled<A extends Float32Array | Uint16Array>(array: A, next: () => number): A {
  for (let i = 0; i < array.length; i++) array[i] = next();
  return array;
}

/** Gives every byte of a buffer a random value. */
export function scramble(buffer: ArrayBufferLike): Uint8Array {
  const words = new Int32Array(buffer, 0, buffer.byteLength >>> 2);
  for (let i = 0; i < words.length; i++) words[i] = randomWord();
  const bytes = new Uint8Array(buffer);
  for (let i = words.byteLength; i < bytes.length; i++) bytes[i] = randomWord();
  return bytes;
}

const randomBytes = (count: number): Uint8Array => scramble(new ArrayBuffer(count));

/** The bits of a finite float16 below 1 in size. */
const randomHalf = (): number => randomBelow(0x3c00) | (randomBelow(2) << 15);

/** It is exact as float16. */
const randomScale = (): number => (1 + randomBelow(1023)) / 2 ** 14;

/** The largest magnitude in a row or a block, about as in an embedding of unit length. */
export const randomPeak = (): number => (100 + randomBelow(100)) / 1024;

/** The bits of the float16 nearest to a value in its range. */
function halfBits(value: number): number {
  const size = Math.abs(value);
  const exponent = Math.max(-14, Math.floor(Math.log2(size)));
  return (
    (value < 0 ? 0x8000 : 0) + ((exponent + 14) << 10) + Math.round(size / 2 ** (exponent - 10))
  );
}

export function floatTable(shape: number[]): Tensor {
  const data = filled(new Float32Array(sizeOf(shape)), () => randomBelow(2 ** 20) / 2 ** 19 - 1);
  return { dtype: 'float32', shape, data };
}

export function halfTable(shape: number[]): Tensor {
  return { dtype: 'float16', shape, data: filled(new Uint16Array(sizeOf(shape)), randomHalf) };
}

/** With a scale for each row, or for each block of a row. */
export function integerTable(dtype: 'int8' | 'int4', shape: number[], blockSize?: number): Tensor {
  const size = sizeOf(shape);
  const data = dtype === 'int8' ? new Int8Array(randomBytes(size).buffer) : randomBytes(size / 2);
  const count = blockSize ? size / blockSize : shape[0];
  const scale = filled(new Float32Array(count), randomScale);
  return {
    dtype,
    shape,
    data,
    quant: blockSize ? { scale, axis: 1, blockSize } : { scale, axis: 0 },
  };
}

/**
 * Each block has a float16 at `scaleAt`, which multiplies integers up to `largest`. A type with a
 * `middleCode` has a second float16 after it, which scales the minima that are subtracted.
 */
export const GGUF_BLOCKS = {
  q4_0: { elements: 32, bytes: 18, scaleAt: 0, largest: 8 },
  q8_0: { elements: 32, bytes: 34, scaleAt: 0, largest: 128 },
  q2_k: { elements: 256, bytes: 84, scaleAt: 80, largest: 15 * 3, middleCode: 1.5 },
  q3_k: { elements: 256, bytes: 110, scaleAt: 108, largest: 32 * 4 },
  q4_k: { elements: 256, bytes: 144, scaleAt: 0, largest: 63 * 15, middleCode: 7.5 },
  q5_k: { elements: 256, bytes: 176, scaleAt: 0, largest: 63 * 31, middleCode: 15.5 },
  q6_k: { elements: 256, bytes: 210, scaleAt: 208, largest: 128 * 32 },
  iq3_s: { elements: 256, bytes: 110, scaleAt: 0, largest: 31 * 15 },
  iq4_nl: { elements: 32, bytes: 18, scaleAt: 0, largest: 127 },
  iq4_xs: { elements: 256, bytes: 136, scaleAt: 0, largest: 32 * 127 },
};

/** Random bytes, of which `mend` makes each block's values moderate and centred on 0. */
function blockTable(
  dtype: DType,
  shape: number[],
  { elements, bytes }: { elements: number; bytes: number },
  mend: (view: DataView, block: number) => void,
): Tensor {
  const data = randomBytes((sizeOf(shape) / elements) * bytes);
  const view = new DataView(data.buffer);
  for (let block = 0; block < data.length; block += bytes) mend(view, block);
  return { dtype, shape, data };
}

export function ggufTable(dtype: keyof typeof GGUF_BLOCKS, shape: number[]): Tensor {
  const layout = GGUF_BLOCKS[dtype];
  return blockTable(dtype, shape, layout, (view, block) => {
    const at = block + layout.scaleAt;
    const scale = randomPeak() / layout.largest;
    view.setUint16(at, halfBits(scale), true);
    if ('middleCode' in layout) view.setUint16(at + 2, halfBits(scale * layout.middleCode), true);
  });
}

export function mxfp4Table(shape: number[]): Tensor {
  return blockTable('mxfp4', shape, { elements: 32, bytes: 17 }, (view, block) =>
    view.setUint8(block, 121 + randomBelow(2)),
  );
}

/** Without the top bit of the exponent, every value is finite. */
export function float8Table(dtype: 'float8_e4m3fn' | 'float8_e5m2', shape: number[]): Tensor {
  const data = randomBytes(sizeOf(shape));
  for (let i = 0; i < data.length; i++) data[i] &= 0xbf;
  return { dtype, shape, data };
}

export function rowwise8Table(shape: number[]): Tensor {
  const width = shape[1];
  return blockTable('rowwise8', shape, { elements: width, bytes: width + 8 }, (view, row) => {
    const peak = randomPeak();
    // A code times this scale is exact, so a loop in float64 rounds as the kernel does.
    view.setFloat32(row + width, peak / 128, true);
    view.setFloat32(row + width + 4, -peak, true);
  });
}

export function rowwise4Table(shape: number[]): Tensor {
  const codes = shape[1] / 2;
  return blockTable('rowwise4', shape, { elements: shape[1], bytes: codes + 4 }, (view, row) => {
    const peak = randomPeak();
    view.setUint16(row + codes, halfBits((2 * peak) / 15), true);
    view.setUint16(row + codes + 2, halfBits(-peak), true);
  });
}
