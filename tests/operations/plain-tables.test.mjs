// A call on a plain table copies only what it takes. Its results are compared with those of the same
// table made resident, which properties.test.mjs compares with the reference.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { init } from 'wasm-gather';
import * as any from '../reference/arbitraries.mjs';
import { bytesOf } from '../reference/tensors.mjs';

const wg = await init();

function outcome(run) {
  try {
    const { dtype, shape, data, quant } = run();
    return { dtype, shape: [...shape], bytes: [...bytesOf(data)], quant };
  } catch (error) {
    if (error.name !== 'GatherError') throw error;
    return error.message;
  }
}

/** `nextIds` is called twice, so that the second call is served by what the first one kept. */
function agree(name, table, nextIds, options) {
  const resident = wg.tensor(table);
  for (const ids of [nextIds(), nextIds()]) {
    const expected = outcome(() => wg[name](resident, ids, options));
    assert.deepEqual(
      outcome(() => wg[name](table, ids, options)),
      expected,
    );
    if (typeof expected === 'string') continue;
    const out = wg.empty(expected.dtype, expected.shape);
    bytesOf(out.data).fill(0xa5);
    for (const each of [out.toPlain(), out]) {
      assert.deepEqual(
        outcome(() => wg[name](table, ids, { ...options, out: each })),
        expected,
      );
    }
    out.dispose();
  }
  resident.dispose();
}

function property(name, body) {
  test(name, () => {
    fc.assert(fc.property(fc.gen(), body), {
      seed: 1,
      numRuns: Number(process.env.PROPERTY_RUNS ?? 100),
    });
    assert.equal(wg.memoryUsage().used, 0);
  });
}

/** Long enough that a few of its rows are copied alone. */
const LONG = 1201;
const BLOCKS = { q4_0: [32, 18], q8_0: [32, 34], rowwise8: [5, 13], rowwise4: [6, 7] };

function tableOf(g, shape, forms) {
  if (any.sometimes(g, 3)) return any.tensorOf(g, any.oneOf(g, any.DTYPES), shape);
  const table = any.quantised(g, any.tensorOf(g, any.oneOf(g, any.QUANTISABLE), shape), forms);
  const { scale } = table.quant;
  if (any.sometimes(g, 3)) table.quant.bias = scale.map?.((x) => x - 1) ?? 0.1;
  if (any.sometimes(g, 6)) table.quant.zeroPoint = 1;
  return table;
}

function rowsOf(g) {
  if (!any.sometimes(g, 5)) {
    return tableOf(g, [LONG, ...any.shapeOf(g, 0, 1), any.dimOf(g, any.oneOf(g, [5, 40]))]);
  }
  const dtype = any.oneOf(g, Object.keys(BLOCKS));
  const [width, bytes] = BLOCKS[dtype];
  const { data } = any.tensorOf(g, 'uint8', [LONG * 2 * bytes]);
  return { dtype, shape: [LONG, 2, width], data: data.map((byte) => byte & 0x3f) };
}

const idsOf = (g, shape, lengthAt) => () => any.indicesOf(g, shape, lengthAt, 'int32');

property('gather on any axis', (g) => {
  const shape = any.shapeOf(g, 1, 3);
  const axis = any.between(g, 0, shape.length - 1);
  const batchDims = any.between(g, 0, axis);
  const ids = idsOf(g, [...shape.slice(0, batchDims), ...any.shapeOf(g, 0, 2)], () => LONG);
  agree('gather', tableOf(g, shape.with(axis, LONG)), ids, { axis, batchDims, ...any.policyOf(g) });
});

property('gatherND and gatherElements', (g) => {
  const shape = [LONG, any.dimOf(g), any.dimOf(g)];
  const table = tableOf(g, shape, ['tensor']);
  const length = any.between(g, 1, 3);
  const vectors = idsOf(g, [any.dimOf(g), length], (i) => shape[i % length]);
  agree('gatherND', table, vectors, any.policyOf(g));
  agree(
    'gatherElements',
    table,
    idsOf(g, shape.with(0, 1), () => LONG),
    any.policyOf(g),
  );
});

