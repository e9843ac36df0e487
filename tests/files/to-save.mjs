// A tensor of every dtype and every form of quant. fixtures/files/saved-version1.safetensors holds
// them as the first release with `save` wrote them: add to this list only at its end.
const counting = (Kind, length, step = 37) => Kind.from({ length }, (_, i) => (i * step + 11) % 59);
const big = (Kind) => Kind.from({ length: 6 }, (_, i) => BigInt(i) << 55n);
const scales = (length) => Float32Array.from({ length }, (_, i) => (i + 1) / 8);
const plain = (dtype, shape, data, quant) => ({ dtype, shape, data, ...(quant && { quant }) });

/** The elements and the bytes of one block. */
const BLOCKS = {
  q4_0: [32, 18],
  q4_1: [32, 20],
  q5_0: [32, 22],
  q5_1: [32, 24],
  q8_0: [32, 34],
  q2_k: [256, 84],
  q3_k: [256, 110],
  q4_k: [256, 144],
  q5_k: [256, 176],
  q6_k: [256, 210],
  iq3_s: [256, 110],
  iq4_nl: [32, 18],
  iq4_xs: [256, 136],
  mxfp4: [32, 17],
  rowwise8: [4, 12],
  rowwise4: [4, 6],
};

const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float8_e4m3fn: Uint8Array,
  float8_e5m2: Uint8Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int8: Int8Array,
  uint8: Uint8Array,
};

export const TO_SAVE = {
  ...Object.fromEntries([
    ...Object.entries(ARRAYS).map(([dtype, Kind]) => [
      dtype,
      plain(dtype, [2, 3], counting(Kind, 6)),
    ]),
    ...Object.entries(BLOCKS).map(([dtype, [width, bytes]]) => [
      dtype,
      plain(dtype, [2, width], counting(Uint8Array, 2 * bytes)),
    ]),
  ]),
  int64: plain('int64', [2, 3], big(BigInt64Array)),
  uint64: plain('uint64', [2, 3], big(BigUint64Array)),
  bool: plain('bool', [3], Uint8Array.of(1, 0, 1)),
  complex64: plain('complex64', [2], counting(Float32Array, 4)),
  int4: plain('int4', [3, 3], Uint8Array.of(0x21, 0xf3, 0x98, 0x70, 0x05)),
  uint4: plain('uint4', [2, 4], counting(Uint8Array, 4)),
  int2: plain('int2', [], Uint8Array.of(3)),
  scalar: plain('float32', [], Float32Array.of(2.5)),
  empty: plain('int8', [0, 4], new Int8Array(), { scale: scales(0), axis: 0 }),
  'per tensor': plain('uint8', [2, 3], counting(Uint8Array, 6), {
    scale: 0.25,
    zeroPoint: 7,
    bias: -1.5,
    min: -3,
    max: 5.5,
  }),
  'one row': plain('int8', [1, 3], counting(Int8Array, 3), { scale: scales(1), axis: 0, max: 0 }),
  'per column': plain('int16', [3, 3], counting(Int16Array, 9), {
    scale: scales(3),
    zeroPoint: counting(Int32Array, 3),
    axis: 1,
  }),
  'short last block': plain('int4', [2, 10], counting(Uint8Array, 10), {
    scale: scales(6),
    bias: scales(6).reverse(),
    axis: 1,
    blockSize: 4,
  }),
  'blocks of rows': plain('int8', [4, 2, 3], counting(Int8Array, 24), {
    scale: scales(12),
    axis: 0,
    blockSize: 2,
  }),
  'a "name"\\ with\n\0 埋め込み🙂': plain('float8_e5m2', [2, 3], counting(Uint8Array, 6), {
    scale: scales(2),
    axis: 0,
  }),
  uint2: plain('uint2', [2, 6], Uint8Array.of(0xe4, 0x1b, 0xc6), {
    scale: scales(2),
    zeroPoint: Int32Array.of(2, 3),
    axis: 0,
  }),
};
