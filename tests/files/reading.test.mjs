// What is read, when, and with how much memory.
import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { init } from 'wasm-gather';
import { countingNpy, countingRows, notingReader, npyHeader } from '../support/file-writers.mjs';

const [ROWS, WIDTH, ROW_BYTES, DATA_START] = [8192, 256, 1024, 128];
const TABLE = countingNpy(ROWS, WIDTH);
const rowRead = (id, rows = 1) => [DATA_START + id * ROW_BYTES, rows * ROW_BYTES];
const spread = (length, first = 0) => Array.from({ length }, (_, i) => first + i * 100);
const wg = await init();

/** Opens the table. `beforeRead`, once set, may delay a read or fail it. */
async function openTable(t, options) {
  const { size, read, reads } = notingReader(TABLE);
  const opened = { reads, beforeRead: undefined };
  const source = {
    size,
    async read(offset, length) {
      await opened.beforeRead?.();
      return read(offset, length);
    },
  };
  const file = await wg.open(source, options);
  reads.length = 0;
  t.after(async () => {
    await file.close();
    assert.equal(wg.memoryUsage().used, 0);
  });
  const lookUp = async (ids) =>
    assert.deepEqual((await file.embeddingLookup('array', ids)).data, countingRows(ids, WIDTH));
  return Object.assign(opened, { file, lookUp });
}

function temporaryPath(t) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'wasm-gather-'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return join(folder, 'table.npy');
}

test('each row is read once, and near rows together', async (t) => {
  const { file, reads, lookUp } = await openTable(t);
  await lookUp([500, 109, 100, 500, 101, 119]);
  assert.deepEqual(reads, [rowRead(100, 10), rowRead(119), rowRead(500)]);
  assert.equal(file.bytesRead, 32768 + 12 * ROW_BYTES);
});

test('many ids in any order find their rows', async () => {
  const file = await wg.open(countingNpy(70_000, 1));
  const ids = Array.from({ length: 50_000 }, (_, i) => (i * i * 31) % 70_000);
  assert.deepEqual((await file.embeddingLookup('array', ids)).data, Float32Array.from(ids));
  await file.close();
});

test('a bag reads neither its padding nor ids that are left out', async (t) => {
  const { file, reads } = await openTable(t);
  const options = { paddingIndex: -1, outOfBounds: 'zero' };
  const { data } = await file.embeddingBag('array', [[ROWS - 1, 7, ROWS]], options);
  assert.deepEqual(data, countingRows([7], WIDTH));
  assert.deepEqual(reads, [rowRead(7)]);
});

test('bad arguments are refused before any read', async (t) => {
  const { file, reads } = await openTable(t);
  const refused = (call, code, message) => assert.rejects(call, { code, message });
  await refused(
    file.embeddingLookup('array', [1, ROWS]),
    'INDEX_OUT_OF_BOUNDS',
    /8192 at position 1 .* 8192 rows/,
  );
  await refused(
    file.embeddingLookup('array', BigInt64Array.of(2n ** 32n + 1n)),
    'INDEX_OUT_OF_BOUNDS',
    /4294967297/,
  );
  await refused(file.embeddingLookup('array', [1.5]), 'INVALID_ARGUMENT', /1\.5/);
  await refused(file.embeddingLookup('array', [1], { axis: 1 }), 'INVALID_ARGUMENT', /"axis"/);
  await refused(
    file.embeddingBag('array', [[1]], { paddingIndex: ROWS }),
    'INVALID_ARGUMENT',
    /8192 rows/,
  );
  await refused(file.embeddingBag('array', [[1]], { weights: [[2]] }), 'INVALID_ARGUMENT', /sum/);
  await refused(
    file.embeddingLookup('tabel', [1]),
    'INVALID_ARGUMENT',
    /"tabel"; the file has 1: "array"/,
  );
  await refused(file.load(0), 'INVALID_ARGUMENT', /must be a string/);
  const ids = new Int32Array(WIDTH);
  for (const [out, message] of [
    [new Float32Array(3), /out is float32 \[3\], but the result is/],
    [{ shape: [1, WIDTH], data: new Float32Array(3) }, /its data has 12/],
    [{ shape: [1, WIDTH], data: new Float32Array(ids.buffer) }, /out overlaps the indices/],
  ]) {
    await refused(
      file.embeddingLookup('array', ids.subarray(0, 1), { out }),
      'INVALID_ARGUMENT',
      message,
    );
  }
  assert.deepEqual(reads, []);
});

test('without a name, a file of several tensors suggests its largest', async () => {
  const file = await wg.open(new URL('../fixtures/files/mixed.gguf', import.meta.url));
  await assert.rejects(file.load(), {
    code: 'INVALID_ARGUMENT',
    message: /has 4: "token_embd.weight", /,
  });
  await file.close();
});

