// Bad input gives a GatherError that names its cause, and changes nothing.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { GatherError, init } from 'wasm-gather';

const wg = await init();
const table = { shape: [3, 2], data: Float32Array.of(1, 2, 3, 4, 5, 6) };
const codes = (quant) => ({ shape: [3, 2], data: new Int8Array(6), quant });
const blocks = { dtype: 'q8_0', shape: [2, 32], data: new Uint8Array(68) };

function disposed() {
  const tensor = wg.tensor(table);
  tensor.dispose();
  return tensor;
}

function detached() {
  const data = new Float32Array(6);
  structuredClone(data.buffer, { transfer: [data.buffer] });
  return data;
}

function cyclic() {
  const list = [];
  list.push(list);
  return list;
}

const CASES = {
  INDEX_OUT_OF_BOUNDS: [
    [/index 3 at position 1 .* 3 rows of axis 0/, () => wg.gather(table, [0, 3])],
    [/index 4294967297 at position 0/, () => wg.gather(table, BigInt64Array.of(2n ** 32n + 1n))],
    [/index 4294967297 at position 1/, () => wg.gather(table, [0, 2 ** 32 + 1])],
    [
      /index 4294967295/,
      () => wg.gather(table, Uint32Array.of(2 ** 32 - 1), { wrapNegative: true }),
    ],
    [
      /index 2 at position 3 .* 2 entries of axis 1/,
      () =>
        wg.gatherND(table, [
          [2, 1],
          [2, 2],
        ]),
    ],
    [/0 rows/, () => wg.gather(new Float32Array(0), [0], { outOfBounds: 'clamp' })],
  ],
  INVALID_ARGUMENT: [
    [/position 1 is 1\.5/, () => wg.gather(table, [0, 1.5])],
    [
      /position 2 is NaN/,
      () =>
        wg.gather(table, [
          [0, 1],
          [Number.NaN, 1],
        ]),
    ],
    [/position 0 is "1"/, () => wg.gather(table, ['1'])],
    [/position 1 is undefined/, () => wg.gather(table, Object.assign([0], { 2: 0 }))],
    [/position 0 does not fit int64/, () => wg.gather(table, [1e30])],
    [/ragged at position 2/, () => wg.gather(table, [[0, 1], [2]])],
    [/nest deeper than 8/, () => wg.gather(table, cyclic())],
    [/indices must be a typed array.*undefined/, () => wg.gather(table)],
    [/params must be a typed array.*null/, () => wg.gather(null, [0])],
    [/params must be a typed array.*Array/, () => wg.gather({ data: [1, 2] }, [0])],
    [/params is a disposed tensor/, () => wg.gather(disposed(), [0])],
    [/has been disposed/, () => disposed().data],
    [/params is a detached view/, () => wg.gather(detached(), [0])],
    [/one of the ids is a detached view/, () => wg.embeddingBag(table, [detached(), [0]])],
    [/one of the indices is a detached view/, () => wg.gather(table, [detached()])],
    [
      /params gives no data: Error: on the GPU/,
      () =>
        wg.gather(
          {
            get data() {
              throw new Error('on the GPU');
            },
          },
          [0],
        ),
    ],
    [
      /weights \[2, 1\] do not line up with ids \[1, 2\]/,
      () =>
        wg.embeddingBag(table, [[0, 1]], {
          mode: 'sum',
          weights: { shape: [2, 1], data: new Float32Array(2) },
        }),
    ],
    [/out is a detached view/, () => wg.gather(table, [], { out: detached() })],
    [/is int32, which a Float32Array does not hold/, () => wg.tensor({ ...table, dtype: 'int32' })],
    [/\[4, 2\] takes 32 bytes, but its data has 24/, () => wg.tensor({ ...table, shape: [4, 2] })],
    [/shape\[1\] must be an integer.*2\.5/, () => wg.empty('int8', [1, 2.5])],
    [/\[2, -1\] is negative on axis 1/, () => wg.empty('int8', [2, -1])],
    [/rank 9 is past the limit of 8/, () => wg.empty('int8', Array(9).fill(1))],
    [/result: rank 9/, () => wg.gather(table, { shape: Array(8).fill(1), data: Int32Array.of(0) })],
    [
      /no option "batch_dims"; it takes axis, batchDims/,
      () => wg.gather(table, [0], { batch_dims: 0 }),
    ],
    [/options of gather must be an object, not 1/, () => wg.gather(table, [0], 1)],
    [/axis 2 does not exist in shape \[3, 2\]/, () => wg.gather(table, [0], { axis: 2 })],
    [/axis 4294967296 is out of range/, () => wg.gather(table, [0], { axis: 2 ** 32 })],
    [/wrapNegative must be true or false/, () => wg.gather(table, [0], { wrapNegative: 'no' })],
    [/one of error, clamp, zero, not "wrap"/, () => wg.gather(table, [0], { outOfBounds: 'wrap' })],
    [
      /out is float32 \[4\], but the result is float32 \[2, 2\]/,
      () => wg.gather(table, [0, 1], { out: new Float32Array(4) }),
    ],
    [/out overlaps the params/, () => wg.gather(table, 0, { out: table.data.subarray(4) })],
    [/quant\.scale has 2 values.* 3/, () => wg.tensor(codes({ axis: 0, scale: [1, 2] }))],
    [/quant has no option "zero_point"/, () => wg.tensor(codes({ scale: 1, zero_point: 1 }))],
    [/quant is for integer tensors/, () => wg.tensor({ ...table, quant: { scale: 1 } })],
    [
      /no int8 decodes to 0 with zero point 200/,
      () => wg.gather(codes({ scale: 1, zeroPoint: 200 }), [9], { outOfBounds: 'zero' }),
    ],
    [
      /offset 1 at position 2 is not in \[2, 3\]/,
      () => wg.embeddingBag(table, [0, 1, 2], { offsets: [0, 2, 1] }),
    ],
    [
      /2 weights for 3 ids/,
      () => wg.embeddingBag(table, [[0], [1, 2]], { mode: 'sum', weights: [1, 1] }),
    ],
    [
      /weights\[0\] has 2 values, but its bag has 1/,
      () => wg.embeddingBag(table, [[0], [1, 2]], { mode: 'sum', weights: [[1, 1], [1]] }),
    ],
    [/no operation "scatter"/, () => wg.prepare('scatter', table, [0])],
  ],
  UNSUPPORTED_TYPE: [
    [
      /"string" is not a supported dtype/,
      () => wg.gather({ type: 'string', dims: [1], data: ['a'] }, [0]),
    ],
    [
      /indices must be integers of 8 bits or more, not float32/,
      () => wg.gather(table, Float32Array.of(1)),
    ],
    [/would split the q8_0 blocks/, () => wg.gather(blocks, [0], { axis: 1 })],
    [/would split the q8_0 blocks/, () => wg.gatherElements(blocks, [Array(32).fill(0)])],
    [/gatherND takes per-tensor/, () => wg.gatherND(codes({ axis: 1, scale: [1, 2] }), [[0]])],
    [/NNAPI takes .* not int8/, () => wg.nnapiGather(codes(), [0])],
    [
      /bool rows cannot be pooled/,
      () => wg.embeddingBag({ dtype: 'bool', shape: [1, 1], data: new Uint8Array(1) }, [[0]]),
    ],
  ],
  OUT_OF_MEMORY: [
    [
      /\[4294967296, 4294967296\] overflows on axis 1/,
      () => wg.tensor({ ...table, shape: [2 ** 32, 2 ** 32] }),
    ],
    [/needs 2147483648 bytes/, () => wg.empty('float32', [2 ** 29])],
    [
      /result: int8 \[65536, 65536\]/,
      () => wg.gather({ shape: [1, 65536], data: new Int8Array(65536) }, new Int32Array(65536)),
    ],
  ],
};

