// `nearest` against NumPy's scores in float64.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { referenceCases } from '../reference/tables.mjs';
import { range } from '../reference/tensors.mjs';

const wg = await init();

/** The best of some rows by their scores: ties go by the lower id, and NaN comes last. */
function ranked(scores, rows, metric, k) {
  const sign = metric === 'l2' || metric === 'hamming' ? 1 : -1;
  const order = (a, b) =>
    Number.isNaN(scores[a]) - Number.isNaN(scores[b]) || sign * (scores[a] - scores[b]) || a - b;
  return rows.toSorted(order).slice(0, k);
}

for (const { name, table, queries, scores } of referenceCases('nearest')) {
  test(`the best rows are NumPy's: ${name}`, () => {
    const resident = wg.tensor(table);
    const [count] = table.shape;
    const some = [count - 1, 8, 3, 3, ...range(count).filter((row) => row % 3 === 1)];
    for (const [metric, { data: all }] of Object.entries(scores)) {
      for (const [form, k, ids] of [
        [resident, 5],
        [table, 1000],
        [resident, 4, some],
        [table, 1000, some],
      ]) {
        const best = wg.nearest(form, queries, { metric, k, ids });
        const expected = range(queries.shape[0]).map((query) => {
          const own = all.subarray(query * count, (query + 1) * count);
          return ranked(own, [...new Set(ids ?? range(count))], metric, k).map((id) => [
            id,
            own[id],
          ]);
        });
        const shape = [expected.length, expected[0].length];
        const label = `${metric}, k ${k}${ids ? ', with ids' : ''}`;
        assert.deepEqual(
          best.ids,
          { dtype: 'int32', shape, data: Int32Array.from(expected.flat(), ([id]) => id) },
          label,
        );
        assert.deepEqual(best.scores.shape, shape);
        expected.flat().forEach(([, score], i) => {
          const given = best.scores.data[i];
          assert.ok(
            Object.is(given, score + 0) || Math.abs(given - score) <= 2e-7 * Math.abs(score),
            `${label}: ${given}, not ${score}`,
          );
        });
      }
    }
    resident.dispose();
  });
}

const table = { shape: [3, 2], data: Float32Array.of(1, 0, 0, 2, -3, 0) };

test('by default it gives the ten best by cosine, and a vector for a vector', () => {
  assert.deepEqual(wg.nearest(table, [4, 3]), {
    ids: { dtype: 'int32', shape: [3], data: Int32Array.of(0, 1, 2) },
    scores: { dtype: 'float32', shape: [3], data: Float32Array.of(0.8, 0.6, -0.8) },
  });
  assert.deepEqual(wg.nearest({ shape: [12, 1], data: new Float32Array(12) }, [1]).ids.shape, [10]);
});

test('no rows, no queries, no ids and no columns give what is left', () => {
  const none = new Float32Array();
  assert.deepEqual(wg.nearest({ shape: [0, 2], data: none }, [1, 2]).ids.shape, [0]);
  assert.deepEqual(wg.nearest(table, { shape: [0, 2], data: none }).ids.shape, [0, 3]);
  assert.deepEqual(wg.nearest(table, [[1, 2]], { ids: [] }).scores.shape, [1, 0]);
  assert.deepEqual(wg.nearest(table, [1, 2], { k: 0 }).scores.shape, [0]);
  for (const data of [none, new Int8Array()]) {
    assert.deepEqual([...wg.nearest({ shape: [2, 0], data }, none).ids.data], [0, 1]);
  }
});

test('with ids, only those rows of a plain table are copied in', async () => {
  const fresh = await init();
  const data = new Float32Array(20_000 * 256);
  data[777 * 256] = 1;
  const query = data.slice(777 * 256, 778 * 256);
  const best = fresh.nearest({ shape: [20_000, 256], data }, query, { ids: [19_999, 777, 5] });
  assert.deepEqual([...best.ids.data], [777, 5, 19_999]);
  assert.ok(fresh.memoryUsage().reserved < data.byteLength / 10);
});

const bits = { shape: [1, 2], data: new Uint8Array(2) };
for (const [code, message, ...args] of [
  ['INVALID_ARGUMENT', /query is \[3\].*width 2/, table, [1, 2, 3]],
  ['INVALID_ARGUMENT', /query is \[1, 1, 2\]/, table, [[[1, 2]]]],
  ['INVALID_ARGUMENT', /rank 2, not shape \[6\]/, table.data, [1]],
  ['INVALID_ARGUMENT', /k is -1/, table, [1, 2], { k: -1 }],
  ['INVALID_ARGUMENT', /k must be an integer/, table, [1, 2], { k: 1.5 }],
  ['INVALID_ARGUMENT', /metric must be one of/, table, [1, 2], { metric: 'euclid' }],
  ['INVALID_ARGUMENT', /no option "topK"/, table, [1, 2], { topK: 1 }],
  ['INVALID_ARGUMENT', /ids must be 1-D/, table, [1, 2], { ids: [[0]] }],
  ['INDEX_OUT_OF_BOUNDS', /index 3 at position 1/, table, [1, 2], { ids: [0, 3] }],
  ['INDEX_OUT_OF_BOUNDS', /index -1/, table, [1, 2], { ids: [-1] }],
  ['UNSUPPORTED_TYPE', /query is float64/, table, Float64Array.of(1, 2)],
  ['UNSUPPORTED_TYPE', /table is float32, but hamming/, table, bits, { metric: 'hamming' }],
  ['UNSUPPORTED_TYPE', /query is float32, but hamming/, bits, table, { metric: 'hamming' }],
  ['UNSUPPORTED_TYPE', /bool rows cannot be scored/, { ...bits, dtype: 'bool' }, [1, 2]],
]) {
  test(`${code}: ${message.source}`, () => {
    const { used } = wg.memoryUsage();
    assert.throws(() => wg.nearest(...args), { code, message });
    assert.equal(wg.memoryUsage().used, used);
  });
}