test('the cache keeps the latest rows, within its bytes', async (t) => {
  const { reads, lookUp } = await openTable(t, { cacheBytes: 3.5 * ROW_BYTES });
  for (const id of [100, 200, 300, 100, 400, 100, 300, 200]) await lookUp([id]);
  assert.deepEqual(
    reads,
    [100, 200, 300, 400, 200].map((id) => rowRead(id)),
  );
  await lookUp([200, 201]);
  assert.deepEqual(reads.slice(5), [rowRead(201)]);
});

test('a call with more rows than the cache holds adds those that fit', async (t) => {
  const { reads, lookUp } = await openTable(t, { cacheBytes: 3.5 * ROW_BYTES });
  for (const first of [0, 1000, 2000]) {
    await lookUp(spread(10, first));
    reads.length = 0;
    await lookUp(spread(4, first));
    assert.deepEqual(reads, [rowRead(first + 300)]);
  }
});

test('a synchronous read may reuse its buffer', async () => {
  const buffer = new Uint8Array(1 << 20);
  const read = (offset, length) => {
    buffer.set(TABLE.subarray(offset, offset + length));
    return buffer.subarray(0, length);
  };
  const file = await wg.open({ size: TABLE.length, read });
  const { data } = await file.embeddingLookup('array', spread(20));
  assert.deepEqual(data, countingRows(spread(20), WIDTH));
  const loading = file.load({ onProgress: () => assert(loading) });
  const table = await loading;
  assert(table.data.every((value, i) => value === i));
  table.dispose();
  await file.close();
});

test('an asynchronous read that reuses its buffer is refused, unless reads go one by one', async () => {
  // The second takes a new buffer when rows follow the header, so its first rows look innocent.
  for (const fits of [(buffer, length) => buffer.length >= length, (b, n) => b.length === n]) {
    let buffer = new Uint8Array();
    async function read(offset, length) {
      if (!fits(buffer, length)) buffer = new Uint8Array(length);
      buffer.set(TABLE.subarray(offset, offset + length));
      for (let wait = offset >> 16; wait > 0; wait--) await tick();
      return buffer.subarray(0, length);
    }
    const file = await wg.open({ size: TABLE.length, read });
    const refusal = { code: 'INVALID_ARGUMENT', message: /one buffer .* concurrency: 1/ };
    await Promise.all(
      spread(2, 100).map((id) => assert.rejects(file.embeddingLookup('array', [id]), refusal)),
    );
    const inTurn = await wg.open({ size: TABLE.length, read }, { concurrency: 1 });
    const { data } = await inTurn.embeddingLookup('array', spread(5));
    assert.deepEqual(data, countingRows(spread(5), WIDTH));
    await Promise.all([file.close(), inTurn.close()]);
  }
});

test('asynchronous reads may give neighbouring views of one pool', async () => {
  const pool = new Uint8Array(1 << 20);
  let used = 0;
  async function read(offset, length) {
    const bytes = pool.subarray(used, used + length);
    used += length;
    bytes.set(TABLE.subarray(offset, offset + length));
    for (let wait = offset % 7; wait > 0; wait--) await tick();
    return bytes;
  }
  const file = await wg.open({ size: TABLE.length, read });
  const { data } = await file.embeddingLookup('array', spread(20));
  assert.deepEqual(data, countingRows(spread(20), WIDTH));
  await file.close();
});

test('aborted reads keep their turns until they return', async (t) => {
  const table = await openTable(t);
  const held = [];
  table.beforeRead = () => new Promise((resolve) => held.push(resolve));
  for (let round = 0; round < 5; round++) {
    const controller = new AbortController();
    const call = table.file.embeddingLookup('array', spread(20), { signal: controller.signal });
    await tick();
    controller.abort();
    await assert.rejects(call, { code: 'ABORTED' });
  }
  assert.equal(held.length, 6);
  table.beforeRead = undefined;
  for (const release of held) release();
  await table.lookUp(spread(20));
});

test('out outlasts the growth of its memory, and a transfer is an error', async () => {
  const [own, other] = [await init(), await init()];
  const file = await own.open(TABLE);
  const ids = Array.from({ length: 2000 }, (_, i) => i);
  const shape = [ids.length, WIDTH];
  const resident = own.empty('float32', shape);
  const { data } = resident;
  await file.embeddingLookup('array', ids, { out: { shape, data } });
  assert.equal(data.length, 0, 'memory has grown');
  assert.deepEqual(resident.data, countingRows(ids, WIDTH));

  const foreign = other.empty('float32', shape);
  const filling = file.embeddingLookup('array', ids, { out: foreign });
  other.empty('uint8', [1 << 24]);
  assert.deepEqual((await filling).data, countingRows(ids, WIDTH));

  const out = { shape, data: new Float32Array(ids.length * WIDTH) };
  const failing = file.embeddingLookup('array', ids, { out });
  structuredClone(out.data, { transfer: [out.data.buffer] });
  await assert.rejects(failing, { code: 'INVALID_ARGUMENT', message: /out is a detached view/ });
  await file.close();
});

