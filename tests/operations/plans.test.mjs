import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'wasm-gather';

const wg = await init();
const table = { shape: [3, 2], data: Float32Array.of(1, 2, 3, 4, 5, 6) };
const check = (result, shape, values) =>
  assert.deepEqual([result.shape, [...result.data]], [shape, values]);
const invalid = (message) => ({ code: 'INVALID_ARGUMENT', message });

test('a plan reuses its result, and by default its last indices', () => {
  const plan = wg.prepare('gather', table, [[2], [0]]);
  assert.deepEqual(plan.output, { dtype: 'float32', shape: [2, 1, 2] });
  const result = plan.run();
  check(result, [2, 1, 2], [5, 6, 1, 2]);
  assert.equal(plan.run(Int32Array.of(1, 1)), result);
  check(plan.run(), [2, 1, 2], [3, 4, 3, 4]);
  check(plan.run([[0], [2]]), [2, 1, 2], [1, 2, 5, 6]);
});

test('indices of another type or shape are refused, and so are bad ones, with the result intact', () => {
  const plan = wg.prepare('gather', table, [2, 0]);
  const result = plan.run();
  assert.throws(() => plan.run(Int32Array.of(1)), invalid(/are \[1\], but the plan is for \[2\]/));
  assert.throws(
    () => plan.run(Int16Array.of(1, 1)),
    invalid(/are int16, but the plan is for int32/),
  );
  assert.throws(() => plan.run([0, 0], { offsets: [0] }), invalid(/no option "offsets"/));
  assert.throws(
    () => plan.run([0, 2 ** 32]),
    invalid(/4294967296 at position 1 does not fit int32/),
  );
  check(plan.run(), [2, 2], [5, 6, 1, 2]);
  assert.throws(() => plan.run(Int32Array.of(0, 3)), { code: 'INDEX_OUT_OF_BOUNDS' });
  check(result, [2, 2], [5, 6, 1, 2]);
  check(plan.run(), [2, 2], [5, 6, 1, 2]);
});

test('numbers take the planned index type', () => {
  check(wg.prepare('gather', table, BigInt64Array.of(0n)).run([2]), [1, 2], [5, 6]);
});

test('resident indices are read again on each run, and never written', () => {
  const ids = wg.tensor(Int32Array.of(0));
  const plan = wg.prepare('gather', table, ids);
  ids.data[0] = 1;
  check(plan.run(), [1, 2], [3, 4]);
  check(plan.run(Int32Array.of(2)), [1, 2], [5, 6]);
  assert.equal(ids.data[0], 1);
});

test('a plan keeps its table alive, and frees everything with itself', async () => {
  const own = await init();
  const resident = own.tensor(table);
  const plan = own.prepare('embeddingLookup', resident, [1]);
  resident.dispose();
  own.tensor(new Float32Array(6).fill(-1)).dispose();
  plan.run().dispose();
  const result = plan.run();
  check(result, [1, 2], [3, 4]);
  plan.dispose();
  plan.dispose();
  assert.equal(own.memoryUsage().used, 0);
  assert.throws(() => plan.run(), invalid(/plan has been disposed/));
  assert.throws(() => result.data, invalid(/disposed/));
});

test('a lookup plan takes fewer ids, in any shape', () => {
  const plan = wg.prepare('embeddingLookup', table, [
    [0, 0],
    [0, 0],
  ]);
  check(plan.run(Int32Array.of(2)), [1, 2], [5, 6]);
  check(plan.run([]), [0, 2], []);
  check(plan.run([[1], [0]]), [2, 1, 2], [3, 4, 1, 2]);
  check(plan.run(Int32Array.of(2, 2, 1, 1)), [2, 2, 2], [5, 6, 5, 6, 3, 4, 3, 4]);
  assert.throws(
    () => plan.run(new Int32Array(5)),
    invalid(/5 indices are more than the 4 planned/),
  );
});

test('the scales of a raw lookup follow its ids', () => {
  const quant = { axis: 0, scale: Float32Array.of(1, 2, 4), min: -0.1, max: 0.3 };
  const plan = wg.prepare(
    'embeddingLookup',
    { shape: [3, 1], data: new Int8Array(3), quant },
    [0, 0, 0],
    { dequantize: false },
  );
  assert.deepEqual(plan.run([2, 1]).quant, { ...quant, scale: Float32Array.of(4, 2) });
});

