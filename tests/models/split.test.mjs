// Splits the models of tests/models/cases, looks their rows up, and has ONNX Runtime and LiteRT
// compare each with its original.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { GatherError, splitTables } from 'wasm-gather/fold';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { python } from './python.mjs';

const wg = await init();
const folder = scratchFolder();
const WRAP = { wrapNegative: true };

function rowsFor({ tables, split }, ids) {
  return split.map((entry) => {
    const given = { shape: ids[entry.ids].shape, data: Int32Array.from(ids[entry.ids].values) };
    const { dtype, shape, data } = wg.embeddingLookup(tables[entry.table], given, WRAP);
    const hex = Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString('hex');
    return [entry.input, { dtype, shape, hex }];
  });
}

/** The runtimes have vouched for the split tables, so these stand in for them. */
async function checkOpened(original, tables) {
  const file = await wg.open(original);
  for (const [name, table] of Object.entries(tables)) {
    if (!table.quant) continue;
    const ids = [table.shape[0] - 1, 0, 7, 8];
    assert.deepEqual(await file.embeddingLookup(name, ids), wg.embeddingLookup(table, ids));
    const query = wg.embeddingLookup(table, 7);
    if (table.shape.length === 2) {
      assert.deepEqual(await file.nearest(name, query), wg.nearest(table, query));
    }
    const loaded = await file.load(name);
    assert.deepEqual(wg.embeddingLookup(loaded, ids), wg.embeddingLookup(table, ids));
    loaded.dispose();
  }
  await file.close();
}

const cases = python('judge_split.py', 'build', folder);
for (const [number, item] of cases.entries()) {
  item.path = join(folder, `${number}.model`);
  item.original = readFileSync(item.path);
  try {
    item.outcome = await splitTables(item.original, item.options);
    const rows = Object.fromEntries(rowsFor(item.outcome, item.ids));
    writeFileSync(join(folder, `${number}.split`), item.outcome.model);
    writeFileSync(join(folder, `${number}.rows.json`), JSON.stringify(rows));
  } catch (error) {
    item.outcome = error;
  }
}
const verdicts = python('judge_split.py', 'check', folder);
const caseOf = (name) => cases.find((item) => item.name === name);

for (const [number, { name, original, outcome, error, options, ...expected }] of cases.entries()) {
  test(name, async () => {
    if (error) {
      assert.ok(outcome instanceof GatherError);
      assert.match(outcome.message, new RegExp(error[1]));
      return assert.equal(outcome.code, error[0]);
    }
    if (outcome instanceof Error) throw outcome;
    const { model, split, skipped } = outcome;
    const tables = Object.values(outcome.tables);
    assert.equal(skipped.length, expected.skipped.length, JSON.stringify(skipped));
    for (const [i, { reason }] of skipped.entries()) {
      assert.match(reason, new RegExp(expected.skipped[i]));
    }
    assert.deepEqual(
      tables.map(({ dtype }) => dtype),
      expected.tables,
    );
    if (expected.split) assert.deepEqual(split, expected.split);
    assert.ok(verdicts[number] === null, verdicts[number]);
    if (tables.length === 0) return assert.ok(original.equals(model));
    if (expected.opens_alike) await checkOpened(original, outcome.tables);
    for (const { data } of tables) {
      const middle = Buffer.from(data.buffer).subarray(100, 164);
      assert.ok(!Buffer.from(model).includes(middle), 'the table is still in the model');
    }
    assert.deepEqual(
      (await splitTables(model, { minBytes: options.minBytes })).split.filter(
        ({ table }) => table in outcome.tables,
      ),
      [],
    );
  });
}

test('a table comes with the quantisation that loading it gives', async () => {
  for (const kind of ['symmetric', 'rows', 'columns']) {
    const { original, outcome } = caseOf(`tflite dequantize before the gather ${kind}`);
    assert.deepEqual(outcome.tables.t0, (await (await wg.open(original)).load('t0')).toPlain());
  }
});

