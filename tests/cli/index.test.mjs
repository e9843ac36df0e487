// `index`, and `nearest` on an index.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { embeddings, exactBest, rowOf } from '../index/vectors.mjs';
import {
  at,
  folder,
  node,
  parseLines,
  read,
  runtimes,
  wasmtime,
  writeSparseNpy,
} from './runtimes.mjs';

const wg = await init();
const { table, queries } = embeddings(3000, 150, undefined, 3);
const records = Array.from({ length: 3000 }, (_, row) => (row % 9 ? `“${row}” \x1b[2J` : ''));
const saveNpy = (name, tensor) => writeFileSync(at(name), wg.save(tensor, { format: 'npy' }));
saveNpy('table.npy', table);
saveNpy('queries.npy', {
  shape: [3, 150],
  data: Float32Array.from(queries.flatMap((q) => [...q])),
});
writeFileSync(at('lines.txt'), `\ufeff${records.join('\r\n')}\r\n`);
const BYTES = await wg.buildIndex(table, { metric: 'l2', records, metadata: { model: 'é' } });
writeFileSync(at('index.safetensors'), BYTES);

for (const runtime of runtimes) {
  test(`index gives the bytes that buildIndex does, under ${runtime.name}`, () => {
    const args =
      'index table.npy --metric l2 --records lines.txt --metadata {"model":"é"} -o made.safetensors --json';
    const { rows, bytes } = JSON.parse(runtime.output(args));
    assert.deepEqual([rows, bytes], [3000, BYTES.length]);
    assert.ok(read('made.safetensors').equals(BYTES));
  });

  test(`nearest uses an index, under ${runtime.name}`, () => {
    for (const effort of ['0.6', 'inf']) {
      const output = runtime.output(
        `nearest index.safetensors --query queries.npy --effort ${effort}`,
      );
      assert.ok(!output.includes('\x1b'));
      const lines = parseLines(output);
      assert.equal(lines.length, 3);
      for (const [i, { ids, scores, records: found }] of lines.entries()) {
        const best = exactBest(table, queries[i], { metric: 'l2' });
        assert.ok(best.filter(({ id }) => ids.includes(id)).length >= 9);
        assert.ok(Math.abs(scores[0] - best[0].score) < 0.01);
        assert.deepEqual(
          found,
          ids.map((id) => records[id]),
        );
      }
    }
  });
}

test('--row and --indices work in an index', () => {
  const { ids } = JSON.parse(
    node.output('nearest index.safetensors --row 7 --indices 1,7,900,2500'),
  );
  const best = exactBest(table, rowOf(table, 7), { metric: 'l2', ids: [1, 7, 900, 2500] });
  assert.deepEqual(
    ids,
    best.map(({ id }) => id),
  );
});

test('a table larger than memory is indexed', () => {
  writeSparseNpy(at('large.npy'), '<f8', [25_000, 256]);
  assert.equal(
    JSON.parse(wasmtime.output('index large.npy -o large.safetensors --json')).rows,
    25_000,
  );
});

test('a failed build names its cause, and leaves the old file', () => {
  saveNpy('nan.npy', { ...table, data: table.data.with(2999 * 150, NaN) });
  writeFileSync(at('short.txt'), 'one\ntwo\n');
  const files = readdirSync(folder);
  node.fails('index nan.npy -o index.safetensors', /nan.npy: row 2999 has NaN at column 0/);
  node.fails('index table.npy --records short.txt -o index.safetensors', /2 records, .* 3000 rows/);
  node.fails('index table.npy --metadata model=a -o index.safetensors', /metadata/);
  node.fails('index table.npy -o index.npy', /saved as .safetensors/, 2);
  node.fails('index table.npy --metric hamming -o index.safetensors', /cosine, dot or l2/, 2);
  node.fails('index index.safetensors --tensor rows -o index.safetensors', /input/);
  assert.deepEqual(readdirSync(folder), files);
  assert.ok(read('index.safetensors').equals(BYTES));
});

test('a bad search of an index is refused with the cause', () => {
  node.fails('nearest index.safetensors --row 3000', /index 3000 .* 3000/);
  node.fails('nearest index.safetensors --row 1 --metric dot', /built for --metric l2/);
  node.fails('nearest index.safetensors --row 1 --effort much', /above 0, or inf/, 2);
  node.fails('nearest table.npy --row 1 --effort 2', /--effort is for an index/);
  writeFileSync(at('damaged.safetensors'), BYTES.slice().fill(0, BYTES.length >> 1));
  node.fails('nearest damaged.safetensors --row 2', /damaged.safetensors: the index is damaged/);
});