test('a bag plan takes fewer ids and bags, in every form, without allocating', () => {
  const plan = wg.prepare(
    'embeddingBag',
    table,
    { shape: [3, 2], data: new Int32Array(6) },
    { mode: 'sum' },
  );
  const before = wg.memoryUsage();
  check(plan.run(Int32Array.of(0, 1, 2, 2)), [2, 2], [4, 6, 10, 12]);
  check(plan.run([[2], [], [0, 1, 1]]), [3, 2], [5, 6, 0, 0, 7, 10]);
  const inputs = { offsets: BigInt64Array.of(0n, 5n), weights: [1, 0, 0, 0, 1, 3] };
  check(plan.run(Int32Array.of(0, 0, 0, 0, 1, 2), inputs), [2, 2], [4, 6, 15, 18]);
  check(plan.run(), [2, 2], [4, 6, 15, 18]);
  check(plan.run(Int32Array.of(0, 0, 1, 1, 2, 2)), [3, 2], [2, 4, 6, 8, 10, 12]);
  assert.throws(
    () => plan.run([[0], [0], [0], [0]]),
    invalid(/4 bags are more than the 3 planned/),
  );
  assert.deepEqual(wg.memoryUsage(), before);
});

test('new ids take the offsets and weights of prepare, whatever was run in between', () => {
  const options = { mode: 'sum', offsets: [0, 1, 3], includeLastOffset: true, weights: [2, 1, 1] };
  const plan = wg.prepare('embeddingBag', table, [0, 0, 0], options);
  check(plan.run(Int32Array.of(2, 0, 1)), [2, 2], [10, 12, 4, 6]);
  check(plan.run([[1]], { weights: [[-1]] }), [1, 2], [-3, -4]);
  assert.throws(() => plan.run([1, 1], { offsets: [0, 2] }), invalid(/3 weights for 2 ids/));
  check(plan.run(Int32Array.of(2, 0, 1)), [2, 2], [10, 12, 4, 6]);
});

test('a run without ids repeats the last that succeeded, with its offsets and weights', () => {
  const plan = wg.prepare(
    'embeddingBag',
    table,
    [
      [0, 0],
      [0, 0],
    ],
    { mode: 'sum' },
  );
  const [ids, weights] = [wg.tensor(Int32Array.of(0, 1, 2)), wg.tensor(Float32Array.of(1, 1, 2))];
  check(plan.run(ids, { offsets: [0, 2], weights }), [2, 2], [4, 6, 10, 12]);
  for (const id of [7, 8]) {
    assert.throws(() => plan.run([id], { offsets: [0], weights: [5] }), {
      code: 'INDEX_OUT_OF_BOUNDS',
    });
  }
  weights.data[2] = 3;
  ids.dispose();
  check(plan.run(), [2, 2], [4, 6, 15, 18]);
  check(plan.run(undefined, { weights: [0, 1, 0] }), [2, 2], [3, 4, 0, 0]);
});

test('a run that would need more scales than planned is refused, not allocated for', () => {
  const codes = { shape: [1, 8, 1], data: new Int8Array(8), quant: { axis: 0, scale: [1] } };
  const plan = wg.prepare('embeddingLookup', codes, [0, 0], { dequantize: false });
  assert.throws(() => plan.run([[0], [0]]), invalid(/more scales than were planned/));
});

test('an NNAPI plan gives the lowest API level', () => {
  const signed = { data: new Int8Array(1), quant: { scale: 1 } };
  assert.deepEqual(
    [table, signed].map((input) => wg.prepare('nnapiGather', input, [0]).minApiLevel),
    [29, 30],
  );
});

test("a plan notices when its table's quantisation is overwritten", () => {
  const data = Int8Array.of(1, 2);
  const resident = wg.tensor({ shape: [2, 1], data, quant: { axis: 0, scale: [1, 2] } });
  const plan = wg.prepare('embeddingLookup', resident, [1]);
  wg.gather({ shape: [2, 1], data }, [0, 1], { out: resident });
  assert.throws(() => plan.run(), invalid(/not quantised as they were/));
});
