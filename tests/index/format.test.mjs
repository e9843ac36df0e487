// An index's file: its documented format, the files of earlier releases, and damage.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { pythonTools } from '../../scripts/lib/toolchain.mjs';
import { embeddings, recallOf, recordOf, recordsFor, seeded } from './vectors.mjs';

const wg = await init();
const python = join(pythonTools('test'), 'python');
const folder = scratchFolder();
/** Moves the rows off centre, and makes every fortieth the same. */
const shift = (row, i) => row.set(row.map((value, j) => (i % 40 ? value : 0.1) + Math.sin(j) / 8));

for (const [metric, width] of [
  ['cosine', 130],
  ['dot', 8],
  ['l2', 33],
]) {
  const data = embeddings(1025, width, shift);
  const records = recordsFor(data.table);

  test(`NumPy reads an index for ${metric} as its page describes it`, async () => {
    const paths = ['index', 'table'].map((name) => join(folder, `${name}.safetensors`));
    writeFileSync(paths[0], await wg.buildIndex(data.table, { metric, records }));
    writeFileSync(paths[1], wg.save(data.table));
    const script = join(root, 'tests', 'index', 'read-format.py');
    const read = JSON.parse(execFileSync(python, ['-B', script, ...paths]));
    assert.deepEqual(read.metadata, { 'wasm_gather.index': '1', 'wasm_gather.metric': metric });
    assert.deepEqual(read.records, records);
    assert.ok(read.lists > 20);
  });

  // These were built from the same tables. They must never be made again.
  test(`an index of version 1 for ${metric} is searched through its lists`, async () => {
    const path = join(root, 'tests', 'fixtures', 'indexes', `v1-${metric}.safetensors`);
    const index = await wg.openIndex(path);
    assert.deepEqual([index.rows, index.width, index.metric], [1025, width, metric]);
    assert.deepEqual(index.metadata, { model: 'topics' });
    const opening = index.bytesRead;
    assert.ok((await recallOf(index, data, { effort: 0.06, k: 1 })) >= 0.7);
    assert.ok((index.bytesRead - opening) / data.queries.length < index.size / 6);
    const all = await index.search(data.queries[0], { k: 1025 });
    assert.deepEqual(all.records, Array.from(all.ids.data, recordOf));
    assert.ok((await recallOf(index, data, { effort: Infinity })) >= 0.97);
    await index.close();
  });
}

const DATA = embeddings(4000, 96, shift, 3);
const BYTES = await wg.buildIndex(DATA.table, { records: recordsFor(DATA.table) });
const HEADER_BYTES = 8 + new DataView(BYTES.buffer).getUint32(0, true);

function replaced(before, after) {
  const bytes = Buffer.from(BYTES);
  assert.ok(bytes.includes(before));
  bytes.write(after, bytes.indexOf(before));
  return bytes;
}

test('what is not an index of this version is refused with the cause', async () => {
  const { used } = wg.memoryUsage();
  for (const [bytes, message] of [
    [replaced('index":"1"', 'index":"2"'), /needs a newer wasm-gather: its version is 2/],
    [wg.save(DATA.table), /not an index/],
    [wg.save(DATA.table, { format: 'npy' }), /not an index/],
    [replaced('"cosine"', '"cosinE"'), /damaged: its metric is "cosinE"/],
    [replaced('"cosine"', '"l2"    '), /damaged/],
    [replaced('"means"', '"beans"'), /no tensor "means"/],
    [replaced('"records"', '"recordz"'), /no tensor "records"/],
    [replaced('[4000, 1]', '[1, 4000]'), /"positions" has the wrong dtype or shape/],
    [BYTES.subarray(0, -1), /cut off/],
  ]) {
    await assert.rejects(wg.openIndex(bytes), { code: 'BAD_FILE', message });
  }
  assert.equal(wg.memoryUsage().used, used);
});

test('damage to any tensor is a BAD_FILE, unless no search reads it', async () => {
  const searches = [{ effort: 0.3 }, { effort: 0.3, ids: [3, 2000, 3999] }];
  async function searchAll(bytes) {
    const index = await wg.openIndex(bytes);
    const all = DATA.queries.flatMap((query) => searches.map((how) => index.search(query, how)));
    return Promise.all(all).finally(() => index.close());
  }
  const sound = await searchAll(BYTES);
  const { __metadata__, ...tensors } = JSON.parse(Buffer.from(BYTES.subarray(8, HEADER_BYTES)));
  const { uniform } = seeded(1);
  for (const [name, { data_offsets: offsets }] of Object.entries(tensors)) {
    const [start, end] = offsets.map((offset) => offset + HEADER_BYTES);
    for (const byte of [0, 0xff]) {
      const wiped = searchAll(BYTES.slice().fill(byte, start, end));
      await assert.rejects(wiped, { code: 'BAD_FILE', message: /damaged/ }, name);
    }
    for (let i = 0; i < 30; i++) {
      const bytes = BYTES.slice();
      bytes[start + Math.floor(uniform() * (end - start))] ^= 1 << (i % 8);
      await searchAll(bytes).then(
        (hits) => assert.deepEqual(hits, sound, name),
        (error) => assert.equal(error.code, 'BAD_FILE', name),
      );
    }
  }
});
