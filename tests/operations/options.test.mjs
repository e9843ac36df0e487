// Options mean the same however an object holds them, and are read once.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { concat, npyHeader } from '../support/file-writers.mjs';

const wg = await init();
const table = { shape: [3, 2], data: Float32Array.of(1, 2, 3, 4, 5, 6) };
const file = await wg.open(concat(npyHeader('<f4', table.shape), table.data));

const BAGS = {
  'in memory': (options) => wg.embeddingBag(table, [[0, 2]], options),
  'in a plan': (options) => wg.prepare('embeddingBag', table, [[0, 2]], options).run(),
  'from a file': (options) => file.embeddingBag(undefined, [[0, 2]], options),
};

for (const [where, bag] of Object.entries(BAGS)) {
  test(`inherited options and getters count, ${where}`, async () => {
    class Pooling {
      get mode() {
        return 'sum';
      }
    }
    const hidden = Object.defineProperty({}, 'mode', { value: 'sum' });
    for (const options of [new Pooling(), Object.create({ mode: 'sum' }), hidden]) {
      assert.deepEqual([...(await bag(options)).data], [6, 8]);
    }
  });

  test(`each option is read once, ${where}`, async () => {
    const read = [];
    const options = new Proxy(
      { mode: 'sum', paddingIndex: 0, weights: [[1, 2]] },
      { get: (target, name) => read.push(name) && target[name] },
    );
    assert.deepEqual([...(await bag(options)).data], [10, 12]);
    assert.deepEqual(read, [...new Set(read)]);
  });
}

test('a getter that disposes the table fails the call, and reads no freed memory', () => {
  const resident = wg.tensor(table);
  const options = {
    get axis() {
      resident.dispose();
      return 0;
    },
  };
  assert.throws(() => wg.gather(resident, [0], options), { message: /disposed/ });
});

test('a getter that disposes the plan fails the run', () => {
  const ids = wg.tensor({ shape: [1, 1], data: Int32Array.of(0) });
  const plan = wg.prepare('embeddingBag', table, ids);
  const inputs = {
    get weights() {
      return plan.dispose();
    },
  };
  assert.throws(() => plan.run(ids, inputs), { message: /plan has been disposed/ });
});
