// The strings of a .safetensors, against Python's safetensors both ways.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { init } from 'wasm-gather';
import { pythonTools } from '../../scripts/lib/toolchain.mjs';
import { fixture } from './listings.mjs';

const wg = await init();
const folder = mkdtempSync(join(tmpdir(), 'wasm-gather-metadata-'));
after(() => rmSync(folder, { recursive: true }));

const table = { shape: [1, 2], data: Float32Array.of(1, 2) };
const STRINGS = new Map([
  ['model', 'potion-base-8M'],
  ['', ''],
  ['__proto__', 'plain'],
  ['toJSON', '{"a":1}'],
  ['wasm_gather', 'has no dot'],
  ['\ufeff"\\\0\n', '\ufeff"\\\0\n\x7f%s\u2028'],
  ['名前😀'.repeat(50), 'é😀'.repeat(20_000)],
]);
const EXPECTED = Object.fromEntries(STRINGS);

async function metadataOf(source) {
  const file = await wg.open(source);
  await file.close();
  return file.metadata;
}

function withHeader(json) {
  const header = Buffer.from(json);
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header]);
}

test('Python reads the metadata that we save, and we read what it saves', async () => {
  const cases = [
    [{ table }, STRINGS],
    [{}, EXPECTED],
    [{ table: wg.quantize(table, { dtype: 'int8' }) }, STRINGS],
  ];
  const paths = cases.map(([tensors, metadata], i) => {
    const path = join(folder, `${i}.safetensors`);
    writeFileSync(path, wg.save(tensors, { metadata }));
    return path;
  });
  const script = fileURLToPath(new URL('metadata.py', import.meta.url));
  const python = join(pythonTools('test'), 'python');
  const found = JSON.parse(execFileSync(python, [script, ...paths], { maxBuffer: 1 << 24 }));
  const { 'wasm_gather.version': version, 'wasm_gather.tables': _, ...others } = found[2];
  assert.deepEqual([found[0], found[1], others, version], [EXPECTED, EXPECTED, EXPECTED, '1']);
  for (const path of [...paths, `${paths[0]}.python`])
    assert.deepEqual(await metadataOf(path), EXPECTED);
  assert.equal(wg.memoryUsage().used, 0);
});

test('without metadata, a file has no __metadata__ and gives an empty object', async () => {
  for (const format of ['safetensors', 'gguf', 'npy']) {
    const bytes = wg.save(table, { format });
    assert(!Buffer.from(bytes).includes('__metadata__'));
    assert.deepEqual(wg.save(table, { format, metadata: {} }), bytes);
    assert.deepEqual(await metadataOf(bytes), {});
  }
  for (const name of ['mixed.gguf', 'saved-version1.safetensors'])
    assert.deepEqual(await metadataOf(fixture(`files/${name}`)), {});
});

test("another writer's metadata gives its strings, and never our own keys", async () => {
  const cases = [
    ['null', {}],
    ['["a"]', {}],
    ['{ "a" : "\\u00e9" , "n": 1, "o": {"x": "y"}, "b": "1", "b": "2" }', { a: 'é', b: '2' }],
    ['{"wasm_gather.a-later-and-much-longer-key":"1","wasm\\u005fgather.x":"1"}', {}],
  ];
  for (const [json, expected] of cases)
    assert.deepEqual(await metadataOf(withHeader(`{"__metadata__":${json}}`)), expected);
});

test("the metadata of shards is merged, without their index's", async () => {
  const weight_map = { a: 'a.safetensors', b: 'b.safetensors' };
  for (const [name, shard] of Object.entries(weight_map)) {
    const metadata = { [name]: 'own', shared: name };
    writeFileSync(join(folder, shard), wg.save({ [name]: table }, { metadata }));
  }
  const index = join(folder, 'model.safetensors.index.json');
  writeFileSync(index, JSON.stringify({ metadata: { total_size: 16 }, weight_map }));
  assert.deepEqual(await metadataOf(index), { a: 'own', b: 'own', shared: 'b' });
});

test('metadata that cannot be saved is refused', () => {
  const cases = [
    [{ metadata: { a: 'b' }, format: 'gguf' }, /only in a \.safetensors, not in a \.gguf/],
    [{ metadata: { a: 'b' }, format: 'npy' }, /only in a \.safetensors, not in a \.npy/],
    [{ metadata: { a: 1 } }, /metadata\["a"\] must be a string, not 1/],
    [{ metadata: { a: undefined } }, /metadata\["a"\] must be a string, not undefined/],
    [{ metadata: { a: new Date(0) } }, /metadata\["a"\] must be a string/],
    [{ metadata: { a: '\ud83d' } }, /half a surrogate pair/],
    [{ metadata: new Map([[1, 'a']]) }, /cannot hold the name 1/],
    [{ metadata: ['a'] }, /metadata must be an object/],
    [{ metadata: { 'wasm_gather.tables': '{}' } }, /"wasm_gather\.tables".* are reserved/],
  ];
  for (const [options, message] of cases)
    assert.throws(() => wg.save(table, options), { code: 'INVALID_ARGUMENT', message });
  assert.equal(wg.memoryUsage().used, 0);
});
