// `quantize` against NumPy, ml_dtypes, gguf and PyTorch, byte for byte.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { referenceCases, reviveTensors } from '../reference/tables.mjs';

const wg = await init();

for (const { name, table, results } of referenceCases('quantized')) {
  test(`every dtype is the reference's: ${name}`, () => {
    for (const [options, expected] of results) {
      assert.deepEqual(wg.quantize(table, options), expected, JSON.stringify(options));
    }
  });
}

test("row-wise tables have PyTorch's bytes", () => {
  const path = new URL('../fixtures/rowwise-packings.json', import.meta.url);
  for (const { values, packed } of JSON.parse(readFileSync(path), reviveTensors)) {
    assert.deepEqual(wg.quantize(values, { dtype: packed.dtype }), packed);
  }
});

test('a value is refused if, and only if, the reference makes it NaN or infinite', () => {
  for (const { dtype, value, fits } of referenceCases('limits')) {
    const data = new Float32Array(3 * 64).fill(1).fill(value, 64 + 37, 64 + 38);
    const quantize = () => wg.quantize({ shape: [3, 64], data }, { dtype });
    const label = `${value} as ${dtype}`;
    const message = new RegExp(`^row 1 .* column 37 outside the range of ${dtype}, which is -\\d`);
    if (fits) assert.ok(wg.embeddingLookup(quantize(), [1]).data.every(Number.isFinite), label);
    else assert.throws(quantize, { code: 'INVALID_ARGUMENT', message }, label);
  }
});

test("a block's minimum is blamed when it is what overflows", () => {
  const data = new Float32Array(32).fill(9e4).fill(7e4, 3, 4);
  assert.throws(() => wg.quantize(data, { dtype: 'q4_1' }), /row 0 .* column 3 .* block's minimum/);
});

test('float64 beyond float32 is refused, but keeps its sign as bits', () => {
  const data = Float64Array.of(1e-60, -1e-60, 1e60, -1e60, 0, 5e-324, -0, 1);
  assert.deepEqual([...wg.quantize(data, { dtype: 'bits' }).data], [0b10100101]);
  for (const dtype of ['float32', 'float16', 'int8']) {
    assert.throws(() => wg.quantize(data, { dtype }), /row 0 .* column 2 outside the range/);
  }
});

test('very many empty rows are not visited', { timeout: 20_000 }, () => {
  const empty = { shape: [1e15, 0], data: new Float32Array() };
  for (const dtype of ['float16', 'q4_0', 'bits']) {
    assert.deepEqual(wg.quantize(empty, { dtype }).shape, [1e15, 0]);
  }
  assert.deepEqual(wg.quantize(empty, { dtype: 'int4', blockSize: 32 }).shape, [1e15, 0]);
  assert.throws(() => wg.quantize(empty, { dtype: 'int8' }), { code: 'OUT_OF_MEMORY' });
});

test('a table with no rows or no columns stays empty', () => {
  const data = new Float32Array();
  assert.deepEqual(wg.quantize({ shape: [0, 32], data }, { dtype: 'q4_0' }).shape, [0, 32]);
  assert.deepEqual(
    wg.quantize({ shape: [2, 0], data }, { dtype: 'int8' }).quant.scale,
    new Float32Array(2),
  );
});

const rows = (...values) => ({ shape: [2, 3], data: Float32Array.of(0, 0, 0, ...values) });
const table = rows(1, 2, 3);
for (const [code, message, ...args] of [
  ['INVALID_ARGUMENT', /row 1 has NaN at column 2/, rows(1, 2, Number.NaN), { dtype: 'int8' }],
  [
    'INVALID_ARGUMENT',
    /row 1 has an infinity at column 0/,
    rows(-Infinity, 2, 3),
    { dtype: 'bits' },
  ],
  ['INVALID_ARGUMENT', /\[2, 3\] is not whole q4_0 blocks of 32/, table, { dtype: 'q4_0' }],
  ['INVALID_ARGUMENT', /blockSize is 0/, table, { dtype: 'int8', blockSize: 0 }],
  ['INVALID_ARGUMENT', /blockSize is for int8 and int4/, table, { dtype: 'float16', blockSize: 3 }],
  ['INVALID_ARGUMENT', /needs a dtype/, table],
  ['INVALID_ARGUMENT', /not a scalar/, { shape: [], data: Float32Array.of(1) }, { dtype: 'int8' }],
  ['INVALID_ARGUMENT', /\[2, 3\] is not whole rowwise4 blocks of 2/, table, { dtype: 'rowwise4' }],
  [
    'INVALID_ARGUMENT',
    /row 1 .* column 0 .* a row's minimum/,
    [
      [0, 0],
      [-7e4, 1e5],
    ],
    { dtype: 'rowwise4' },
  ],
  [
    'INVALID_ARGUMENT',
    /row 0 .* column 1 .* a row's minimum/,
    [-2e38, 3e38],
    { dtype: 'rowwise8' },
  ],
  [
    'INVALID_ARGUMENT',
    /row 3 has NaN at column 0/,
    [
      [[1], [2]],
      [[3], [NaN]],
    ],
    { dtype: 'float16' },
  ],
  ['UNSUPPORTED_TYPE', /gives int8.*not q4_k/, table, { dtype: 'q4_k' }],
  ['UNSUPPORTED_TYPE', /bits, not bool/, table, { dtype: 'bool' }],
  [
    'UNSUPPORTED_TYPE',
    /complex64 rows/,
    { ...table, dtype: 'complex64', shape: [3] },
    { dtype: 'int8' },
  ],
]) {
  test(`${code}: ${message.source}`, () => {
    const { used } = wg.memoryUsage();
    assert.throws(() => wg.quantize(...args), { code, message });
    assert.equal(wg.memoryUsage().used, used);
  });
}