for (const [code, cases] of Object.entries(CASES)) {
  for (const [message, call] of cases) {
    test(`${code}: ${message.source}`, () => {
      assert.throws(call, GatherError);
      assert.throws(call, { name: 'GatherError', code, message });
      assert.equal(wg.memoryUsage().used, 0);
      assert.deepEqual([...wg.gather(table, 1).data], [3, 4]);
    });
  }
}

test('a failed call leaves out as it was, its quant too', () => {
  const plain = { shape: [2, 2], data: Int8Array.of(9, 9, 9, 9), quant: { scale: 7 } };
  const resident = wg.tensor(plain);
  for (const out of [structuredClone(plain), resident]) {
    const params = codes({ axis: 0, scale: [1, 2, 3] });
    assert.throws(() => wg.gather(params, [0, 3], { out }), { code: 'INDEX_OUT_OF_BOUNDS' });
    assert.deepEqual([out.data, out.quant], [plain.data, plain.quant]);
  }
  resident.dispose();
});

test('a resident out may not be an input, nor lie under a view that is one', () => {
  const square = wg.tensor({ shape: [2], data: Int32Array.of(1, 0) });
  const other = Int32Array.of(1, 0);
  assert.throws(() => wg.gather(square, other, { out: square }), /out overlaps the params/);
  assert.throws(() => wg.gather(other, square.data, { out: square }), /out overlaps the indices/);
  assert.throws(() => wg.gather(square, other, { out: square.data }), /out overlaps the params/);
  square.dispose();
});

