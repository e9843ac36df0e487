// A file at a path is read on the main thread while that is quick, and otherwise by the thread pool.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { countingNpy, countingRows } from '../support/file-writers.mjs';

const [ROWS, WIDTH, ROW_BYTES] = [8192, 256, 1024];
const TABLE = countingNpy(ROWS, WIDTH);
const FAR_APART = Array.from({ length: 400 }, (_, i) => i * 20);

/** Opens the table on a clock that only blocking reads move, each by `disk.milliseconds`. */
async function openTable(t, milliseconds, options) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'wasm-gather-'));
  const path = join(folder, 'table.npy');
  fs.writeFileSync(path, TABLE);
  fs.utimesSync(path, 0, 0);

  const disk = { milliseconds: 0, now: 0, reads: 0, failure: undefined };
  const { readSync } = fs;
  t.mock.method(performance, 'now', () => disk.now);
  t.mock.method(fs, 'readSync', (...args) => {
    if (disk.failure) throw disk.failure;
    disk.now += disk.milliseconds;
    disk.reads++;
    return readSync(...args);
  });
  syncBuiltinESMExports();

  const wg = await init();
  const file = await wg.open(path, options);
  Object.assign(disk, { milliseconds, reads: 0 });
  await new Promise(setImmediate);
  t.after(async () => {
    await file.close();
    t.mock.restoreAll();
    syncBuiltinESMExports();
    fs.rmSync(folder, { recursive: true });
  });
  const lookUp = async (ids, given) =>
    assert.deepEqual(
      (await file.embeddingLookup('array', ids, given)).data,
      countingRows(ids, WIDTH),
    );
  return { wg, path, file, disk, lookUp };
}

test('quick reads block, but leave the event loop turns, in which memory may grow', async (t) => {
  const { wg, disk, lookUp } = await openTable(t, 0.05);
  const turns = [0];
  let timer = setImmediate(function turn() {
    turns.push(disk.now);
    wg.empty('uint8', [1 << 20]);
    timer = setImmediate(turn);
  });
  await lookUp(FAR_APART).finally(() => clearImmediate(timer));
  turns.push(disk.now);
  assert.equal(disk.reads, FAR_APART.length);
  assert(turns.every((now, i) => i === 0 || now - turns[i - 1] < 2.5));
});

test('slow reads go to the thread pool, until the disk is tried again', async (t) => {
  const { disk, lookUp } = await openTable(t, 5);
  await lookUp(FAR_APART);
  await lookUp(FAR_APART);
  assert.equal(disk.reads, 3);
  Object.assign(disk, { now: disk.now + 1000, milliseconds: 0 });
  await lookUp(FAR_APART);
  assert.equal(disk.reads, 3 + FAR_APART.length);
});

test('a signal or closing ends a call between its blocking reads', async (t) => {
  const { file, disk, lookUp } = await openTable(t, 0.05);
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await assert.rejects(lookUp(FAR_APART, { signal: controller.signal }), { code: 'ABORTED' });
  setImmediate(() => file.close());
  await assert.rejects(lookUp(FAR_APART), { code: 'INVALID_ARGUMENT', message: /closed/ });
  assert(disk.reads < 100);
});

test('a read that fails is an IO_ERROR, and the file stays usable', async (t) => {
  const { disk, lookUp } = await openTable(t, 0);
  disk.failure = new Error('bad sector');
  await assert.rejects(lookUp([1]), { code: 'IO_ERROR', message: /table\.npy: bad sector/ });
  disk.failure = undefined;
  await lookUp([1]);
});

test('rows are kept only if cacheBytes asks for that', async (t) => {
  for (const cacheBytes of [undefined, 1 << 20]) {
    await t.test(`cacheBytes is ${cacheBytes}`, async (t) => {
      const { file, lookUp } = await openTable(t, 0, { cacheBytes });
      const header = file.bytesRead;
      for (let call = 0; call < 2; call++) await lookUp([500, 100, 102, 500]);
      assert.equal(file.bytesRead - header, (cacheBytes ? 4 : 8) * ROW_BYTES);
    });
  }
});

for (const [speed, milliseconds] of Object.entries({ quick: 0, slow: 50 })) {
  test(`a search and a load read a ${speed} disk once each`, async (t) => {
    const { file } = await openTable(t, milliseconds);
    const header = file.bytesRead;
    const { ids } = await file.nearest('array', countingRows([7000], WIDTH), {
      metric: 'l2',
      k: 3,
    });
    assert.deepEqual([...ids.data], [7000, 6999, 7001]);
    assert((await file.load()).data.every((value, i) => value === i));
    assert.equal(file.bytesRead - header, 2 * ROWS * ROW_BYTES);
  });

  test(`a file that is rewritten in place on a ${speed} disk is an error`, async (t) => {
    const { path, lookUp } = await openTable(t, milliseconds);
    await lookUp(FAR_APART);
    for (const next of [countingNpy(ROWS, WIDTH, 1), countingNpy(1, WIDTH)]) {
      fs.writeFileSync(path, next);
      await assert.rejects(lookUp([500]), { code: 'IO_ERROR', message: /changed/ });
    }
  });
}
