// Tables that are given as arrays of rows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { init } from 'wasm-gather';

const wg = await init();
const ROWS = [
  [1, 0.1],
  [0, 2],
  [-3, 0],
];
const DATA = Float32Array.from(ROWS.flat());

test('every call that takes a table takes rows', async () => {
  const last = Float32Array.of(-3, 0);
  assert.deepEqual(wg.tensor(ROWS).toPlain(), { dtype: 'float32', shape: [3, 2], data: DATA });
  assert.deepEqual(wg.gather(ROWS, [2]).data, last);
  assert.deepEqual(wg.gatherND(ROWS, [[2]]).data, last);
  assert.deepEqual(wg.embeddingLookup(ROWS, [2]).data, last);
  assert.deepEqual(wg.embeddingBag(ROWS, [[2, 2]]).data, last);
  assert.deepEqual(wg.prepare('gather', ROWS, [0]).run([2]).data, last);
  assert.deepEqual(wg.quantize(ROWS, { dtype: 'float32' }).data, DATA);
  assert.deepEqual([...wg.nearest(ROWS, [-1, 0.5]).ids.data], [2, 1, 0]);
  const index = await wg.openIndex(await wg.buildIndex(ROWS));
  assert.deepEqual([...(await index.search([-1, 0.5])).ids.data], [2, 1, 0]);
  for (const saved of [ROWS, { named: ROWS }]) {
    assert.deepEqual((await (await wg.open(wg.save(saved))).load()).data, DATA);
  }
});

test('typed arrays of one kind keep their dtype, and a mix becomes float32', () => {
  for (const [rows, expected] of [
    [[Float64Array.of(0.1), Float64Array.of(2)], Float64Array.of(0.1, 2)],
    [[Int8Array.of(-1), runInNewContext('Int8Array.of(2)')], Int8Array.of(-1, 2)],
    [[Buffer.of(255), Uint8Array.of(2)], Uint8Array.of(255, 2)],
    [[BigInt64Array.of(2n ** 62n + 1n)], BigInt64Array.of(2n ** 62n + 1n)],
    [[Int8Array.of(-1), [0.1], Float64Array.of(300)], Float32Array.of(-1, 0.1, 300)],
  ]) {
    assert.deepEqual(wg.tensor(rows).data, expected);
  }
});

test('a search of no rows finds nothing', () => {
  assert.deepEqual(wg.nearest([], [1, 2, 3]).ids.shape, [0]);
});

test('a bad row is named', () => {
  const detached = new Float32Array(2);
  structuredClone(detached, { transfer: [detached.buffer] });
  for (const [row, message] of [
    [[1], /row 2 has 1 values, but the first has 2/],
    [new Float32Array(3), /row 2 has 3 values/],
    [[1, '2'], /row 2 has "2" at column 1, not a number/],
    [[null, 2], /row 2 has null at column 0/],
    [[1, [2]], /row 2 has Array at column 1/],
    [BigInt64Array.of(1n, 2n), /row 2 has 1n at column 0, not a number/],
    [{ embedding: [1, 2] }, /row 2 must be an array, not Object/],
    [undefined, /row 2 must be an array, not undefined/],
    [detached, /row 2 is a detached view/],
  ]) {
    assert.throws(() => wg.nearest(ROWS.with(2, row), [1, 0]), {
      code: 'INVALID_ARGUMENT',
      message,
    });
  }
  assert.throws(() => wg.gather([1, 2], [0]), /row 0 must be an array, not 1/);
});

test('rows past the limit are refused before they are copied, and rows are no `out`', () => {
  const rows = Array(1 << 15).fill(Array(1 << 14).fill(0));
  assert.throws(() => wg.tensor(rows), {
    code: 'OUT_OF_MEMORY',
    message: /float32 \[32768, 16384\]/,
  });
  assert.throws(() => wg.gather(ROWS, [0], { out: [[0, 0]] }), /out must be a typed array/);
});