// One for each way in which a table's bytes reach its file.
const WRITTEN = [
  'onnx model that works in float16',
  'onnx cast goes with the table int8 after',
  "onnx dequantize before the gather uint4 [50] {'axis': -2}",
  "onnx dequantize before the gather uint4 [50, 2] {'block_size': 32, 'form': 'list'}",
  "onnx dequantize before the gather int4 [4, 48] {'block_size': 16, 'axis': 0}",
  "onnx dequantize uint2 [50, 4] {'block_size': 12, 'form': 'list'}",
  'onnx gather block quantized int4 16 1',
  'onnx gather block quantized in bytes 2 16 0',
  'onnx gather block quantized in bytes 2 16 1',
  'onnx gather block quantized in bytes 2 64 1',
  'onnx gather block quantized in bytes 4 16 0',
  'onnx gather block quantized in bytes 4 16 1',
  'onnx gather block quantized in bytes 8 16 0',
  'onnx gather block quantized to float16 for output',
  'onnx two tables for the same ids and names that clash',
  'tflite dequantize before the gather symmetric',
  'tflite lookup in blocks [1, 8] 0 [50, 6]',
  'tflite lookup in blocks None 16 [50, 3]',
  'tflite metadata and attached files stay',
];

test('the command reports a skipped table, and fails if it took out no other', () => {
  const { path, outcome } = caseOf('onnx skips a table that is tied');
  const args = ['split', path, '-o', 'no.onnx', '--tables', 'no', '--min-bytes', '400', '--json'];
  const ran = spawnSync(process.execPath, [join(root, 'dist', 'bin.js'), ...args], { cwd: folder });
  assert.equal(ran.status, 1);
  assert.deepEqual(JSON.parse(ran.stdout), { split: [], skipped: outcome.skipped });
});

for (const name of WRITTEN) {
  test(`the command writes the same for ${name}`, async () => {
    const { path, outcome } = caseOf(name);
    const [model, saved] = [join(folder, 'out.model'), join(folder, 'tables.safetensors')];
    const args = ['split', path, '-o', model, '--tables', saved, '--min-bytes', '400', '--json'];
    const printed = execFileSync(process.execPath, [join(root, 'dist', 'bin.js'), ...args]);
    assert.deepEqual(JSON.parse(printed), { split: outcome.split, skipped: outcome.skipped });
    assert.ok(readFileSync(model).equals(outcome.model));
    const file = await wg.open(readFileSync(saved));
    assert.equal(file.tensors.length, Object.keys(outcome.tables).length);
    for (const [table, tensor] of Object.entries(outcome.tables)) {
      assert.deepEqual((await file.load(table)).toPlain(), tensor);
    }
  });
}

test('wrong arguments are named', async () => {
  const { original } = caseOf('onnx table stored as raw');
  const refuses = (call, code, message) => assert.rejects(call, { code, message });
  const wrong = (options, message) =>
    refuses(splitTables(original, options), 'INVALID_ARGUMENT', message);
  await wrong({ table: 'table' }, /no option "table"/);
  await wrong({ tables: 'table' }, /an array of names/);
  await wrong({ tables: [1] }, /tables\[0\] must be a name/);
  await wrong({ minBytes: -1 }, /0 or more/);
  await wrong({ minBytes: '1' }, /minBytes must be an integer/);
  await refuses(splitTables('model.onnx'), 'INVALID_ARGUMENT', /bytes of an ONNX or .tflite/);
  await refuses(splitTables(new Uint8Array()), 'BAD_FILE', /not an ONNX or .tflite/);
  const saved = wg.save({ table: new Float32Array(4) }, { format: 'safetensors' });
  await refuses(splitTables(saved), 'BAD_FILE', /a .safetensors file, which has no graph/);
});

test('a model that is cut off is refused', async () => {
  for (const name of ['onnx table stored as raw', 'tflite gather at int32']) {
    const { original, options } = caseOf(name);
    for (let length = 8; length < original.length - 40; length += 257) {
      await assert.rejects(splitTables(original.subarray(0, length), options), {
        code: 'BAD_FILE',
      });
    }
  }
});
