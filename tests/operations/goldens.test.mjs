// Results that scripts/make-goldens.py got from LiteRT, JAX and gguf, compared bit for bit.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { ARRAYS } from '../reference/tensors.mjs';

const wg = await init();
const lines = readFileSync(new URL('../fixtures/goldens.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n');

function decode({ base64, ...fields }) {
  const { buffer } = new Uint8Array(Buffer.from(base64, 'base64'));
  return { ...fields, data: new (ARRAYS[fields.dtype] ?? Uint8Array)(buffer) };
}

for (const { source, op, params, indices, options, result } of lines.map((line) =>
  JSON.parse(line),
)) {
  test(`${op} of ${params.dtype} [${params.shape}] by [${indices.shape}] is ${source}'s`, () => {
    assert.deepEqual(wg[op](decode(params), decode(indices), options), decode(result));
  });
}
