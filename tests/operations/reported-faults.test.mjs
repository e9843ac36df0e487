// Faults that users have reported in other implementations of these operations.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'wasm-gather';

const wg = await init();
const floats = (shape, values) => ({ shape, data: Float32Array.from(values) });
const check = (result, shape, values) =>
  assert.deepEqual([result.shape, [...result.data]], [shape, values]);

test('each batch has its own stride (tfjs 8658)', () => {
  const params = floats(
    [3, 4],
    Array.from({ length: 12 }, (_, i) => 10 + i),
  );
  check(wg.gather(params, [[3], [0], [2]], { axis: 1, batchDims: 1 }), [3, 1], [13, 14, 20]);
});

test('a batch axis stands once in the shape (tensorflow 41804)', () => {
  const indices = { shape: [1, 1], data: BigInt64Array.of(2n) };
  check(
    wg.gather(floats([1, 3, 2], [1, 2, 3, 4, 5, 6]), indices, { axis: 1, batchDims: 1 }),
    [1, 1, 2],
    [5, 6],
  );
});

test('negative indices wrap only on request, and only once (onnx2tf 275)', () => {
  const params = Float32Array.of(5, 6, 7);
  const refused = { code: 'INDEX_OUT_OF_BOUNDS' };
  assert.throws(() => wg.gather(params, [-1, 0]), refused);
  check(wg.gather(params, [-1, 0], { wrapNegative: true }), [2], [7, 5]);
  for (const wrapNegative of [false, true])
    assert.throws(() => wg.gather(params, [-4], { wrapNegative }), refused);
});

test('a scalar index is not one of shape [1] (webnn 946, onnxruntime 16224)', () => {
  check(wg.gather(Float32Array.of(4, 8, 15), 2), [], [15]);
  check(wg.gather(Float32Array.of(4, 8, 15), [2]), [1], [15]);
});

test('int16 data is gathered (tflite-micro 2641)', () => {
  const params = { shape: [3, 2], data: Int16Array.of(-32768, 1, 2, 3, 32767, -1) };
  check(wg.gather(params, [2, 0]), [2, 2], [32767, -1, -32768, 1]);
});

test('a row past the last is an error, not zeros (tensorflow 5847)', () => {
  assert.throws(() => wg.embeddingLookup(floats([2, 2], [1, 2, 3, 4]), [1, 2]), {
    code: 'INDEX_OUT_OF_BOUNDS',
    message: /index 2 at position 1 .* 2 rows/,
  });
});

test('an empty tensor is gathered (tensorflow 50246)', () => {
  check(wg.gatherND(floats([3, 0, 2], []), [[2], [0]]), [2, 0, 2], []);
});

test('a negative element index stays in its own row (tvm 20217)', () => {
  const result = wg.gatherElements(floats([2, 3], [1, 2, 3, 4, 5, 6]), [[-1], [-3]], {
    axis: 1,
    wrapNegative: true,
  });
  check(result, [2, 1], [3, 4]);
});

test('the simplest StableHLO gather clamps too (iree 24881)', () => {
  const options = {
    offsetDims: [],
    collapsedSliceDims: [0],
    startIndexMap: [0],
    indexVectorDim: 1,
    sliceSizes: [1],
  };
  check(
    wg.stablehloGather(Float32Array.of(2, 4, 6, 8, 10), [[-3], [1], [9]], options),
    [3],
    [2, 4, 10],
  );
});

test('a row with an odd number of blocks finds its zero point (onnxruntime 26506)', () => {
  const quant = {
    axis: 1,
    blockSize: 16,
    scale: Float32Array.of(0.5, 2),
    zeroPoint: Int32Array.of(8, 3),
  };
  const table = { dtype: 'uint4', shape: [2, 16], data: new Uint8Array(16).fill(0x99), quant };
  check(wg.embeddingLookup(table, 1), [16], Array(16).fill(12));
});

test('the maximum of an empty bag is zeros (pytorch 4169)', () => {
  const result = wg.embeddingBag(floats([3, 2], [1, -2, 3, -8, 7, -6]), [0, 2, 1], {
    offsets: [0, 2, 2, 3],
    mode: 'max',
  });
  check(result, [4, 2], [7, -2, 0, 0, 3, -8, 0, 0]);
});

test('ids past the last offset are refused in every mode (pytorch 191965)', () => {
  for (const mode of ['mean', 'sum', 'max']) {
    const options = { offsets: [0, 2], includeLastOffset: true, mode };
    assert.throws(() => wg.embeddingBag(floats([3, 1], [1, 2, 3]), [0, 1, 2], options), {
      code: 'INVALID_ARGUMENT',
      message: /last offset is 2, but there are 3 ids/,
    });
  }
});

test('a padding id is not averaged in (model2vec-rs 51)', () => {
  const table = floats([4, 2], [0, 0, 90, 90, 2, 8, 4, 0]);
  const result = wg.embeddingBag(
    table,
    [
      [2, 1, 3],
      [1, 1, 1],
    ],
    { paddingIndex: 1, normalize: true },
  );
  check(result, [2, 2], [0.6, 0.8, 0, 0].map(Math.fround));
});