property('stablehloGather', (g) => {
  const shape = [LONG, any.between(g, 1, 9)];
  const starts = idsOf(g, [any.dimOf(g), 2], (i) => shape[i % 2]);
  const collapsed = any.sometimes(g, 3);
  agree('stablehloGather', tableOf(g, shape, ['tensor']), starts, {
    offsetDims: collapsed ? [1] : [1, 2],
    collapsedSliceDims: collapsed ? [0] : [],
    startIndexMap: any.oneOf(g, [
      [0, 1],
      [1, 0],
    ]),
    indexVectorDim: 1,
    sliceSizes: [any.between(g, 0, collapsed ? 1 : 3), any.between(g, 1, shape[1])],
  });
});

property('embeddingLookup', (g) => {
  const ids = idsOf(g, any.shapeOf(g, 0, 2), () => LONG);
  agree('embeddingLookup', rowsOf(g), ids, { dequantize: g(fc.boolean), ...any.policyOf(g) });
});

property('embeddingBag', (g) => {
  const flat = g(fc.boolean);
  const options = { mode: any.oneOf(g, ['mean', 'sum', 'max']), ...any.policyOf(g) };
  if (flat) options.offsets = [0, 2, 2];
  if (g(fc.boolean)) options.paddingIndex = 1;
  if (options.mode === 'sum') options.weights = [1, -2, 3, 0.5, 5, 6];
  const limit = any.oneOf(g, [3, LONG]);
  agree(
    'embeddingBag',
    rowsOf(g),
    idsOf(g, flat ? [6] : [2, 3], () => limit),
    options,
  );
});

test('a little of a large table leaves wasm memory small, in every operation', async () => {
  const own = await init();
  const shape = [20_000, 1001];
  const floats = { shape, data: new Float32Array(20_000 * 1001) };
  const codes = (quant) => ({ shape, data: new Int8Array(20_000 * 1001), quant });
  const perRow = codes({ axis: 0, scale: new Float32Array(20_000), zeroPoint: 3 });
  const blocked = {
    ...codes({ axis: 1, blockSize: 7, scale: new Float32Array(20_000 * 143) }),
    dtype: 'int4',
    data: new Uint8Array(10_000 * 1001),
  };
  const window = { offsetDims: [1, 2], collapsedSliceDims: [], startIndexMap: [0, 1] };
  for (const table of [floats, perRow, blocked]) {
    own.embeddingLookup(table, [19_999, 5]);
    own.embeddingLookup(table, []);
    own.embeddingBag(table, [[1, 2], [3]]);
    own.gather(table, [7]);
    own.gather(table, [7], { axis: 1 });
  }
  own.nnapiGather(floats, [7]);
  own.gatherND(floats, [[7, 9]]);
  own.gatherElements(floats, [[7, 9]]);
  own.stablehloGather(floats, [[7, 9]], { ...window, indexVectorDim: 1, sliceSizes: [4, 4] });
  assert.ok(own.memoryUsage().reserved < 2 ** 22, `${own.memoryUsage().reserved}`);
});

test('each call reads the table as it is then, and checks its lengths', () => {
  const quant = { axis: 0, scale: new Float32Array(100).fill(1) };
  const table = { shape: [100, 2], data: new Int8Array(200).fill(1), quant };
  assert.deepEqual([...wg.embeddingLookup(table, [9]).data], [1, 1]);
  [table.data[18], quant.scale[9]] = [2, 3];
  assert.deepEqual([...wg.embeddingLookup(table, [9]).data], [6, 3]);
  assert.throws(() => wg.embeddingLookup({ ...table, data: new Int8Array(20) }, [9]), /has 20/);
  quant.scale = quant.scale.subarray(1);
  assert.throws(() => wg.embeddingLookup(table, [9]), /scale has 99 values/);
});

