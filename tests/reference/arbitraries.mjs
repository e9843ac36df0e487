// Random tensors and options for the property tests. Each takes fast-check's `gen`.
import fc from 'fast-check';
import { ARRAYS, bitsOf, range, sizeOf } from './tensors.mjs';

export const DTYPES = Object.keys(ARRAYS);
export const QUANTISABLE = [
  'int8',
  'uint8',
  'int4',
  'uint4',
  'int2',
  'uint2',
  'int16',
  'uint16',
  'int32',
];

export const between = (g, min, max) => g(fc.integer, { min, max });
export const oneOf = (g, values) => values[between(g, 0, values.length - 1)];
export const sometimes = (g, oneIn) => between(g, 1, oneIn) === oneIn;
export const subsetOf = (g, values) => values.filter(() => g(fc.boolean));
export const shuffled = (g, values) =>
  g(fc.shuffledSubarray, range(values.length), { minLength: values.length }).map((i) => values[i]);

export const dimOf = (g, most = 4) => (sometimes(g, 14) ? 0 : between(g, 1, most));
export const shapeOf = (g, minRank, maxRank) =>
  range(between(g, minRank, maxRank)).map(() => dimOf(g));

/** Data is drawn from one seed: shrinking it byte by byte would explain no failure. */
function stream(g) {
  let state = between(g, 1, 2 ** 30);
  return (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
}

/** With `finite`, floats are numbers of moderate size; otherwise any bits, NaN payloads too. */
export function tensorOf(g, dtype, shape, finite = false) {
  const next = stream(g);
  const bytes = Uint8Array.from(range(Math.ceil((sizeOf(shape) * bitsOf(dtype)) / 8)), () =>
    next(256),
  );
  const data = new ARRAYS[dtype](bytes.buffer);
  if (finite && dtype.endsWith('float16')) data.set(data.map((bits) => bits & 0xbfff));
  else if (finite && dtype.startsWith('float')) data.set(data.map(() => next(2001) / 100 - 10));
  return { dtype, shape, data };
}

export function quantised(g, tensor, forms = ['tensor', 'axis', 'blocked']) {
  const { dtype, shape } = tensor;
  const next = stream(g);
  const span = 2 ** Math.min(bitsOf(dtype), 16);
  const scale = () => (1 + next(1000)) / 256;
  const zero = () => next(span) - (dtype.startsWith('int') ? span / 2 : 0);
  const form = shape.length > 0 ? oneOf(g, forms) : 'tensor';
  const hasZeros = g(fc.boolean);
  if (form === 'tensor')
    return { ...tensor, quant: { scale: scale(), ...(hasZeros && { zeroPoint: zero() }) } };

  const axis = between(g, 0, shape.length - 1);
  const blockSize = oneOf(g, [1, 2, 3, 16, 17, 32]);
  const count =
    form === 'axis' ? shape[axis] : sizeOf(shape.with(axis, Math.ceil(shape[axis] / blockSize)));
  const quant = { axis, scale: Float32Array.from(range(count), scale) };
  if (hasZeros) quant.zeroPoint = Int32Array.from(range(count), zero);
  if (form === 'blocked') quant.blockSize = blockSize;
  return { ...tensor, quant };
}

const EXTREMES = {
  int8: [-128, 127],
  uint8: [128, 255],
  uint64: [2n ** 63n, 2n ** 64n - 1n, 2n ** 32n, 2n ** 32n + 1n],
  int16: [-32768, 32767],
  uint16: [32768, 65535],
  int32: [-(2 ** 31), 2 ** 31 - 1],
  uint32: [2 ** 31, 2 ** 32 - 1],
  int64: [-(2n ** 63n), 2n ** 63n - 1n, 2n ** 32n, 2n ** 32n + 1n],
};

/** Half of the time all within `lengthAt(position)`; else with some just outside, or far outside. */
export function indicesOf(g, shape, lengthAt, dtype = oneOf(g, Object.keys(EXTREMES))) {
  const next = stream(g);
  const strays = g(fc.boolean);
  const values = range(sizeOf(shape)).map((position) => {
    const length = lengthAt(position);
    if (!strays || next(3) > 0) return next(length || 1);
    return next(4) > 0
      ? next(2 * length + 3) - length - 1
      : EXTREMES[dtype][next(EXTREMES[dtype].length)];
  });
  return { dtype, shape, data: ARRAYS[dtype].from(values, dtype.endsWith('64') ? BigInt : Number) };
}

export const policyOf = (g) => ({
  wrapNegative: g(fc.boolean),
  outOfBounds: oneOf(g, ['error', 'clamp', 'zero']),
});
