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
  test(`the best rows are NumPy's: ${name}`, async () => {
    const file = await wg.open(wg.save({ table }, { format: 'safetensors' }));
    const resident = wg.tensor(table);
    const [count] = table.shape;
    const some = [count - 1, 8, 3, 3, ...range(count).filter((row) => row % 3 === 1)];
    for (const [metric, { data: all }] of Object.entries(scores)) {
      for (const [form, k, ids] of [
        [resident, 5],
        [table, 1000],
        [resident, 4, some],
        [table, 1000, some],
        [file, 3],
        [file, 3, some],
      ]) {
        const options = { metric, k, ids };
        const best =
          form === file
            ? await file.nearest('table', queries, options)
            : wg.nearest(form, queries, options);
        const expected = range(queries.shape[0]).map((query) => {
          const own = all.subarray(query * count, (query + 1) * count);
          const rows = ranked(own, [...new Set(ids ?? range(count))], metric, k);
          // The distances of tiny rows differ by less than the order of a float64 sum changes them.
          const blurred = metric === 'l2' && /^(rows of all sizes|mxfp4)/.test(name);
          return rows.map((id, place) => {
            const given = best.ids.data[query * rows.length + place];
            const alike = blurred && Math.abs(own[given] - own[id]) <= 1e-15 * own[id];
            return [alike ? given : id, own[id]];
          });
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
            Object.is(given, Math.fround(score) + 0) ||
              Math.abs(given - score) <= 2e-7 * Math.abs(score),
            `${label}: ${given}, not ${score}`,
          );
        });
      }
    }
    // One query has kernels of its own.
    for (const metric of Object.keys(scores)) {
      const together = wg.nearest(resident, queries, { metric, k: 5 });
      for (const query of range(queries.shape[0])) {
        const alone = wg.nearest(resident, wg.gather(queries, [query]), { metric, k: 5 });
        assert.deepEqual(alone.ids, wg.gather(together.ids, [query]), `${metric}, query ${query}`);
      }
    }
    resident.dispose();
    await file.close();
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

test('billions of empty rows are not visited', { timeout: 20_000 }, async () => {
  const empty = { shape: [2 ** 31, 0], data: new Uint8Array() };
  const file = await wg.open(wg.save({ empty }, { format: 'safetensors' }));
  for (const metric of ['cosine', 'dot', 'l2', 'hamming']) {
    const options = { metric, k: 3 };
    for (const best of [wg.nearest(empty, [], options), await file.nearest('empty', [], options)]) {
      assert.deepEqual([...best.ids.data, ...best.scores.data], [0, 1, 2, 0, 0, 0]);
    }
  }
  await file.close();
});

test('a query of numbers is not rounded', () => {
  const times = { shape: [3, 1], data: Float64Array.of(1700000000, 1700000050, 1700000030) };
  const { ids, scores } = wg.nearest(times, [1700000031], { metric: 'l2' });
  assert.deepEqual([...ids.data, ...scores.data], [2, 1, 0, 1, 19 ** 2, 31 ** 2]);
});

test('a cosine holds for float64 whose squares overflow or underflow', () => {
  for (const size of [1e300, 1e-300]) {
    const data = Float64Array.of(-3e200, 0, 0, 2e-200, 5e-324, 0, 4e307, 3e307);
    const { ids, scores } = wg.nearest({ shape: [4, 2], data }, [4 * size, 3 * size]);
    assert.deepEqual([...ids.data], [3, 2, 1, 0]);
    assert.deepEqual(scores.data, Float32Array.of(1, 0.8, 0.6, -0.8));
  }
});

test('hamming takes signed bytes, and a named metric takes uint8 as numbers', () => {
  const signed = { shape: [2, 1], data: Int8Array.of(1, -2) };
  for (const query of [[-1], [255], Int8Array.of(-1), Uint8Array.of(255)]) {
    const { ids, scores } = wg.nearest(signed, query, { metric: 'hamming' });
    assert.deepEqual([...ids.data, ...scores.data], [1, 0, 1, 7]);
  }
  const { scores } = wg.nearest(signed, Uint8Array.of(255), { metric: 'dot' });
  assert.deepEqual([...scores.data], [255, -510]);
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
  ['INVALID_ARGUMENT', /may be packed bits, so name the metric/, bits, bits],
  ['INVALID_ARGUMENT', /may be packed bits, so name the metric/, table, bits.data],
  [
    'INVALID_ARGUMENT',
    /200 at position 1 does not fit int8/,
    bits,
    [-1, 200],
    { metric: 'hamming' },
  ],
  ['UNSUPPORTED_TYPE', /bool rows cannot be scored/, table, { ...bits, dtype: 'bool' }],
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
