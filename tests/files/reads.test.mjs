// The policy that turns rows into reads, against a plain statement of what it promises.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { init } from 'wasm-gather';
import {
  concat,
  countingNpy,
  countingRows,
  notingReader,
  npyHeader,
} from '../support/file-writers.mjs';

const [ROWS, WIDTH, ROW_BYTES] = [2048, 512, 2048];
const TABLE = countingNpy(ROWS, WIDTH);
const wg = await init();
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** The lengths of the reads that `use` causes. */
async function readsOf(bytes, options, use) {
  const source = notingReader(bytes);
  const file = await wg.open(source, options);
  source.reads.length = 0;
  await use(file);
  await file.close();
  return source.reads.map(([, length]) => length);
}

const lookingUp = (ids) => async (file) =>
  assert.deepEqual((await file.embeddingLookup('array', ids)).data, countingRows(ids, WIDTH));

test('no choice of so few ranges has fewer bytes than those of maxRequests', async () => {
  const ids = fc.uniqueArray(fc.nat(ROWS - 1), { minLength: 1, maxLength: 60, size: 'max' });
  const property = async (chosen, maxRequests) => {
    const lengths = await readsOf(TABLE, { maxRequests }, lookingUp(chosen));
    const inOrder = chosen.toSorted((a, b) => a - b);
    const gaps = inOrder.slice(1).map((id, i) => (id - inOrder[i] - 1) * ROW_BYTES);
    const skipped = gaps
      .filter((gap) => gap > 8192)
      .sort((a, b) => b - a)
      .slice(0, maxRequests - 1);
    assert(lengths.length <= maxRequests);
    assert.equal(sum(lengths), chosen.length * ROW_BYTES + sum(gaps) - sum(skipped));
  };
  await fc.assert(fc.asyncProperty(ids, fc.integer({ min: 1, max: 30 }), property));
});

test('evenly spaced rows become reads of even length', async () => {
  const ids = Array.from({ length: 100 }, (_, i) => i * 20);
  const lengths = await readsOf(TABLE, { maxRequests: 10 }, lookingUp(ids));
  assert.deepEqual(lengths, Array(10).fill((9 * 20 + 1) * ROW_BYTES));
});

test('maxRequests also bounds a load, and a lookup in Fortran order', async () => {
  const loading = async (file) => {
    const table = await file.load();
    assert(table.data.every((value, i) => value === i));
    table.dispose();
  };
  assert.equal((await readsOf(TABLE, { maxRequests: 3 }, loading)).length, 3);
  assert.equal((await readsOf(TABLE, { maxRequests: 30 }, loading)).length, 4);

  const columns = Float32Array.from(
    { length: 4096 * WIDTH },
    (_, i) => (i % 4096) * WIDTH + (i >> 12),
  );
  const fortran = concat(npyHeader('<f4', [4096, WIDTH], { fortran: true }), columns);
  assert.equal((await readsOf(fortran, { maxRequests: 7 }, lookingUp([9]))).length, 7);
});