const VALID = {
  offsetDims: [2],
  collapsedSliceDims: [1],
  operandBatchingDims: [0],
  startIndicesBatchingDims: [0],
  startIndexMap: [1],
  indexVectorDim: 2,
  sliceSizes: [1, 1, 4],
};
const BREAKS = {
  1: { offsetDims: [] },
  2: { indexVectorDim: 4 },
  3: { startIndexMap: [1, 2] },
  4: { offsetDims: [3, 2], collapsedSliceDims: [] },
  5: { offsetDims: [3] },
  6: { collapsedSliceDims: [0] },
  7: { offsetDims: [], collapsedSliceDims: [2, 1] },
  8: { collapsedSliceDims: [3] },
  9: { sliceSizes: [1, 2, 4] },
  10: { collapsedSliceDims: [], operandBatchingDims: [1, 0] },
  11: { operandBatchingDims: [-1] },
  12: { sliceSizes: [2, 1, 4] },
  13: { startIndicesBatchingDims: [0, 0] },
  14: { startIndicesBatchingDims: [3] },
  15: { startIndicesBatchingDims: [2] },
  16: { startIndicesBatchingDims: [] },
  17: { startIndicesBatchingDims: [1] },
  18: { startIndexMap: [0] },
  19: { startIndexMap: [3] },
  20: { sliceSizes: [1, 1] },
  21: { sliceSizes: [1, 1, 5] },
};

test('each broken StableHLO constraint is named', () => {
  const operand = { shape: [2, 3, 4], data: new Float32Array(24) };
  const starts = { shape: [2, 5, 1], data: new Int32Array(10) };
  assert.deepEqual(wg.stablehloGather(operand, starts, VALID).shape, [2, 5, 4]);
  for (const [number, change] of Object.entries(BREAKS)) {
    assert.throws(() => wg.stablehloGather(operand, starts, { ...VALID, ...change }), {
      code: 'INVALID_ARGUMENT',
      message: new RegExp(`constraint C${number}:`),
    });
  }
  assert.throws(
    () => wg.stablehloGather(operand, starts, { ...VALID, ...BREAKS[17] }),
    /axis 1 of the indices, of length 5, with axis 0 of the operand, of length 2/,
  );
});

test('check finds what a call would, with no memory for the table', () => {
  const table = { dtype: 'float16', shape: [128256, 4096] };
  const bags = (offsets) => wg.check('embeddingBag', table, [128255, 1, 2], { offsets });
  assert.deepEqual(bags([0, 1]), { dtype: 'float32', shape: [2, 4096] });
  assert.throws(() => bags([0, 4]), /offset 4 at position 1/);
  assert.throws(() => wg.check('gather', table, [4096], { axis: 1 }), /index 4096 .* out of/);
  assert.throws(() => wg.check('gather', table, 0, { axis: 1.5 }), /an integer, not 1\.5/);
  assert.throws(() => wg.check('gather', { shape: [2] }, 0), /a dtype and a shape/);
  assert.throws(() => wg.check('gather', { dtype: 'f32', shape: [2] }, 0), /"f32"/);
  assert.throws(() => wg.check('gather', { ...table, dtype: 'float64' }, 0), /under 2 GiB/);
  assert.throws(() => wg.check('take', table, 0), /"take"/);
});

test('init refuses what is not its module', async () => {
  const empty = new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));
  await assert.rejects(init({ module: empty }), {
    code: 'INVALID_ARGUMENT',
    message: /not the right module/,
  });
  await assert.rejects(init({ module: 'x.wasm' }), {
    code: 'INVALID_ARGUMENT',
    message: /"x\.wasm"/,
  });
});
