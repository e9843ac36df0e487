// What a search of an index finds, against exact search.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import {
  embeddings,
  exactBest,
  exactScore,
  recallOf,
  recordOf,
  recordsFor,
  rowOf,
} from './vectors.mjs';

const [ROWS, WIDTH] = [6000, 200];
const METRICS = ['cosine', 'dot', 'l2'];
const wg = await init();
const indexOf = async (table, options) => wg.openIndex(await wg.buildIndex(table, options));
const idsOf = (hits) => hits.map(({ id }) => id);

const PLAIN = embeddings(ROWS, WIDTH);
const [QUERY] = PLAIN.queries;
const index = await indexOf(PLAIN.table, { records: recordsFor(PLAIN.table) });

const scale = (row, factor) => row.set(row.map((value) => value * factor));
const KINDS = {
  'far from centred': (row) => row.set(row.map((value, j) => value + 2 * Math.sin(j))),
  'of unequal length': (row, _, { normal }) => scale(row, Math.exp(normal() / 2)),
  'repeated or zero': (row, i, { all }) => {
    if (i < ROWS && i % 3 === 1) row.set(rowOf(all, i % 12));
    if (i < ROWS && i % 30 === 2) row.fill(0);
  },
  'tiny, but for one': (row, i) => scale(row, i === 77 ? 1e30 : 1e-15),
};

for (const [kind, change] of Object.entries(KINDS)) {
  const data = embeddings(ROWS, WIDTH, change, 10);
  for (const metric of METRICS) {
    test(`it finds most of the best by ${metric} in rows that are ${kind}`, async () => {
      const own = await indexOf(data.table, { metric });
      const opening = own.bytesRead;
      assert.ok((await recallOf(own, data)) >= 0.9);
      assert.ok((own.bytesRead - opening) / data.queries.length < own.size / 8);
      await own.close();
    });
  }
}

test('an index describes itself, and hits are sorted with their scores and records', async () => {
  const { rows, width, metric, metadata } = index;
  assert.deepEqual([rows, width, metric, metadata], [ROWS, WIDTH, 'cosine', {}]);
  for (const query of PLAIN.queries) {
    const { ids, scores, records } = await index.search(query);
    assert.deepEqual([ids.dtype, ids.shape, scores.dtype], ['int32', [10], 'float32']);
    assert.deepEqual(records, Array.from(ids.data, recordOf));
    assert.deepEqual(scores.data, scores.data.toSorted().reverse());
    ids.data.forEach((id, i) => {
      const exact = exactScore(rowOf(PLAIN.table, id), query, 'cosine');
      assert.ok(Math.abs(scores.data[i] - exact) < 0.003);
    });
  }
});

test('more effort reads more and finds more', async () => {
  const [recalls, bytes] = [[], []];
  for (const effort of [0.05, 1, Infinity]) {
    const before = index.bytesRead;
    recalls.push(await recallOf(index, PLAIN, { effort }));
    bytes.push(index.bytesRead - before);
  }
  assert.ok(recalls[0] < recalls[1] && recalls[1] >= 0.95 && recalls[2] >= 0.97, `${recalls}`);
  assert.ok(3 * bytes[0] < bytes[1] && 3 * bytes[1] < bytes[2], `${bytes}`);
});

test('it finds k rows, whatever the effort, or all if there are fewer', async () => {
  for (const k of [0, 1, 300, ROWS, 2 ** 40]) {
    for (const effort of [1e-9, 1, 1e300]) {
      const { ids, records } = await index.search(QUERY, { k, effort });
      assert.equal(new Set(ids.data).size, Math.min(k, ROWS));
      assert.deepEqual(records, Array.from(ids.data, recordOf));
    }
  }
});

test('ids limit what is found, also to rows far from the query', async () => {
  const all = idsOf(exactBest(PLAIN.table, QUERY, { k: ROWS }));
  const every = (step) => all.filter((id) => id % step === 0);
  for (const ids of [[5, 5, ROWS - 1], every(100), every(10), every(2), all.slice(ROWS / 2)]) {
    const found = (await index.search(QUERY, { ids })).ids.data;
    assert.equal(found.length, Math.min(new Set(ids).size, 10));
    assert.ok(found.every((id) => ids.includes(id)));
    assert.ok((await recallOf(index, PLAIN, { ids })) >= 0.9);
  }
  assert.deepEqual((await index.search(QUERY, { ids: [] })).records, []);
});

