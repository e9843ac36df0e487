// The option `tables`, on what PyTorch wrote and decoded (fixtures/make-declared.py).
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { concat, npyHeader } from '../support/file-writers.mjs';
import { bytes, initializer, model, number, raw } from '../support/onnx-writer.mjs';
import { checkTensor, fixture, readJson } from './listings.mjs';

const cases = readJson('declared.json');
const source = fixture('files/declared.safetensors');
const wg = await init();

for (const expected of cases) {
  test(`the table "${expected.name}" decodes as in PyTorch`, async () => {
    const { name, dtype, shape, declared } = expected;
    const file = await wg.open(source, { tables: { [name]: declared } });
    assert.deepEqual(
      file.tensors.find((tensor) => tensor.name === name),
      { name, dtype, shape },
    );
    await checkTensor(wg, file, expected);
    await file.close();
    assert.equal(wg.memoryUsage().used, 0);
  });
}

test("a scale's shape gives the form", async () => {
  const tables = Object.fromEntries(cases.map(({ name, declared }) => [name, declared]));
  const file = await wg.open(source, { tables });
  const forms = { 'per tensor': [], 'per row': [0], float8: [0], mlx: [1, 16], packed: [1, 8] };
  for (const [name, [axis, blockSize]] of Object.entries(forms)) {
    const table = await file.load(name);
    assert.deepEqual([table.quant.axis, table.quant.blockSize], [axis, blockSize], name);
    table.dispose();
  }
  await file.close();
});

/** Opens int8 codes with scales of a shape. Neighbouring scales differ, and products are exact. */
async function openBlocked(shape, scaleShape, blockSize) {
  const count = (dims) => ({ length: dims.reduce((a, b) => a * b, 1) });
  const codes = Int8Array.from(count(shape), (_, i) => (i % 13) + 1);
  const scales = Float32Array.from(count(scaleShape), (_, i) => (i + 1) / 8);
  const saved = wg.save({ w: { shape, data: codes }, s: { shape: scaleShape, data: scales } });
  return {
    codes,
    scales,
    file: await wg.open(saved, { tables: { w: { scale: 's', blockSize } } }),
  };
}

async function checkBlocks(width, size, declared) {
  const blocks = Math.ceil(width / size);
  const { codes, scales, file } = await openBlocked([3, width], [3, blocks], declared);
  const scaleOf = (i) => scales[Math.floor(i / width) * blocks + Math.floor((i % width) / size)];
  const expected = Float32Array.from(codes, (code, i) => code * scaleOf(i));
  assert.deepEqual((await file.embeddingLookup('w', [0, 1, 2])).data, expected);
  await file.close();
}

test('a usual block size is inferred rightly or asked for, at every width', async () => {
  const message = /block size in doubt.*give blockSize/;
  for (const size of [4, 16, 32, 64, 128]) {
    for (let width = 1; width <= 320; width++) {
      await checkBlocks(width, size, size);
      if (width % size === 0 || width < size) await checkBlocks(width, size);
      else await assert.rejects(checkBlocks(width, size), { code: 'INVALID_ARGUMENT', message });
    }
  }
});

test('another size that divides the row is inferred if no usual one fits', async () => {
  await checkBlocks(100, 10);
  await assert.rejects(checkBlocks(100, 24), /in doubt/);
  await checkBlocks(384, 96);
  await checkBlocks(12, 3);
  await assert.rejects(checkBlocks(300, 30), /300 columns in 10 blocks .*\(30 to 33 fit\)/);
  await assert.rejects(checkBlocks(300, 96), /in doubt/);
  await checkBlocks(300, 30, 30);
});

test('with blockSize, the scale must have the shape of the blocks', async () => {
  for (const scaleShape of [[10, 3], [3, 9], [30], [3], []]) {
    await assert.rejects(openBlocked([3, 300], scaleShape, 32), /does not fit/);
  }
  await assert.rejects(openBlocked([2, 3, 4, 8], [2, 4, 3, 2]), /does not fit/);
});

const filled = (Class, shape, at) => ({
  shape,
  data: Class.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, i) => at(i)),
});
const declare = (tensors, w) => wg.open(wg.save(tensors), { tables: { w } });

test('[1, width] is a value for each column, also of a square table or one of rank 3', async () => {
  for (const [shape, each] of [
    [
      [4, 4],
      [1, 4],
    ],
    [
      [3, 2, 4],
      [1, 4],
    ],
    [
      [3, 2, 4],
      [1, 1, 4],
    ],
  ]) {
    const w = filled(Int8Array, shape, (i) => i);
    const s = filled(Float32Array, each, (i) => 2 ** i);
    const z = filled(Int16Array, each, (i) => -i);
    const b = filled(Float64Array, each, (i) => i / 4);
    const file = await declare({ w, s, z, b }, { scale: 's', zeroPoint: 'z', bias: 'b' });
    const all = Float32Array.from(w.data, (q, i) => (q + (i % 4)) * 2 ** (i % 4) + (i % 4) / 4);
    const length = all.length / shape[0];
    assert.deepEqual(
      (await file.embeddingLookup('w', [2])).data,
      all.slice(2 * length, 3 * length),
    );
    await file.close();
  }
});

