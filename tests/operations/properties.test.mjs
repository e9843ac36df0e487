// Every operation against the naive reference, on seeded random input, as a call and as a plan.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { init } from 'wasm-gather';
import * as any from '../reference/arbitraries.mjs';
import * as reference from '../reference/operations.mjs';
import {
  bitsOf,
  bytesOf,
  coordinates,
  decodedAt,
  quantAt,
  range,
  sizeOf,
  storedAt,
} from '../reference/tensors.mjs';

const wg = await init();

function property(name, body) {
  test(name, () => {
    const numRuns = Number(process.env.PROPERTY_RUNS ?? 1000);
    fc.assert(fc.property(fc.gen(), body), { seed: 1, numRuns });
    assert.equal(wg.memoryUsage().used, 0);
  });
}

function viaPlan(name, ...args) {
  const plan = wg.prepare(name, ...args);
  try {
    return plan.run().toPlain();
  } finally {
    plan.dispose();
  }
}

/** Runs both ways, and hands each result to `compare` unless the reference refuses an index. */
function agree(name, args, expect, compare) {
  const ways = [() => wg[name](...args), () => viaPlan(name, ...args)];
  const check = () => wg.check(name, { ...args[0], data: undefined }, ...args.slice(1));
  let expected;
  try {
    expected = expect();
  } catch (error) {
    if (!(error instanceof reference.OutOfBounds)) throw error;
    for (const way of [...ways, check]) assert.throws(way, { code: 'INDEX_OUT_OF_BOUNDS' });
    return;
  }
  for (const way of ways) {
    const result = way();
    compare(result, expected);
    assert.deepEqual(check(), { dtype: result.dtype, shape: result.shape });
  }
}

function checkRaw(name, specified, args) {
  const [params] = args;
  agree(
    name,
    args,
    () => specified(...args),
    (result, { shape, source }) => {
      assert.deepEqual([result.dtype, result.shape], [params.dtype, shape]);
      assert.equal(!result.quant, !params.quant);
      for (const at of coordinates(shape)) {
        const from = source(at);
        if (from === null) {
          assert.equal(params.quant ? decodedAt(result, at) : Number(storedAt(result, at)), 0);
          continue;
        }
        assert.equal(storedAt(result, at), storedAt(params, from));
        if (params.quant) assert.deepEqual(quantAt(result, at), quantAt(params, from));
      }
      const usedBits = (sizeOf(shape) * bitsOf(result.dtype)) % 8;
      if (usedBits) assert.equal(bytesOf(result.data).at(-1) >> usedBits, 0);
    },
  );
}

function paramsOf(g, shape, forms) {
  if (!any.sometimes(g, 2)) return any.tensorOf(g, any.oneOf(g, any.DTYPES), shape);
  return any.quantised(g, any.tensorOf(g, any.oneOf(g, any.QUANTISABLE), shape), forms);
}

const maybeFromEnd = (g, axis, rank) => (axis < rank && g(fc.boolean) ? axis - rank : axis);

property('gather', (g) => {
  const shape = any.shapeOf(g, 1, 4);
  const axis = any.between(g, 0, shape.length - 1);
  const batch = any.between(g, 0, axis);
  const indices = any.indicesOf(
    g,
    [...shape.slice(0, batch), ...any.shapeOf(g, 0, 2)],
    () => shape[axis],
  );
  const options = {
    axis: maybeFromEnd(g, axis, shape.length),
    batchDims: maybeFromEnd(g, batch, indices.shape.length),
    ...any.policyOf(g),
  };
  checkRaw('gather', reference.gather, [paramsOf(g, shape), indices, options]);
});

property('gather of more indices than are resolved at once', (g) => {
  const shape = [any.between(g, 1, 9), 1];
  const indices = any.indicesOf(g, [any.between(g, 250, 270)], () => shape[0]);
  checkRaw('gather', reference.gather, [paramsOf(g, shape), indices, any.policyOf(g)]);
});

property('nnapiGather', (g) => {
  const shape = any.shapeOf(g, 1, 4);
  const axis = any.between(g, -shape.length, shape.length - 1);
  const tensor = any.tensorOf(
    g,
    any.oneOf(g, ['float16', 'float32', 'int32', 'uint8', 'int8']),
    shape,
  );
  const params = tensor.dtype.endsWith('8') ? any.quantised(g, tensor, ['tensor']) : tensor;
  const args = [
    params,
    any.indicesOf(g, any.shapeOf(g, 1, 2), () => shape.at(axis), 'int32'),
    { axis },
  ];
  checkRaw('nnapiGather', reference.gather, args);
});

property('gatherND', (g) => {
  const shape = any.shapeOf(g, 1, 4);
  const batchDims = any.between(g, 0, shape.length - 1);
  const length = any.between(g, 0, shape.length - batchDims);
  const indicesShape = [...shape.slice(0, batchDims), ...any.shapeOf(g, 0, 2), length];
  const indices = any.indicesOf(g, indicesShape, (i) => shape[batchDims + (i % length)]);
  checkRaw('gatherND', reference.gatherND, [
    paramsOf(g, shape, ['tensor']),
    indices,
    { batchDims, ...any.policyOf(g) },
  ]);
});

