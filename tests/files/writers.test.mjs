// The declarations that docs/files.md gives, on what each library wrote (fixtures/make-writers.py).
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { after, test } from 'node:test';
import { init } from 'wasm-gather';
import { at, node, parseLines } from '../cli/runtimes.mjs';
import { fixture } from './listings.mjs';

const source = fixture('files/writers.safetensors');
cpSync(source, at('writers.safetensors'));
const wg = await init();
const undeclared = await wg.open(source);
after(() => undeclared.close());

const FLAGS = { dtype: '--as', scale: '--scale', zeroPoint: '--zero-point', bias: '--bias' };
const IDS = [3, 0, 2, 3];

const packed = (name, bits) => ({
  dtype: `uint${bits}`,
  scale: `${name}.weight_scale`,
  zeroPoint: 2 ** (bits - 1),
});
const TABLES = {
  'int8.weight': { scale: 'int8.weight_scale', zeroPoint: 'int8.weight_zero_point' },
  'float8.weight': { scale: 'float8.weight_scale' },
  'st.uint8': { scale: 'st.step', bias: 'st.start' },
  'st.int8': { scale: 'st.step', bias: 'st.start', zeroPoint: -128 },
};
for (const bits of [2, 4, 8]) {
  TABLES[`packed${bits}.weight_packed`] = packed(`packed${bits}`, bits);
  const [scale, bias] = [`mlx${bits}.scales`, `mlx${bits}.biases`];
  TABLES[`mlx${bits}.weight`] = { dtype: `uint${bits}`, scale, bias };
}

const rowsOf = async (name, ids = IDS) => (await undeclared.embeddingLookup(name, ids)).data;

async function checkRows(name, rows) {
  const [writer] = name.split('.');
  const exact = writer !== 'st';
  const expected = await rowsOf(exact ? `${writer}.decoded` : 'st.floats');
  const steps = exact ? [0] : await rowsOf('st.step', [0]);
  assert.equal(rows.length, expected.length);
  expected.forEach((value, i) => {
    const below = value - rows[i];
    assert.ok(below > -1e-6 && below < steps[i % steps.length] + 1e-6, `${rows[i]} for ${value}`);
  });
}

for (const [name, declared] of Object.entries(TABLES)) {
  test(`"${name}" decodes as its writer meant: in a file, loaded, saved and in the command`, async () => {
    const file = await wg.open(source, { tables: { [name]: declared } });
    const table = await file.load(name);
    const saved = await wg.open(wg.save({ [name]: table }));
    const rows = wg.embeddingLookup(table, IDS);
    await checkRows(name, rows.data);

    const floats = wg.embeddingLookup(table, [...Array(table.shape[0]).keys()]);
    const query = rows.data.slice(-table.shape[1]);
    for (const each of [file, saved]) {
      assert.deepEqual(await each.embeddingLookup(name, IDS), rows);
      assert.deepEqual(await each.embeddingBag(name, [IDS]), wg.embeddingBag(floats, [IDS]));
      assert.deepEqual(
        await each.nearest(name, query, { k: 3 }),
        wg.nearest(floats, query, { k: 3 }),
      );
      await each.close();
    }
    table.dispose();

    const flags = Object.entries(declared).flatMap(([key, value]) => [FLAGS[key], `${value}`]);
    const args = ['lookup', 'writers.safetensors', '--tensor', name, '--indices', `${IDS}`];
    await checkRows(name, parseLines(node.output([...args, ...flags])).flat());
  });
}

test("compressed-tensors' packed zero points are refused with the cause", async () => {
  const declared = { ...packed('asymmetric', 4), zeroPoint: 'asymmetric.weight_zero_point' };
  await assert.rejects(wg.open(source, { tables: { 'asymmetric.weight_packed': declared } }), {
    code: 'INVALID_ARGUMENT',
    message: /is int32 \[1, 2\], which does not fit uint4 \[4, 64\]: it is packed across rows/,
  });
});
