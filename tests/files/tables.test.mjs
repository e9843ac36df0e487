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
    [{ mlx: { bias: 'mlx.bias' } }, /needs a scale/],
    [{ mlx: { dtype: 'q4_0' } }, /rows of uint32 \[5, 4\] cannot be read as q4_0/],
    [{ 'mlx.scale': { dtype: 'rowwise8' } }, /cannot be read as rowwise8/],
    [{ rowwise4: { scale: 'mlx' } }, /scale "mlx" is uint32 \[5, 4\].*must be floats/],
    [
      { 'packed.zeroPoint': { scale: 'packed.scale' } },
      /float32 \[5, 4\], which does not fit uint8 \[5, 2\].*\[rows, blocks\]/,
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
