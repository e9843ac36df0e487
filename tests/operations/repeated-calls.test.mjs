// A call that is like an earlier one reuses its plan and memory, and nothing else of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'wasm-gather';

const wg = await init();
const plain = { shape: [3, 2], data: Float32Array.of(1, 2, 3, 4, 5, 6) };
const values = (result) => [...result.data];

/** An instance that notes the exports that are called. */
async function watched() {
  const own = await init();
  const called = [];
  own.runtime.abi = Object.fromEntries(
    Object.entries(own.runtime.abi).map(([name, value]) => [
      name,
      typeof value === 'function' ? (...args) => called.push(name) && value(...args) : value,
    ]),
  );
  return [own, called];
}

test('a repeated call neither plans nor allocates', async () => {
  const [own, called] = await watched();
  const [resident, out] = [own.tensor(plain), own.empty('float32', [1, 2])];
  const calls = (id) => [
    own.embeddingLookup(resident, [id]),
    own.embeddingLookup({ ...plain }, Int32Array.of(id)),
    own.gather(resident, [id], { axis: 0, out }),
    own.embeddingBag(resident, [id], { offsets: [0], mode: 'sum' }),
  ];
  const making = () => called.splice(0).filter((name) => /new|outline|^plan_[eg]/.test(name));
  calls(0);
  assert.notDeepEqual(making(), []);
  assert.deepEqual(calls(2).map(values), Array(4).fill([5, 6]));
  assert.deepEqual(making(), []);
});

test('results of repeated calls share nothing', () => {
  for (const table of [plain, wg.tensor(plain)]) {
    const first = wg.gather(table, [0]);
    first.shape.push(1);
    assert.deepEqual(
      [wg.gather(table, [1]).shape, values(first)],
      [
        [1, 2],
        [1, 2],
      ],
    );
  }
});

test('a call that differs in anything but values is planned afresh', () => {
  const table = wg.tensor(plain);
  const options = { axis: 0 };
  assert.deepEqual(values(wg.gather(table, [1], options)), [3, 4]);
  options.axis = 1;
  assert.deepEqual(values(wg.gather(table, [1], options)), [2, 4, 6]);
  assert.deepEqual(wg.gather(table, [[1]], options).shape, [3, 1, 1]);
  assert.deepEqual(values(wg.gather(table, [5], { ...options, outOfBounds: 'zero' })), [0, 0, 0]);
  assert.throws(() => wg.gather(table, [5], options), { code: 'INDEX_OUT_OF_BOUNDS' });

  const slices = { offsetDims: [0, 1], collapsedSliceDims: [], startIndexMap: [0] };
  Object.assign(slices, { indexVectorDim: 0, sliceSizes: [1, 1] });
  assert.deepEqual(values(wg.stablehloGather(table, [1], slices)), [3]);
  slices.sliceSizes[1] = 2;
  assert.deepEqual(values(wg.stablehloGather(table, [1], slices)), [3, 4]);

  const codes = { shape: [1, 1], data: Int8Array.of(4) };
  const decoded = (quant) => wg.embeddingLookup({ ...codes, quant }, 0).data[0];
  const quants = [undefined, { scale: 2 }, { scale: 2, zeroPoint: 1 }, { scale: 2, bias: 1 }];
  assert.deepEqual(quants.map(decoded), [4, 8, 6, 9]);
});

test('a table that is overwritten or reshaped is planned afresh', () => {
  const codes = { shape: [2, 1], data: Int8Array.of(1, 2) };
  const table = wg.tensor({ ...codes, quant: { axis: 0, scale: [1, 2] } });
  assert.deepEqual(wg.embeddingLookup(table, [1]).data, Float32Array.of(4));
  wg.gather(codes, [0, 1], { out: table });
  assert.deepEqual(wg.embeddingLookup(table, [1]).data, Int8Array.of(2));

  const plan = wg.prepare('embeddingLookup', plain, [0, 0]);
  assert.deepEqual(values(wg.gather(plan.run([2, 1]), [1])), [3, 4]);
  assert.throws(() => wg.gather(plan.run([2]), [1]), { code: 'INDEX_OUT_OF_BOUNDS' });
});

