// Tensors as plain lists of elements, for the naive reference. Nothing here uses the library.

export const ARRAYS = {
  float64: Float64Array,
  float32: Float32Array,
  complex64: Float32Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int8: Int8Array,
  uint8: Uint8Array,
  bool: Uint8Array,
  int4: Uint8Array,
  uint4: Uint8Array,
  int2: Uint8Array,
  uint2: Uint8Array,
};

export const bitsOf = (dtype) =>
  ({ int4: 4, uint4: 4, int2: 2, uint2: 2, complex64: 64 })[dtype] ??
  8 * ARRAYS[dtype].BYTES_PER_ELEMENT;

export const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);
export const range = (length) => Array.from({ length }, (_, i) => i);
export const bytesOf = (data) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

/** Every coordinate of a shape, in row-major order. */
export function coordinates(shape) {
  return shape.reduce(
    (heads, dim) => heads.flatMap((head) => range(dim).map((i) => [...head, i])),
    [[]],
  );
}

export const positionOf = (shape, at) =>
  at.reduce((position, i, axis) => position * shape[axis] + i, 0);

/** An element's bits, as an unsigned bigint. */
export function storedAt({ dtype, shape, data }, at) {
  const bits = bitsOf(dtype);
  const first = positionOf(shape, at) * bits;
  const bytes = bytesOf(data).subarray(first >> 3, (first + bits + 7) >> 3);
  const word = bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
  return BigInt.asUintN(bits, word >> BigInt(first & 7));
}

export function integerAt(tensor, at) {
  const stored = storedAt(tensor, at);
  return tensor.dtype.startsWith('int') ? BigInt.asIntN(bitsOf(tensor.dtype), stored) : stored;
}

/** The scale and zero point of an element. */
export function quantAt({ shape, quant }, at) {
  const { axis, blockSize } = quant;
  const pick = (values = 0) => {
    if (typeof values === 'number') return values;
    if (blockSize === undefined) return values[at[axis]];
    const blocks = shape.with(axis, Math.ceil(shape[axis] / blockSize));
    return values[positionOf(blocks, at.with(axis, Math.floor(at[axis] / blockSize)))];
  };
  return { scale: Math.fround(pick(quant.scale)), zeroPoint: pick(quant.zeroPoint) };
}

function float16(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? 1 + fraction / 1024 : fraction / 512) * 2 ** (exponent - 15);
}

/** An element as float32. */
export function decodedAt(tensor, at) {
  const stored = tensor.data[positionOf(tensor.shape, at)];
  if (tensor.dtype === 'float16') return float16(stored);
  if (tensor.dtype === 'bfloat16') return new Float32Array(Uint32Array.of(stored << 16).buffer)[0];
  if (tensor.dtype.startsWith('float')) return Math.fround(stored);
  const { scale, zeroPoint } = tensor.quant ? quantAt(tensor, at) : { scale: 1, zeroPoint: 0 };
  return Math.fround(Math.fround(Number(integerAt(tensor, at)) - zeroPoint) * scale);
}
