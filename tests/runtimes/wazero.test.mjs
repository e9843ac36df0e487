// The example in Go.
import assert from 'node:assert/strict';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { goEnv } from '../../scripts/lib/toolchain.mjs';
import { documented, folder, testHost } from '../abi/hosts.mjs';
import { output } from '../package/install.mjs';
import { countingNpy } from '../support/file-writers.mjs';

const env = goEnv();
await output(folder, 'go', documented(/^go build/).slice(1), env);
const { assertFails } = testHost('the Go host', documented(/^examples\/wazero-host\/build/));

test('the Go host refuses a model of several files', () => {
  for (const [file, name] of [
    ['model.safetensors.index.json', 'layer.3.weight'],
    ['scattered.onnx', 'scattered.two'],
  ]) {
    assertFails(/the data is in another file/, join(root, 'tests/fixtures/models', file), name, 0);
  }
});

test('the Go host takes bags, modes and metrics, and frees what fails', async () => {
  const example = join(folder, 'examples/wazero-host');
  copyFileSync(join(import.meta.dirname, 'app/table_test.go'), join(example, 'table_test.go'));
  writeFileSync(join(example, 'counting.npy'), countingNpy(10_000, 2));
  assert.match(await output(example, 'go', ['test', '-v'], env), /--- PASS: TestTable/);
});
