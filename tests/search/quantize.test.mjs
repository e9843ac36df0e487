// `quantize` against NumPy, ml_dtypes and gguf, byte for byte.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { referenceCases } from '../reference/tables.mjs';

const wg = await init();

for (const { name, table, results } of referenceCases('quantized')) {
  test(`every dtype is the reference's: ${name}`, () => {
    for (const [options, expected] of results) {
      assert.deepEqual(wg.quantize(table, options), expected, JSON.stringify(options));
    }
  });
}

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
  [
    'INVALID_ARGUMENT',
    /rank 2, not shape \[1, 2, 3\]/,
    { ...table, shape: [1, 2, 3] },
    { dtype: 'int8' },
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
