// Arguments in the less usual forms that JavaScript allows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import vm from 'node:vm';
import { init } from 'wasm-gather';
import { foldConstants } from 'wasm-gather/fold';
import { countingNpy } from '../support/file-writers.mjs';

const wg = await init();
const table = { shape: [3, 2], data: Float32Array.of(1, 2, 3, 4, 5, 6) };
const values = (result) => [...result.data];

test('ids and offsets may be uint16, as token files keep them', async () => {
  const file = await wg.open(countingNpy(3, 2, 1));
  const of = (...ids) => Uint16Array.from(ids);
  const plan = wg.prepare('embeddingBag', table, of(0, 0), { offsets: of(0, 0) });
  assert.deepEqual(values(wg.gather(table, of(2, 0))), [5, 6, 1, 2]);
  assert.deepEqual(values(plan.run(of(2, 0), { offsets: of(0, 1) })), [5, 6, 1, 2]);
  assert.deepEqual(values(plan.run([1], { offsets: [0] })), [3, 4]);
  assert.deepEqual(values(await file.embeddingLookup(undefined, of(2, 0))), [5, 6, 1, 2]);
});

test('a large unsigned id is not taken for a negative one', () => {
  const long = Int32Array.from({ length: 65536 }, (_, i) => i);
  assert.deepEqual(values(wg.gather(long, Uint16Array.of(65535, 50256))), [65535, 50256]);
  for (const ids of [Uint16Array.of(65535), Uint32Array.of(2 ** 32 - 1)]) {
    assert.throws(() => wg.gather(table, ids, { wrapNegative: true }), {
      code: 'INDEX_OUT_OF_BOUNDS',
    });
  }
});

test('nested arrays past the size limit are refused before any value is read', () => {
  const unread = new Proxy(Array(30_000).fill(0), {
    get: (list, key) => (key === '1' ? assert.fail('a value was read') : list[key]),
  });
  const huge = Array(30_000).fill(unread);
  const calls = [
    () => wg.gather(table, huge),
    () => wg.gather(table, Array(100_000).fill(Array(100_000).fill([]))),
    () => wg.embeddingBag(table, [[0], ...huge]),
    () => wg.embeddingBag(table, [0], { offsets: huge }),
    () => wg.embeddingBag(table, [0], { offsets: [0], mode: 'sum', weights: huge }),
  ];
  for (const call of calls) assert.throws(call, { code: 'OUT_OF_MEMORY', message: /2 GiB/ });
});

test('nested ids within the limit take no room on the JavaScript heap', () => {
  const ids = Array(2000).fill(new Int32Array(4000));
  const before = process.memoryUsage().heapUsed;
  assert.deepEqual(wg.gather(Int8Array.of(7), ids).shape, [2000, 4000]);
  assert.ok(process.memoryUsage().heapUsed - before < 16 * 2 ** 20);
});

test('a view that its buffer has shrunk away from does not pass for an empty one', () => {
  const buffer = new ArrayBuffer(24, { maxByteLength: 24 });
  const ids = new Int32Array(buffer, 8, 2);
  buffer.resize(4);
  for (const given of [ids, [ids], { data: ids }]) {
    assert.throws(() => wg.embeddingBag(table, given), { message: /detached view/ });
  }
});

test('arrays and buffers of another realm are taken', async () => {
  const foreign = vm.runInNewContext(`({
    shape: [2, 1], data: Int8Array.of(3, 5),
    quant: { axis: 0, scale: Float32Array.of(1, 2), zeroPoint: Int32Array.of(0, 1) },
  })`);
  const ids = vm.runInNewContext('Int32Array.of(1)');
  assert.deepEqual(wg.embeddingLookup(foreign, ids).data, Float32Array.of(8));
  await assert.rejects(foldConstants(vm.runInNewContext('new ArrayBuffer(64)')), {
    code: 'BAD_FILE',
  });
});

test('a Proxy of a resident tensor is named as the cause', () => {
  assert.throws(() => wg.gather(new Proxy(wg.tensor(table), {}), [1]), {
    code: 'INVALID_ARGUMENT',
    message: /params is a Proxy of a resident tensor/,
  });
});

test('quant.bias is added after scaling, and goes with raw rows', () => {
  const quant = { axis: 0, scale: Float32Array.of(2, 3), bias: Float32Array.of(0.5, -1) };
  const codes = { shape: [2, 2], data: Uint8Array.of(1, 2, 3, 4), quant };
  for (const each of [codes, wg.tensor(codes)]) {
    assert.deepEqual(values(wg.embeddingLookup(each, [1, 0])), [8, 11, 2.5, 4.5]);
    const raw = wg.gather(each, [1]).quant;
    assert.deepEqual(raw, { axis: 0, scale: Float32Array.of(3), bias: Float32Array.of(-1) });
  }
  const single = { scale: 0.1, bias: 0.3 };
  assert.deepEqual(wg.tensor({ ...codes, quant: single }).toPlain().quant, single);
  assert.throws(() => wg.tensor({ ...codes, quant: { ...quant, bias: [1] } }), /bias has 1 values/);
});

test('float8 takes a scale', () => {
  const data = Uint8Array.of(0x38, 0xc4); // 1 and -3
  const eights = { dtype: 'float8_e4m3fn', shape: [1, 2], data, quant: { scale: 0.5 } };
  assert.deepEqual(values(wg.embeddingLookup(eights, 0)), [0.5, -1.5]);
});

test('an array as quant.min or quant.max points to quant.bias', () => {
  for (const field of ['min', 'max']) {
    const quant = { axis: 0, scale: [1, 2], [field]: Float32Array.of(3, 4) };
    assert.throws(() => wg.tensor({ data: new Uint8Array(2), quant }), {
      code: 'INVALID_ARGUMENT',
      message: /quant\.bias/,
    });
  }
});
