// Comparing an open file with what the fixtures' scripts say that it holds.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

export const fixture = (name) => new URL(`../fixtures/${name}`, import.meta.url);
export const readJson = (name) => JSON.parse(readFileSync(fixture(name), 'utf8'));

function numbers({ dtype, shape, data }) {
  const bits = { int4: 4, uint4: 4, int2: 2, uint2: 2 }[dtype];
  // Adding 0 makes -0, which JSON did not keep, into 0.
  if (!bits) return Array.from(data, (value) => Number(value) + 0);
  const wrap = dtype.startsWith('u') ? BigInt.asUintN : BigInt.asIntN;
  return Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, i) =>
    Number(wrap(bits, BigInt(data[(i * bits) >> 3] >> ((i * bits) & 7)))),
  );
}

function rowsOf({ shape, values }, ids) {
  const width = values.length / shape[0];
  return ids.flatMap((id) => values.slice(id * width, (id + 1) * width)).map((value) => value + 0);
}

export async function checkTensor(wg, file, expected) {
  const { name, shape, lacks } = expected;
  if (lacks)
    return assert.rejects(file.load(name), { code: 'UNSUPPORTED_TYPE', message: RegExp(lacks) });
  const table = await file.load(name);
  assert.deepEqual([table.dtype, table.shape], [expected.dtype, shape]);
  if (shape.length < 2 || shape[0] === 0) {
    assert.deepEqual(numbers(table), expected.values);
  } else {
    const all = Array.from({ length: shape[0] }, (_, id) => id);
    assert.deepEqual(numbers(wg.embeddingLookup(table, all)), rowsOf(expected, all), name);
    // The second list finds some of its rows in the cache.
    for (const ids of [[shape[0] - 1, 1, shape[0] - 1], all.toReversed()]) {
      assert.deepEqual(numbers(await file.embeddingLookup(name, ids)), rowsOf(expected, ids), name);
    }
  }
  table.dispose();
}

export async function checkListing(wg, file, listing) {
  const brief = (tensors) =>
    tensors.map(({ name, dtype, shape }) => JSON.stringify([name, dtype, shape])).sort();
  assert.deepEqual(brief(file.tensors), brief(listing));
  for (const expected of listing) await checkTensor(wg, file, expected);
}