test('an out that is disposed or shrunk during a call is refused, and nothing is written', async (t) => {
  const { file } = await openTable(t);
  const shape = [2, WIDTH];
  const asGiven = [(tensor) => tensor, ({ data }) => ({ shape, data: data.subarray(0) })];
  for (const owner of [wg, await init()]) {
    for (const give of asGiven) {
      const tensor = owner.empty('float32', shape);
      const call = file.embeddingLookup('array', [3, 4], { out: give(tensor) });
      tensor.dispose();
      const successor = owner.empty('float32', shape);
      await assert.rejects(call, { code: 'INVALID_ARGUMENT', message: /out was disposed/ });
      assert(successor.data.every((value) => value === 0));
      successor.dispose();
    }
  }

  const buffer = new ArrayBuffer(2 * ROW_BYTES, { maxByteLength: 2 * ROW_BYTES });
  const out = { shape, data: new Float32Array(buffer) };
  const call = file.embeddingLookup('array', [3, 4], { out });
  buffer.resize(ROW_BYTES);
  await assert.rejects(call, { code: 'INVALID_ARGUMENT', message: /out: .* its data has 1024/ });
});

test("out may not overlap a plain table's scales or zero points", () => {
  const quant = { scale: Float32Array.of(1, 2), zeroPoint: Int32Array.of(3, 4), axis: 0 };
  const table = { shape: [2, 2], data: Int8Array.of(1, 2, 3, 4), quant };
  for (const field of ['scale', 'zeroPoint']) {
    const out = { shape: [1, 2], data: new Float32Array(quant[field].buffer) };
    assert.throws(() => wg.embeddingLookup(table, [1], { out }), {
      code: 'INVALID_ARGUMENT',
      message: new RegExp(`out overlaps the params.quant.${field}`),
    });
  }
});

test('cacheBytes 0 keeps nothing', async (t) => {
  const { reads, lookUp } = await openTable(t, { cacheBytes: 0 });
  await lookUp([5]);
  await lookUp([5]);
  assert.deepEqual(reads, [rowRead(5), rowRead(5)]);
});

test('overlapping calls share six reads at a time, while memory grows', async (t) => {
  const table = await openTable(t);
  let [active, most] = [0, 0];
  table.beforeRead = async () => {
    most = Math.max(most, ++active);
    await tick();
    wg.empty('uint8', [wg.memoryUsage().reserved % 2 ** 24]).dispose();
    active--;
  };
  await Promise.all([0, 20, 40, 60].map((first) => table.lookUp(spread(20, first))));
  assert.equal(most, 6);
});

test('ids, offsets and weights are copied before the first wait', async (t) => {
  const { file } = await openTable(t);
  const [ids, offsets, weights] = [
    wg.tensor(Int32Array.of(3, 900)),
    Int32Array.of(0, 1),
    wg.tensor(Float32Array.of(1, 1)),
  ];
  const bags = file.embeddingBag('array', ids, { offsets, weights, mode: 'sum' });
  for (const array of [ids.data, offsets, weights.data]) array.fill(0);
  ids.dispose();
  weights.dispose();
  assert.deepEqual((await bags).data, countingRows([3, 900], WIDTH));
});

test('out is filled, or untouched after a failure', async (t) => {
  const table = await openTable(t);
  const out = wg.empty('float32', [2, WIDTH]);
  assert.equal(await table.file.embeddingLookup('array', [9, 4], { out }), out);
  table.beforeRead = () => Promise.reject(new Error('gone'));
  await assert.rejects(table.file.embeddingLookup('array', [4, 500], { out }), {
    code: 'IO_ERROR',
  });
  assert.deepEqual(out.data, countingRows([9, 4], WIDTH));
  out.dispose();
  table.beforeRead = undefined;
  await table.lookUp([4, 500]);
});

test('load streams in small reads, into one copy, and reports its progress', async () => {
  const fresh = await init();
  const source = notingReader(TABLE);
  const reports = [];
  const table = await (await fresh.open(source)).load({
    onProgress: (report) => reports.push(report),
  });
  const total = ROWS * ROW_BYTES;
  assert(table.data.every((value, i) => value === i));
  assert(source.reads.every(([, length]) => length <= 2 ** 20));
  assert(fresh.memoryUsage().reserved < total + 2 ** 20);
  assert.deepEqual(
    reports,
    Array.from({ length: 8 }, (_, i) => ({ loaded: (i + 1) * 2 ** 20, total })),
  );
});