/** Every code is 5, and row `i` has scale `i`, zero point `i % 4` and bias `-i`. */
function withLists(rows) {
  const list = (valueAt) => Array.from({ length: rows }, (_, i) => valueAt(i));
  const [scale, zeroPoint, bias] = [list((i) => i), list((i) => i % 4), list((i) => -i)];
  const data = new Int8Array(2 * rows).fill(5);
  return { shape: [rows, 2], data, quant: { axis: 0, scale, zeroPoint, bias } };
}

const decodedRows = (ids) => ids.flatMap((i) => Array(2).fill((5 - (i % 4)) * i - i));

test('scales, zero points and biases may be any lists of numbers', async () => {
  for (const [rows, convert] of [
    [LONG, (list) => list],
    [LONG, (list) => Float64Array.from(list)],
    [10, (list) => Int16Array.from(list)],
  ]) {
    const table = withLists(rows);
    for (const name of ['scale', 'zeroPoint', 'bias'])
      table.quant[name] = convert(table.quant[name]);
    const ids = [9, 2, 7, 7, 1, 4];
    const plan = wg.prepare('embeddingLookup', table, ids);
    const file = await wg.open(wg.save(table));
    for (const { data } of [
      wg.embeddingLookup(table, ids),
      wg.embeddingBag(table, ids, { offsets: [0, 1, 2, 3, 4, 5] }),
      plan.run().toPlain(),
      await file.embeddingLookup('array', ids),
    ]) {
      assert.deepEqual([...data], decodedRows(ids));
    }
    const { scores } = wg.nearest(table, [1, 0], { metric: 'dot', ids: [2, 9] });
    assert.deepEqual([...scores.data], [27, 4]);
    plan.dispose();
    await file.close();
  }
});

test('a value of a list is read only where it is used, and refused there if it is bad', () => {
  for (const [name, value, message] of [
    ['scale', '2', /\.quant\.scale is "2" at position 700/],
    ['bias', undefined, /\.quant\.bias is undefined at position 700/],
    ['zeroPoint', 0.5, /\.quant\.zeroPoint\[700\] must be an integer/],
    ['zeroPoint', 2 ** 31, /\.quant\.zeroPoint\[700\] 2147483648 is out of range/],
  ]) {
    const table = withLists(LONG);
    table.quant[name][700] = value;
    const out = { shape: [1, 2], data: Float32Array.of(-1, -1) };
    const { used } = wg.memoryUsage();
    for (const call of [
      (id) => wg.embeddingLookup(table, [id]),
      (id) => wg.embeddingBag(table, [[id]]),
      (id) => wg.nearest(table, [1, 0], { ids: [id] }),
    ]) {
      const before = call(699);
      assert.throws(() => call(700), { code: 'INVALID_ARGUMENT', message });
      assert.deepEqual(call(699), before);
    }
    for (const call of [
      () => wg.embeddingLookup(table, [700], { out }),
      () => wg.prepare('embeddingLookup', table, [1]),
      () => wg.tensor(table),
      () => wg.save(table),
    ]) {
      assert.throws(call, { code: 'INVALID_ARGUMENT', message });
    }
    assert.deepEqual([...out.data], [-1, -1]);
    assert.equal(wg.memoryUsage().used, used);
  }
});

test('a getter among the scales may use the instance, and grow its memory', async () => {
  const own = await init();
  const table = withLists(LONG);
  Object.defineProperty(table.quant.scale, 7, {
    get() {
      own.embeddingLookup(table, [1, 2, 3]);
      own.empty('uint8', [own.memoryUsage().reserved]);
      return 7;
    },
  });
  for (const ids of [
    [4, 5, 6],
    [6, 7, 8],
  ]) {
    assert.deepEqual([...own.embeddingLookup(table, ids).data], decodedRows(ids));
  }
});
