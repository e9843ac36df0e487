// The example in Python. That in Go is in tests/runtimes.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { output } from '../package/install.mjs';
import { documented, folder, python, testHost } from './hosts.mjs';

// Python's development mode reports a file that is left open.
const command = (pattern) => [python, '-X', 'dev', ...documented(pattern).slice(1)];
const { lines, numbers } = testHost('the Python host', command(/^python .* model\.gguf/));

test('the Python host pools a table in memory', async () => {
  const [program, ...args] = command(/^python .*\.wasm$/);
  assert.deepEqual((await output(folder, program, args)).split('\n'), [
    '[2, 0] [[3.0, 4.0, 5.0]]',
    '[1, 4] index 4 at position 1 is out of bounds for the 4 rows of axis 0',
    '[3, 3] [[9.0, 10.0, 11.0]]',
    '0 bytes in use',
    '',
  ]);
});

test('the Python host takes bags, modes and metrics, and frees what fails', async () => {
  const args = [join(root, 'tests/abi/use-table.py'), 'dist/wasm-gather.wasm'];
  const printed = await output(folder, python, args, { PYTHONPATH: 'examples/wasmtime-host' });
  assert.equal(printed, 'checked\n');
});

for (const [set, file, name] of [
  ['files', 'constants.tflite', 'blockwise'],
  ['models', 'model.safetensors.index.json', 'layer.3.weight'],
  ['models', 'split-00001-of-00003.gguf', 'blk.2.weight'],
  ['models', 'scattered.onnx', 'scattered.two'],
]) {
  test(`the Python host reads ${file}`, () => {
    const written = JSON.parse(readFileSync(join(root, `tests/fixtures/${set}.json`)));
    const { shape, values } = written[file].find((tensor) => tensor.name === name);
    const printed = lines(join(root, 'tests/fixtures', set, file), name, 2);
    assert.deepEqual(numbers(printed[0]), values.slice(2 * shape[1], 3 * shape[1]));
    assert.equal(printed.at(-1), '0 bytes in use');
  });
}