property('gatherElements', (g) => {
  const shape = any.shapeOf(g, 1, 4);
  const axis = any.between(g, 0, shape.length - 1);
  const indicesShape = shape.map((dim, d) =>
    d === axis ? any.dimOf(g, 6) : Math.min(dim, any.dimOf(g, 6)),
  );
  const options = { axis: maybeFromEnd(g, axis, shape.length), ...any.policyOf(g) };
  const indices = any.indicesOf(g, indicesShape, () => shape[axis]);
  checkRaw('gatherElements', reference.gatherElements, [
    paramsOf(g, shape, ['tensor']),
    indices,
    options,
  ]);
});

property('stablehloGather', (g) => {
  const shape = any.shapeOf(g, 0, 4);
  const roles = shape.map(() => any.oneOf(g, ['offset', 'offset', 'collapsed', 'batching']));
  const axesIn = (...wanted) => range(shape.length).filter((axis) => wanted.includes(roles[axis]));
  const operandBatchingDims = axesIn('batching');
  const startIndexMap = any.shuffled(g, any.subsetOf(g, axesIn('offset', 'collapsed')));

  const free = any.shapeOf(g, 0, 2).map((dim) => ({ dim }));
  const paired = operandBatchingDims.map((axis) => ({ dim: shape[axis] }));
  const vector = startIndexMap.length === 1 && g(fc.boolean) ? [] : [{ dim: startIndexMap.length }];
  const indexAxes = any.shuffled(g, [...free, ...paired, ...vector]);
  const offsets = axesIn('offset').length;
  const resultAxes = any.shuffled(g, range(free.length + paired.length + offsets));
  const options = {
    offsetDims: resultAxes.slice(0, offsets).sort(),
    collapsedSliceDims: axesIn('collapsed'),
    operandBatchingDims,
    startIndicesBatchingDims: paired.map((axis) => indexAxes.indexOf(axis)),
    startIndexMap,
    indexVectorDim: vector.length ? indexAxes.indexOf(vector[0]) : indexAxes.length,
    sliceSizes: shape.map((dim, axis) =>
      Math.min(dim, any.dimOf(g, roles[axis] === 'offset' ? 5 : 1)),
    ),
  };
  const indices = any.indicesOf(
    g,
    indexAxes.map(({ dim }) => dim),
    () => 2,
  );
  checkRaw('stablehloGather', reference.stablehloGather, [
    paramsOf(g, shape, ['tensor']),
    indices,
    options,
  ]);
});

/** Rows long enough for whole vectors, with tails. */
const tableShape = (g) => [
  any.dimOf(g, 5),
  ...any.shapeOf(g, 0, 1),
  any.dimOf(g, 50),
  ...(any.sometimes(g, 6) ? [2] : []),
];

function encodedTable(g, floats) {
  const dtype = any.oneOf(g, [...floats, ...any.QUANTISABLE]);
  const tensor = any.tensorOf(g, dtype, tableShape(g), true);
  return floats.includes(dtype) ? tensor : any.quantised(g, tensor);
}

property('embeddingLookup, raw', (g) => {
  const table = paramsOf(g, tableShape(g));
  const ids = any.indicesOf(g, any.shapeOf(g, 0, 1), () => table.shape[0]);
  const args = [table, ids, { dequantize: false, ...any.policyOf(g) }];
  checkRaw('embeddingLookup', reference.gather, args);
});

property('embeddingLookup, decoding', (g) => {
  const table = encodedTable(g, ['float16', 'bfloat16']);
  const args = [
    table,
    any.indicesOf(g, any.shapeOf(g, 0, 2), () => table.shape[0]),
    any.policyOf(g),
  ];
  agree(
    'embeddingLookup',
    args,
    () => reference.gather(...args),
    (result, { shape, source }) => {
      const data = Float32Array.from(coordinates(shape).map(source), (from) =>
        from ? decodedAt(table, from) : 0,
      );
      assert.deepEqual(result, { dtype: 'float32', shape, data });
    },
  );
});

property('embeddingBag', (g) => {
  const table = encodedTable(g, ['float32', 'float32', 'float64', 'float16', 'bfloat16']);
  const [rows, ...rowShape] = table.shape;
  const lengths = range(any.dimOf(g, 3)).map(() => any.dimOf(g, any.sometimes(g, 8) ? 40 : 5));
  const ends = lengths.map((_, bag) => lengths.slice(0, bag + 1).reduce((a, b) => a + b));
  const ids = any.indicesOf(g, [ends.at(-1) ?? 0], () => rows);
  const options = {
    mode: any.oneOf(g, ['mean', 'sum', 'max']),
    normalize: g(fc.boolean),
    includeLastOffset: g(fc.boolean),
    ...any.policyOf(g),
  };
  options.offsets = [0, ...ends].slice(0, options.includeLastOffset ? undefined : -1);
  if (rows > 0 && g(fc.boolean)) options.paddingIndex = any.between(g, -rows, rows - 1);
  if (options.mode === 'sum' && g(fc.boolean))
    options.weights = any.tensorOf(g, 'float32', ids.shape, true).data;

  const cut = (values) =>
    values && ends.map((end, bag) => [...values.slice(end - lengths[bag], end)]);
  const expect = () =>
    reference
      .embeddingBag(table, cut([...ids.data].map(BigInt)), cut(options.weights), options)
      .flat();
  agree('embeddingBag', [table, ids, options], expect, (result, expected) => {
    assert.deepEqual(result.shape, [lengths.length, ...rowShape]);
    const tolerance = options.normalize ? 1e-7 : 0;
    for (const [i, value] of expected.entries()) {
      assert.ok(
        Math.abs(result.data[i] - value) <= tolerance,
        `${result.data[i]} at ${i} is not ${value}`,
      );
    }
  });
});