test('packed zero points may start a byte with each row', async () => {
  for (const [bits, blocks] of [
    [2, 2],
    [2, 3],
    [2, 4],
    [2, 5],
    [4, 3],
  ]) {
    const [perByte, width] = [8 / bits, 4 * blocks];
    const lineBytes = Math.ceil(blocks / perByte);
    const w = filled(Uint8Array, [3, width / perByte], (i) => 73 * i + 5);
    const z = filled(Uint8Array, [3, lineBytes], (i) => 101 * i + 57);
    const s = filled(Float32Array, [3, blocks], () => 1);
    const declared = { dtype: `uint${bits}`, scale: 's', zeroPoint: 'z', blockSize: 4 };
    const file = await declare({ w, s, z }, declared);
    const field = ({ data }, i) =>
      (data[Math.floor(i / perByte)] >> ((i % perByte) * bits)) % 2 ** bits;
    const expected = [2, 0].flatMap((row) =>
      Array.from(
        { length: width },
        (_, i) => field(w, row * width + i) - field(z, row * lineBytes * perByte + (i >> 2)),
      ),
    );
    assert.deepEqual([...(await file.embeddingLookup('w', [2, 0])).data], expected);
    await file.close();
  }
});

test('a shape that leaves the form in doubt is refused with the cause', async () => {
  const ones = (...shape) => filled(Float32Array, shape, () => 1);
  const tensors = {
    w: filled(Uint8Array, [8, 2], () => 0),
    flat: ones(4),
    columns: ones(1, 4),
    square: ones(1, 8),
    rows: ones(8),
    byte: filled(Uint8Array, [1, 1], () => 1),
  };
  const bad = [
    [{ dtype: 'uint4', scale: 'flat' }, /for each column must be \[1, width\]/],
    [{ dtype: 'uint2', scale: 'columns' }, /\[rows, blocks\] or \[1, width\]/],
    [{ dtype: 'uint4', scale: 'columns', blockSize: 2 }, /does not fit .* in blocks of 2/],
    [{ dtype: 'uint2', scale: 'square', bias: 'rows' }, /"rows" .* shaped as the scale/],
    [{ dtype: 'uint2', scale: 'rows', bias: 'square' }, /"square" .* shaped as the scale/],
  ];
  for (const [declared, message] of bad)
    await assert.rejects(declare(tensors, declared), { code: 'INVALID_ARGUMENT', message });
  const narrow = { ...tensors, w: filled(Uint8Array, [8, 1], () => 0) };
  await assert.rejects(
    declare(narrow, { dtype: 'uint2', scale: 'columns', zeroPoint: 'byte' }),
    /may be one value, or several that are packed/,
  );
});

test("a quantised ONNX model's scale and zero point may be typed lists", async () => {
  const source = model([
    initializer('table', 2, [2, 2], raw(Uint8Array.of(0, 100, 200, 255))),
    initializer('scale', 1, [], bytes(4, Float32Array.of(0.5))),
    initializer('zero', 2, [], number(5, 200)),
  ]);
  const file = await wg.open(source, { tables: { table: { scale: 'scale', zeroPoint: 'zero' } } });
  assert.deepEqual(
    (await file.embeddingLookup('table', [1, 0])).data,
    Float32Array.of(0, 27.5, -100, -50),
  );
  await file.close();
});

test('a declaration that does not fit is refused with the cause', async () => {
  const scale = 'per row.scale';
  const bad = [
    [{ nothing: {} }, /no tensor is named "nothing"; the file has \d+/],
    [{ mlx: { scale: 'nothing' } }, /no tensor is named "nothing"/],
    [{ mlx: { scales: scale } }, /no option "scales"/],
    [{ mlx: { scale: new Float32Array(5) } }, /scale must be a name/],
    [{ mlx: 'uint4' }, /must be an object/],
    [['mlx'], /tables must be an object/],
    [{ mlx: { blockSize: 16 } }, /needs a scale/],
    [{ mlx: { scale, blockSize: 0 } }, /blockSize is 0, and must be positive/],
    [{ mlx: { scale, blockSize: '16' } }, /blockSize must be an integer/],
    [{ mlx: { bias: 'mlx.bias' } }, /needs a scale/],
    [{ mlx: { zeroPoint: 0 } }, /needs a scale/],
    [{ 'per row': { scale, zeroPoint: 7.5 } }, /unless it is a name, must be an integer/],
    [{ 'per row': { scale, zeroPoint: 2 ** 31 } }, /zero point 2147483648 is not an int32/],
    [{ 'per row': { scale, zeroPoint: '8' } }, /no tensor is named "8"/],
    [{ 'per row': { scale, bias: 8 } }, /bias must be a name/],
    [{ float8: { scale, zeroPoint: 8 } }, /float8 takes one without zeroPoint/],
    [{ mlx: { dtype: 'q4_0' } }, /rows of uint32 \[5, 4\] cannot be read as q4_0/],
    [{ 'mlx.scale': { dtype: 'rowwise8' } }, /cannot be read as rowwise8/],
    [{ rowwise4: { scale: 'mlx' } }, /scale "mlx" is uint32 \[5, 4\].*must be floats/],
    [
      { 'packed.zeroPoint': { scale: 'packed.scale' } },
      /no block size makes 4 blocks of 2 columns/,
    ],
    [{ 'per row': { scale, zeroPoint: scale } }, /zeroPoint .* must be integers/],
    [{ 'per row': { scale, bias: 'mlx.bias' } }, /bias "mlx.bias" is float16 \[5, 2\]/],
    [{ 'mlx.scale': { scale } }, /quant is for integer tensors, not float16/],
  ];
  for (const [tables, message] of bad) {
    await assert.rejects(wg.open(source, { tables }), { code: 'INVALID_ARGUMENT', message });
  }
  const unknown = { code: 'UNSUPPORTED_TYPE', message: /"int3" is not a dtype/ };
  await assert.rejects(wg.open(source, { tables: { mlx: { dtype: 'int3' } } }), unknown);
  const columns = concat(npyHeader('|u1', [2, 12], { fortran: true }), new Uint8Array(24));
  await assert.rejects(
    wg.open(columns, { tables: { array: { dtype: 'rowwise8' } } }),
    /cannot be read as/,
  );
  assert.equal(wg.memoryUsage().used, 0);
});
