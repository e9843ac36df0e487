// The command on ONNX, on models in several files, and with a table's scales declared.
import assert from 'node:assert/strict';
import { cpSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { init } from 'wasm-gather';
import { at, node, parseLines, read, wasmtime } from '../cli/runtimes.mjs';
import { fixture, readJson } from './listings.mjs';

const listings = readJson('models.json');
const FLAGS = { dtype: '--as', scale: '--scale', zeroPoint: '--zero-point', bias: '--bias' };

for (const copy of ['models', 'broken'])
  cpSync(fileURLToPath(fixture('models')), at(copy), { recursive: true });
cpSync(fixture('files/declared.safetensors'), at('declared.safetensors'));

function checkLastRow(runtime, path, { name, shape: [rows, width], values }, flags = []) {
  const args = ['lookup', path, '--tensor', name, '--indices', `${rows - 1}`, ...flags];
  const [row] = parseLines(runtime.output(args));
  assert.deepEqual(
    row.map((value) => Math.fround(value) + 0),
    values.slice(-width).map((value) => value + 0),
    name,
  );
}

for (const runtime of [node, wasmtime]) {
  test(`${runtime.name}: every part of a model is listed and read`, () => {
    for (const name of [
      'model.safetensors.index.json',
      'split-00001-of-00003.gguf',
      'scattered.onnx',
    ]) {
      const { tensors } = JSON.parse(runtime.output(`inspect models/${name} --json`));
      const names = (list) => list.map(({ name }) => name).sort();
      assert.deepEqual(names(tensors), names(listings[name]));
      checkLastRow(runtime, `models/${name}`, listings[name][1]);
    }
  });
}

test('inspect gives the size of all parts together', () => {
  const parts = [1, 2, 3].map((number) => `models/split-0000${number}-of-00003.gguf`);
  const { size } = JSON.parse(node.output(['inspect', parts[0], '--json']));
  assert.equal(size, Buffer.concat(parts.map(read)).length);
});

test('--as, --scale, --zero-point and --bias declare a table', () => {
  for (const table of readJson('declared.json').filter(({ declared }) => declared.dtype)) {
    const flags = Object.entries(table.declared).flatMap(([key, value]) => [FLAGS[key], value]);
    checkLastRow(node, 'declared.safetensors', table, flags);
  }
  node.fails(
    'lookup declared.safetensors --tensor mlx --as q4_0 --indices 0',
    /cannot be read as q4_0/,
  );
  node.fails(
    'lookup declared.safetensors --tensor mlx --scale none --indices 0',
    /no tensor is named "none"/,
  );
});

test('--zero-point takes a number, unless a tensor has that name', async () => {
  const w = { shape: [1, 2], data: Uint8Array.of(10, 20) };
  const saved = (await init()).save({ w, s: Float32Array.of(1), 8: Int32Array.of(3) });
  writeFileSync(at('named.safetensors'), saved);
  const lookup = 'lookup named.safetensors --tensor w --indices 0 --scale s --zero-point';
  for (const [word, zero] of [
    ['7', 7],
    ['0', 0],
    ['8', 3],
    ['+8', 8],
  ])
    assert.deepEqual(parseLines(node.output(`${lookup} ${word}`)), [[10 - zero, 20 - zero]]);
  node.fails(`${lookup} 7.5`, /no tensor is named "7.5"/);
  node.fails(`${lookup} 4294967304`, /is not an int32/);
});

test('a part that is missing, cut off or outside the folder is named', () => {
  rmSync(at('broken/model-00002-of-00003.safetensors'));
  node.fails(
    'inspect broken/model.safetensors.index.json',
    /cannot open broken\/model-00002-of-00003/,
  );
  truncateSync(at('broken/data/external.bin'), 100);
  node.fails('inspect broken/external.onnx', /data\/external\.bin: the file is cut off/);
  writeFileSync(at('broken/index.json'), '{"weight_map":{"t":"../declared.safetensors"}}');
  node.fails('inspect broken/index.json', /not a file inside its own folder/);
});
