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
  if (op !== 'stablehloGather') continue;

  test(`so it is without what StableHLO's text leaves out, and with uint64 indices`, () => {
    const printed = Object.entries(options).filter(
      ([, value]) => value !== 0 && value.length !== 0,
    );
    // A start that is negative is clamped to 0.
    const data = BigUint64Array.from(decode(indices).data, (start) =>
      start > 0 ? BigInt(start) : 0n,
    );
    const starts = { shape: indices.shape, data };
    assert.deepEqual(wg[op](decode(params), starts, Object.fromEntries(printed)), decode(result));
  });
}

test('a uint64 index is judged, and named, by all its bits', () => {
  const table = Float32Array.of(1, 2, 3);
  const huge = BigUint64Array.of(2n ** 64n - 1n, 2n ** 63n, 2n ** 32n);
  const options = {
    sliceSizes: [1],
    collapsedSliceDims: [0],
    startIndexMap: [0],
    indexVectorDim: 1,
  };
  assert.deepEqual([...wg.stablehloGather(table, huge, options).data], [3, 3, 3]);
  assert.throws(() => wg.gather(table, huge, { wrapNegative: true }), {
    code: 'INDEX_OUT_OF_BOUNDS',
    message: /^index 18446744073709551615 at position 0/,
  });
});