test("an error in onProgress is the caller's own", async (t) => {
  const { file } = await openTable(t);
  const mine = new RangeError('mine');
  const onProgress = () => {
    throw mine;
  };
  await assert.rejects(file.load('array', { onProgress }), mine);
});

test('a signal ends calls whose reads never return, and the file stays usable', async (t) => {
  const table = await openTable(t);
  const controller = new AbortController();
  const { signal } = controller;
  table.beforeRead = () => new Promise(() => {});
  const calls = [
    table.file.load('array', { signal }),
    ...spread(20).map((id) => table.file.embeddingLookup('array', [id], { signal })),
  ];
  await tick();
  assert.equal(getEventListeners(signal, 'abort').length, 1);
  controller.abort(new Error('enough'));
  await Promise.all(
    calls.map((call) => assert.rejects(call, { code: 'ABORTED', cause: signal.reason })),
  );
  assert.equal(getEventListeners(signal, 'abort').length, 0);
  await assert.rejects(wg.open(TABLE, { signal }), { code: 'ABORTED' });
  table.beforeRead = undefined;
  await table.lookUp(spread(20));
});

test('a read that returns after its call was aborted writes nothing', async (t) => {
  const table = await openTable(t);
  const controller = new AbortController();
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  table.beforeRead = () => held;
  const load = table.file.load('array', { signal: controller.signal });
  await tick();
  controller.abort();
  await assert.rejects(load, { code: 'ABORTED' });
  const inItsPlace = wg.empty('float32', [ROWS, WIDTH]);
  release();
  await tick();
  assert(table.reads.length > 0 && inItsPlace.data.every((value) => value === 0));
  inItsPlace.dispose();
});

test('closing fails the calls under way and later ones, and keeps loaded tensors', async (t) => {
  const table = await openTable(t);
  const loaded = await table.file.load();
  table.beforeRead = () => new Promise(() => {});
  const closed = { code: 'INVALID_ARGUMENT', message: /closed/ };
  const pending = assert.rejects(table.lookUp([1]), closed);
  await table.file[Symbol.asyncDispose]();
  await pending;
  await assert.rejects(table.file.load(), closed);
  assert.equal(loaded.data[1000], 1000);
  loaded.dispose();
});

test('offsets do not wrap at 32 bits', async () => {
  const source = notingReader(npyHeader('|i1', [70_000, 65_536]), DATA_START + 70_000 * 65_536);
  const file = await wg.open(source);
  await file.embeddingLookup('array', [65_537]);
  assert.deepEqual(source.reads.slice(1), [[DATA_START + 4_295_032_832, 65_536]]);
  await assert.rejects(file.load(), { code: 'OUT_OF_MEMORY', message: /under 2 GiB/ });
  await file.close();
});

test('a table may have more than 2^32 rows', async () => {
  const source = notingReader(npyHeader('|u1', [2 ** 40, 2]), DATA_START + 2 ** 41);
  const file = await wg.open(source);
  await file.embeddingBag('array', [[2 ** 35, -1, -2]], {
    wrapNegative: true,
    paddingIndex: 2 ** 40 - 2,
  });
  assert.deepEqual(source.reads.slice(1), [
    [DATA_START + 2 ** 36, 2],
    [DATA_START + 2 ** 41 - 2, 2],
  ]);
  await file.close();
});

test('100 rows of a sparse 10 GB table take under 1 MB of reads and 32 MB of memory', async (t) => {
  const [rows, width] = [3_300_000, 768];
  const ids = Array.from({ length: 100 }, (_, i) => rows - 1 - ((i * 1_234_577) % rows));
  const rowOf = (id) => Float32Array.from({ length: width }, (_, i) => id + i);
  const path = temporaryPath(t);
  const descriptor = fs.openSync(path, 'w');
  fs.writeSync(descriptor, npyHeader('<f4', [rows, width]));
  for (const id of ids)
    fs.writeSync(descriptor, rowOf(id), 0, width * 4, DATA_START + id * width * 4);
  fs.closeSync(descriptor);

  const fresh = await init();
  const file = await fresh.open(path);
  const { data } = await file.embeddingLookup('array', ids);
  await file.close();
  assert(file.size > 1e10 && ids.some((id) => id * width * 4 > 2 ** 32));
  assert.deepEqual(data, Float32Array.from(ids.flatMap((id) => [...rowOf(id)])));
  const { reserved } = fresh.memoryUsage();
  t.diagnostic(`${file.bytesRead} bytes read, ${reserved} of linear memory`);
  assert(file.bytesRead < 1e6 && reserved < 32e6);
});
