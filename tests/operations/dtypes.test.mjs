// Every dtype and form of quantisation, against NumPy, gguf, ml_dtypes and PyTorch.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { referenceCases, reviveTensors } from '../reference/tables.mjs';
import { range } from '../reference/tensors.mjs';

const wg = await init();
const floats = ({ data }) => Array.from(data, Number);
const rowOf = ({ shape, data }, row) =>
  floats({ data: data.subarray(row * shape[1], (row + 1) * shape[1]) });

for (const { name, table, rows, bags, weights, ...pooled } of referenceCases('decoded')) {
  test(`${name} decodes, pools and gathers raw to the bit`, () => {
    const resident = wg.tensor(table);
    const ids = range(table.shape[0]).reverse();
    const expected = ids.flatMap((id) => rowOf(rows, id));
    for (const form of [table, resident]) {
      assert.deepEqual(floats(wg.embeddingLookup(form, ids)), expected);
      const raw = wg.gather(form, ids);
      assert.equal(raw.dtype, table.dtype);
      assert.deepEqual(floats(wg.embeddingLookup(raw, range(ids.length))), expected);
      if (!bags) continue;
      const bag = (options) => floats(wg.embeddingBag(form, bags, options));
      assert.deepEqual(bag({ mode: 'sum' }), floats(pooled.sums));
      assert.deepEqual(bag({ mode: 'sum', weights }), floats(pooled.weighted));
      assert.deepEqual(
        bag({ mode: 'max' }).map((x) => x + 0),
        floats(pooled.maxima).map((x) => x + 0),
      );
    }
    resident.dispose();
  });
}

const packed = JSON.parse(
  readFileSync(new URL('../fixtures/rowwise.json', import.meta.url)),
  reviveTensors,
);

/** PyTorch fuses the multiplication with the addition, so the last bit may differ. */
function assertClose(given, expected) {
  assert.equal(given.length, expected.length);
  for (const [i, value] of given.entries())
    assert.ok(Math.abs(value - expected[i]) < 2e-6, `${value} at ${i}`);
}

for (const { table, rows, ids, offsets, sums } of packed) {
  test(`${table.dtype} of width ${table.shape[1]} gives PyTorch's rows and sums`, () => {
    for (const form of [table, wg.tensor(table)]) {
      assertClose(floats(wg.embeddingLookup(form, range(4))), floats(rows));
      assertClose(floats(wg.embeddingBag(form, ids, { offsets, mode: 'sum' })), floats(sums));
      const raw = wg.gather(form, [3, 9], { outOfBounds: 'zero' });
      const zeros = rowOf(rows, 0).fill(0);
      assertClose(floats(wg.embeddingLookup(raw, [0, 1])), [...rowOf(rows, 3), ...zeros]);
      const best = wg.nearest(form, rowOf(rows, 2), { metric: 'l2', k: 1 });
      assert.deepEqual(floats(best.ids), [2]);
    }
  });
}

test('a row-wise table of rank 3 has a scale and a bias on each line', () => {
  const { table, rows } = packed[1];
  const lines = { ...table, shape: [2, 2, 64] };
  assertClose(floats(wg.embeddingLookup(lines, 1)), [...rowOf(rows, 2), ...rowOf(rows, 3)]);
  const second = wg.gather(lines, 1, { axis: 1 });
  assertClose(floats(wg.embeddingLookup(second, [0, 1])), [...rowOf(rows, 1), ...rowOf(rows, 3)]);
});

test('no gather parts a row-wise line from its scale', () => {
  for (const { table } of packed) {
    assert.throws(() => wg.gather(table, range(table.shape[1]), { axis: 1 }), {
      code: 'UNSUPPORTED_TYPE',
      message: /split the rowwise/,
    });
    assert.throws(() => wg.tensor({ ...table, shape: [4, table.data.length / 4] }), {
      code: 'INVALID_ARGUMENT',
    });
  }
});

test('float8 takes no zero point, and a bias has no element that is sure to be 0', () => {
  const data = new Uint8Array(4);
  assert.throws(
    () => wg.tensor({ dtype: 'float8_e5m2', data, quant: { scale: 1, zeroPoint: 1 } }),
    /without zeroPoint/,
  );
  const biased = { shape: [2, 2], data, quant: { scale: 1, bias: 0.5 } };
  assert.throws(() => wg.gather(biased, [5], { outOfBounds: 'zero' }), /decode to 0 with a bias/);
  assert.deepEqual(
    floats(wg.embeddingLookup(biased, [5, 0], { outOfBounds: 'zero' })),
    [0, 0, 0.5, 0.5],
  );
});
