// Folds the models of tests/models/cases, and has LiteRT compare each with its original.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { foldConstants, GatherError } from 'wasm-gather/fold';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { python } from './python.mjs';

const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
};

const folder = scratchFolder();
const judge = (verb) => python('judge_fold.py', verb, folder);

function inputsOf(pins) {
  const tensor = ({ dtype, shape, bytes }) => ({
    dtype,
    shape,
    data: new ARRAYS[dtype](Uint8Array.from(bytes).buffer),
  });
  return Object.fromEntries(
    Object.entries(pins).map(([name, pin]) => [name, pin.dtype ? tensor(pin) : pin]),
  );
}

const cases = judge('build');
for (const [number, item] of cases.entries()) {
  item.original = readFileSync(join(folder, `${number}.tflite`));
  const options = { inputs: inputsOf(item.pins), allowGrowth: item.allowGrowth };
  item.outcome = await foldConstants(item.original, options).catch((error) => error);
  if (item.outcome.model) writeFileSync(join(folder, `${number}.folded`), item.outcome.model);
}
const verdicts = judge('check');
const modelOf = (name) => cases.find((item) => item.name === name).original;

for (const [number, { name, original, outcome, error, ...expected }] of cases.entries()) {
  test(name, async () => {
    if (error) {
      assert.ok(outcome instanceof GatherError);
      assert.equal(outcome.code, error[0]);
      return assert.match(outcome.message, new RegExp(error[1]));
    }
    if (outcome instanceof Error) throw outcome;
    const { model, folded, skipped, bytesSaved } = outcome;
    assert.equal(skipped.length, expected.skipped.length, JSON.stringify(skipped));
    for (const [i, { reason }] of skipped.entries()) {
      assert.match(reason, new RegExp(expected.skipped[i]));
    }
    assert.equal(folded.length, expected.folded);
    assert.ok(verdicts[number] === null, verdicts[number]);
    assert.equal(bytesSaved, original.length - model.length);
    assert.ok(bytesSaved >= (expected.saves ?? -Infinity), `saved ${bytesSaved} bytes`);
    if (folded.length + Object.keys(expected.pins).length === 0) assert.ok(original.equals(model));
    assert.deepEqual((await foldConstants(model)).model, model, 'a second fold changed it');
  });
}

test('a lookup in the file honours block_shape as LiteRT does', async () => {
  const wg = await init();
  const readable = cases.filter(({ rows }) => rows);
  assert.ok(readable.length > 10);
  for (const { name, original, rows } of readable) {
    const file = await wg.open(original);
    const { data } = await file.embeddingLookup('table', [3, 0, 29, 17]);
    assert.deepEqual(data, Float32Array.from(rows), name);
  }
});

test('a table whose quantisation would have to be guessed is listed as unreadable', async () => {
  const wg = await init();
  const refused = cases.filter(({ name }) =>
    /^(block shape that|newer field) is refused/.test(name),
  );
  assert.equal(refused.length, 4);
  for (const { original } of refused) {
    const file = await wg.open(original);
    await assert.rejects(file.embeddingLookup('table', [0]), {
      code: 'UNSUPPORTED_TYPE',
      message: /block_shape|unknown quantisation/,
    });
  }
});

test('the report says where each gather was', async () => {
  const { folded } = await foldConstants(modelOf('branches and loops'));
  assert.deepEqual(folded, [
    { operator: 'GATHER', subgraph: 1, position: 0, result: 't2' },
    { operator: 'GATHER', subgraph: 2, position: 0, result: 't2' },
    { operator: 'GATHER', subgraph: 4, position: 1, result: 't5' },
  ]);
});

test('a pin may be a resident tensor, and the model an ArrayBuffer', async () => {
  const { original, pins, outcome } = cases.find(({ name }) => name.startsWith('keras ids'));
  const ids = (await init()).tensor(inputsOf(pins).ids);
  const { model } = await foldConstants(Uint8Array.from(original).buffer, { inputs: { ids } });
  assert.deepEqual(model, outcome.model);
  ids.dispose();
  await assert.rejects(foldConstants(original, { inputs: { ids } }), /disposed/);
});

test('wrong arguments are named', async () => {
  const model = modelOf('keras ids pinned int32 int32');
  const refuses = (call, code, message) => assert.rejects(call, { code, message });
  await refuses(foldConstants('model.tflite'), 'INVALID_ARGUMENT', /bytes of a .tflite file/);
  await refuses(foldConstants(model, { input: {} }), 'INVALID_ARGUMENT', /no option "input"/);
  await refuses(foldConstants(model, { inputs: new Map() }), 'INVALID_ARGUMENT', /not Map/);
  await refuses(foldConstants(model, { inputs: { ids: 'x' } }), 'INVALID_ARGUMENT', /input "ids"/);
  await refuses(foldConstants(new Uint8Array()), 'BAD_FILE', /not a .tflite/);
});

test('a model that is cut off is refused', async () => {
  for (const name of ['gather of float32', 'buffers after the flatbuffer']) {
    const model = modelOf(name);
    for (let length = 8; length < model.length - 16; length += 257) {
      await assert.rejects(foldConstants(model.subarray(0, length)), { code: 'BAD_FILE' });
    }
  }
});
