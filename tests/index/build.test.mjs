// `wg.buildIndex`: its inputs, its progress and its failures.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { embeddings, recallOf, recordsFor } from './vectors.mjs';

const DATA = embeddings(3000, 64);
const { table: TABLE } = DATA;
const wg = await init();

test('any dtype is indexed, and a resident table gives the bytes of a plain one', async () => {
  for (const options of [
    { dtype: 'float16' },
    { dtype: 'q8_0' },
    { dtype: 'int8', blockSize: 16 },
  ]) {
    const plain = wg.quantize(TABLE, options);
    const bytes = await wg.buildIndex(plain);
    // A new instance's memory must grow during the build.
    const other = await init();
    assert.deepEqual(await other.buildIndex(other.tensor(plain)), bytes);
    assert.ok((await recallOf(await wg.openIndex(bytes), DATA)) >= 0.9);
  }
});

test('the index remembers its metric and metadata', async () => {
  const metadata = { model: 'é "one"' };
  const index = await wg.openIndex(await wg.buildIndex(TABLE, { metric: 'dot', metadata }));
  assert.deepEqual([index.metric, index.metadata], ['dot', metadata]);
});

test('progress rises to its total, and starts after the call returns', async () => {
  const seen = [];
  const building = wg.buildIndex(TABLE, { onProgress: (progress) => seen.push(progress) });
  assert.deepEqual(seen, []);
  await building;
  assert.ok(seen.length > 20);
  assert.ok(seen.every(({ loaded }, i) => i === 0 || loaded >= seen[i - 1].loaded));
  assert.deepEqual(seen.at(-1), { loaded: TABLE.data.byteLength, total: TABLE.data.byteLength });
});

test('a build stops at any point when its signal fires, and frees its memory', async () => {
  const { used } = wg.memoryUsage();
  for (const share of [0, 0.03, 0.1, 0.5, 0.9]) {
    const stop = new AbortController();
    const onProgress = ({ loaded, total }) => {
      assert.ok(!stop.signal.aborted);
      if (loaded >= share * total) stop.abort();
    };
    const options = { records: recordsFor(TABLE), onProgress, signal: stop.signal };
    await assert.rejects(wg.buildIndex(TABLE, options), { code: 'ABORTED' });
  }
  const large = embeddings(20_000, 64).table;
  await assert.rejects(wg.buildIndex(large, { signal: AbortSignal.timeout(1) }), {
    code: 'ABORTED',
  });
  assert.equal(wg.memoryUsage().used, used);
});

test('a table that is disposed or detached meanwhile fails the build', async () => {
  const resident = wg.tensor(TABLE);
  const disposed = wg.buildIndex(resident, { onProgress: () => resident.dispose() });
  await assert.rejects(disposed, { code: 'INVALID_ARGUMENT', message: /disposed/ });
  const { shape, data } = structuredClone(TABLE);
  const detached = wg.buildIndex({ shape, data });
  structuredClone(data, { transfer: [data.buffer] });
  await assert.rejects(detached, { code: 'INVALID_ARGUMENT', message: /table/ });
});

test('bad input is refused with the cause', async () => {
  const having = (value) => ({ ...TABLE, data: TABLE.data.with(2999 * 64 + 5, value) });
  const records = recordsFor(TABLE);
  for (const [table, options, message, code = 'INVALID_ARGUMENT'] of [
    [having(NaN), {}, /row 2999 has NaN at column 5/],
    [having(-Infinity), {}, /row 2999 has an infinity .* at column 5/],
    [TABLE, { records: records.slice(1) }, /2999 records, but the table has 3000 rows/],
    [TABLE, { records: records.with(4, 7) }, /records\[4\] is 7, not a string/],
    [TABLE, { records: records.with(4, '\ud800') }, /records\[4\] has half a surrogate/],
    [TABLE, { records: 'text' }, /records must be an array/],
    [TABLE, { metric: 'hamming' }, /one of cosine, dot, l2/],
    [TABLE, { metadata: { 'wasm_gather.index': '2' } }, /wasm_gather\./],
    [TABLE, { lists: 4 }, /no option "lists"/],
    [new Float32Array(4), {}, /rank 2/],
    [{ shape: [2 ** 40, 0], data: new Float32Array() }, {}, /at most 100000000 rows/],
    [{ dtype: 'bool', shape: [1, 1], data: Uint8Array.of(1) }, {}, /indexed/, 'UNSUPPORTED_TYPE'],
  ]) {
    await assert.rejects(wg.buildIndex(table, options), { code, message });
  }
});