test('the memory of a disposed table serves the next one', async () => {
  const own = await init();
  const MIB = 2 ** 20;
  for (let i = 0; i < 10; i++) {
    const table = own.empty('int8', [1024, 8 * 1024]);
    own.embeddingLookup(table, [i]);
    table.dispose();
  }
  assert.ok(own.memoryUsage().reserved < 20 * MIB);
});

test('large results are not kept', async () => {
  const own = await init();
  const table = own.empty('int8', [1, 2 ** 20]);
  for (let count = 8; count > 0; count--) own.embeddingLookup(table, new Int32Array(count));
  assert.ok(own.memoryUsage().reserved < 12 * 2 ** 20);
});

test('a repeated call refuses what a first one does', async () => {
  const table = wg.tensor(Int32Array.of(1, 0));
  const out = wg.empty('int32', [2]);
  const again = (ids, into = out) => {
    wg.gather(table, Int32Array.of(0, 1), { out });
    return () => wg.gather(table, ids, { out: into });
  };
  assert.throws(again([0, 2]), { code: 'INDEX_OUT_OF_BOUNDS' });
  assert.throws(again([0, 0.5]), /position 1 is 0\.5/);
  assert.throws(again([0, 2 ** 32]), /index 4294967296/);
  assert.throws(again(Float32Array.of(0, 1)), { code: 'UNSUPPORTED_TYPE' });
  assert.throws(again({ shape: [2], data: new Int32Array(1) }), /its data has 4/);
  assert.throws(again({ dtype: 'uint32', shape: [2], data: new Int32Array(2) }), /not hold/);
  assert.throws(again(out.data), /out overlaps the indices/);
  assert.throws(again([0, 1], table), /out overlaps the params/);
  assert.throws(again([0, 1], wg.empty('int32', [1, 2])), /out is int32 \[1, 2\]/);
  assert.deepEqual(values(again([1, 0], (await init()).empty('int32', [2]))()), [0, 1]);
  const last = again([0, 1]);
  out.dispose();
  assert.throws(last, /out is a disposed tensor/);
});

test('a bare array is 1-D, whatever shape the last ids had', () => {
  const table = wg.tensor(plain);
  wg.gather(table, [[0, 1]]);
  assert.deepEqual(wg.gather(table, Int32Array.of(0, 1)).shape, [2, 2]);
});

test('a large new result of wide rows does not pass through linear memory', async () => {
  const own = await init();
  const [rows, width] = [50, 512];
  const data = new Float32Array(rows * width).map((_, i) => i + 1);
  const source = { shape: [rows, width], data };
  const resident = own.tensor(source);
  for (const table of [source, resident]) {
    for (const step of [7, 11]) {
      table.data[3] = -step;
      const ids = Int32Array.from({ length: 2000 }, (_, i) => (i * step) % (rows + 1));
      const expected = new Float32Array(ids.length * width);
      for (const [i, id] of ids.entries())
        expected.set(table.data.subarray(id * width, (id + 1) * width), i * width);
      assert.deepEqual(own.embeddingLookup(table, ids, { outOfBounds: 'zero' }), {
        dtype: 'float32',
        shape: [ids.length, width],
        data: expected,
      });
      own.embeddingLookup(table, new Int32Array(ids.length));
      assert.throws(() => own.embeddingLookup(table, ids), { code: 'INDEX_OUT_OF_BOUNDS' });
    }
  }
  resident.dispose();
  assert.throws(() => own.embeddingLookup(resident, new Int32Array(2000)), /disposed/);
  const { used, reserved } = own.memoryUsage();
  assert.deepEqual([used, reserved < 2 ** 20], [0, true]);
});
