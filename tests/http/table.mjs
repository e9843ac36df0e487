// The table that these tests serve.
import assert from 'node:assert/strict';
import { countingNpy, countingRows } from '../support/file-writers.mjs';

export const WIDTH = 256;
export const TABLE = countingNpy(4096, WIDTH);

export async function lookUp(file, ids) {
  assert.deepEqual((await file.embeddingLookup('array', ids)).data, countingRows(ids, WIDTH));
}