test('a table that was int8 keeps its values', async () => {
  const table = wg.quantize(PLAIN.table, { dtype: 'int8' });
  const data = Float32Array.from(
    table.data,
    (code, i) => code * table.quant.scale[(i / WIDTH) | 0],
  );
  const best = exactBest({ shape: table.shape, data }, QUERY, { metric: 'l2' });
  const own = await indexOf(table, { metric: 'l2' });
  const { ids, scores, records } = await own.search(QUERY, { effort: Infinity });
  assert.deepEqual([[...ids.data], records], [idsOf(best), undefined]);
  assert.ok(best.every(({ score }, i) => Math.abs(scores.data[i] - score) < 1e-6));
});

test('a small or narrow table is searched whole and exactly', async () => {
  for (const [rows, width] of [
    [0, 4],
    [1, 1],
    [3, 0],
    [200, 101],
    [1024, 3],
    [5000, 2],
  ]) {
    const { table, queries } = embeddings(rows, width);
    for (const metric of METRICS) {
      const best = exactBest(table, queries[0], { metric });
      const { ids, scores } = await (await indexOf(table, { metric })).search(queries[0]);
      assert.deepEqual([...ids.data], idsOf(best));
      assert.ok(best.every(({ score }, i) => Math.abs(scores.data[i] - score) < 1e-6));
    }
  }
});

test('thousands of equal rows give the lowest ids, and are not all read', async () => {
  const { table } = embeddings(20_000, 24, (row) => row.fill(0.25));
  const own = await indexOf(table);
  const { ids } = await own.search(rowOf(table, 0), { k: 3 });
  assert.deepEqual([...ids.data], [0, 1, 2]);
  assert.ok(own.bytesRead < own.size / 8);
});

test('among thousands of repeats, any copy can be found, and so can a row that is almost one', async () => {
  const { table } = embeddings(12_000, 96, (row, i, { all }) => {
    if (i % 3 === 0) row.set(rowOf(all, 0));
    if (i === 11_990) row.set(row.map((value, j) => all.data[j] + 0.1 * value));
  });
  const own = await indexOf(table);
  const copies = (first, count) => Int32Array.from({ length: count }, (_, i) => first + 3 * i);
  const ids = Array.from({ length: 6000 }, (_, i) => 6000 + i);
  assert.deepEqual((await own.search(rowOf(table, 0), { ids })).ids.data, copies(6000, 10));
  assert.deepEqual((await own.search(rowOf(table, 0), { k: 20 })).ids.data, copies(0, 20));
  assert.equal((await own.search(rowOf(table, 11_990))).ids.data[0], 11_990);
});

test('a query of zeros or NaN scores every row alike, and reads few', async () => {
  for (const value of [0, NaN]) {
    const before = index.bytesRead;
    const query = new Float32Array(WIDTH).fill(value);
    const { ids, scores } = await index.search(query, { k: 3 });
    assert.deepEqual([...ids.data, ...scores.data], [0, 1, 2, value, value, value]);
    assert.deepEqual([...(await index.search(query, { k: 2, ids: [9, 4, 7] })).ids.data], [4, 7]);
    assert.ok(index.bytesRead - before < 20_000);
  }
});

test('a query takes the forms that it does in nearest', async () => {
  const [{ id }] = exactBest(PLAIN.table, QUERY);
  const huge = Float64Array.from(QUERY, (value) => value * 1e200);
  for (const query of [[...QUERY], huge, wg.tensor(QUERY), wg.quantize(QUERY, { dtype: 'int8' })]) {
    assert.equal((await index.search(query)).ids.data[0], id);
  }
  assert.deepEqual((await index.search([[...QUERY]])).scores.shape, [1, 10]);
});

test('a bad search is refused with the cause, and leaks nothing', async () => {
  const { used } = wg.memoryUsage();
  for (const [query, options, message, code = 'INVALID_ARGUMENT'] of [
    [[1, 2], {}, /\[2\], but must be one vector of width 200/],
    [[[...QUERY], [...QUERY]], {}, /\[2, 200\], but must be one vector/],
    [QUERY, { k: -1 }, /k is -1/],
    [QUERY, { effort: 0 }, /effort must be above 0/],
    [QUERY, { effort: NaN }, /effort must be above 0/],
    [QUERY, { effort: '2' }, /effort must be a number/],
    [QUERY, { metric: 'dot' }, /no option "metric"/],
    [QUERY, { ids: [ROWS] }, /6000/, 'INDEX_OUT_OF_BOUNDS'],
    [QUERY, { signal: AbortSignal.abort() }, /signal/, 'ABORTED'],
  ]) {
    await assert.rejects(index.search(query, options), { code, message });
  }
  assert.equal(wg.memoryUsage().used, used);
});
