// Holds consumer/tables.c to what the fixtures' own writers say that each file has.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { init } from 'wasm-gather';
import { root } from '../../scripts/lib/shell.mjs';
import { readJson } from '../files/listings.mjs';
import { recordOf } from '../index/vectors.mjs';

const wg = await init();
const UNSUPPORTED_TYPE = 3;
const HAS_PARTS = /external|scattered|index\.json|-of-/;
// These store nothing as a tensor in memory has it.
const NEVER_IN_PLACE = /fortran|big-endian/;
const ALWAYS_IN_PLACE = /^version\d\.npy|\.gguf$/;

const bytesOf = (hex) => Uint8Array.from(Buffer.from(hex, 'hex'));
// Adding 0 makes -0, which JSON did not keep, into 0.
const floatsOf = (hex) => Array.from(new Float32Array(bytesOf(hex).buffer), (value) => value + 0);

function run(program, mode, path, ...args) {
  const options = { cwd: dirname(path), encoding: 'utf8', stdio: 'pipe' };
  const printed = execFileSync(program, [mode, basename(path), ...args], options);
  return printed.trim().split('\n').map(JSON.parse);
}

/** Gives whether the tensor could be used as a table. */
function checkRows({ rows, sum, hits }, { name, dtype, shape, values }) {
  const isTable = shape.length >= 2 && shape[0] > 0 && !['bool', 'complex64'].includes(dtype);
  assert.equal(rows.status === 0, isTable, name);
  if (!isTable) return false;
  assert.equal(rows.dtype, 'float32');
  const width = values.length / shape[0];
  const rowOf = (id) => values.slice(id * width, (id + 1) * width);
  const [last, first] = [shape[0] - 1, 0].map((id) => rowOf(id).map((x) => Math.fround(x) + 0));
  assert.deepEqual(floatsOf(rows.data), [...last, ...first], name);
  const query = last.map((value, i) => Math.fround(value + first[i]) + 0);
  assert.deepEqual(floatsOf(sum.data), query, name);
  if (shape.length > 2) return true;
  const dot = (id) => Math.fround(rowOf(id).reduce((all, value, i) => all + value * query[i], 0));
  const best = Array.from({ length: shape[0] }, (_, id) => [id, dot(id) + 0])
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3);
  assert.deepEqual(
    hits.map(([id, score]) => [id, ...floatsOf(score)]),
    best,
    name,
  );
  return true;
}

function checkListing(program, mode, path, listing) {
  const found = run(program, mode, path);
  const file = basename(path);
  assert.equal(found.length, listing.length, file);
  let checked = 0;
  for (const expected of listing) {
    const tensor = found.find(({ name }) => name === Buffer.from(expected.name).toString('hex'));
    assert.deepEqual([tensor.dtype ?? null, tensor.shape], [expected.dtype, expected.shape]);
    assert.equal(tensor.status, expected.lacks ? UNSUPPORTED_TYPE : 0, expected.name);
    if (expected.lacks) continue;
    checked += checkRows(tensor.opened, expected) + checkRows(tensor.loaded, expected);
    assert.equal(tensor.loaded.bytesRead, 0);
    assert.equal(tensor.loaded.inPlace, tensor.opened.inPlace);
    if (NEVER_IN_PLACE.test(file)) assert.equal(tensor.opened.inPlace, false);
    if (ALWAYS_IN_PLACE.test(file)) assert.equal(tensor.opened.inPlace, mode === 'map');
  }
  return checked;
}

function checkFormats(program, mode) {
  let checked = 0;
  for (const folder of ['files', 'models']) {
    for (const [file, listing] of Object.entries(readJson(`${folder}.json`))) {
      if (mode === 'map' && HAS_PARTS.test(file)) continue;
      checked += checkListing(program, mode, join(root, 'tests/fixtures', folder, file), listing);
    }
  }
  assert.ok(checked > 50, `only ${checked} tables were compared`);
}

function checkDeclared(program, mode) {
  const path = join(root, 'tests/fixtures/files/declared.safetensors');
  for (const table of readJson('declared.json')) {
    const words = ['dtype', 'scale', 'zeroPoint', 'bias'].map((key) => table.declared[key] ?? '');
    const [{ opened, loaded }] = run(program, mode, path, table.name, ...words);
    assert.ok(checkRows(opened, table) && checkRows(loaded, table), table.name);
    assert.equal(opened.inPlace, mode === 'map', table.name);
  }
}

/** The package's module gives the hits, and other tests hold that to an exact search. */
async function checkIndexes(program, mode) {
  for (const [code, metric] of ['cosine', 'dot', 'l2'].entries()) {
    const path = join(root, `tests/fixtures/indexes/v1-${metric}.safetensors`);
    const [{ row, hits, ...about }] = run(program, mode, path, '77');
    const index = await wg.openIndex(readFileSync(path));
    const { width } = index;
    assert.deepEqual(about, { rows: 1025, width, metric: code, metadata: { model: 'topics' } });
    const query = Float32Array.from(floatsOf(row.data));
    const { ids, scores } = await index.search(query, { k: 5, effort: 0.06 });
    await index.close();
    if (metric !== 'dot') assert.equal(hits[0][0], 77);
    assert.deepEqual(
      hits.map(([id, score, record]) => [id, ...floatsOf(score), `${Buffer.from(record, 'hex')}`]),
      Array.from(ids.data, (id, i) => [id, scores.data[i] + 0, `${recordOf(id)}\0`]),
    );
  }
}

export async function checkFiles(program) {
  for (const mode of ['read', 'map']) {
    checkFormats(program, mode);
    checkDeclared(program, mode);
    await checkIndexes(program, mode);
  }
  const [{ opened }] = run(program, 'read', join(root, 'sample/model.safetensors'));
  assert.ok(opened.bytesRead > 0 && opened.bytesRead < 10_000, 'a lookup reads only its rows');
}
