// The packed package under Jest with jsdom, set up as docs/runtimes.md says.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { output, pack, projectWith } from '../package/install.mjs';
import { installed } from './tools.mjs';

const project = await projectWith((await pack()).tarball);

function runJest(name, body, ...args) {
  writeFileSync(join(project, name), `import { init } from 'wasm-gather';\n${body}`);
  const jest = ['--experimental-vm-modules', installed('jest/bin/jest.js'), '--no-cache', '--json'];
  // Jest looks for jest-environment-jsdom in the project, and then beside itself.
  return output(project, process.execPath, [...jest, ...args, name]).then(JSON.parse);
}

test('without a set-up, init names what jsdom lacks', async () => {
  const body = `test('init', () => expect(init()).rejects.toMatchObject({
    code: 'UNSUPPORTED_RUNTIME',
    message: expect.stringMatching(/no DecompressionStream or Response.*Jest/),
  }));`;
  assert.equal((await runJest('bare.test.js', body, '--env=jsdom')).numPassedTests, 1);
});

test('with the documented set-up, tables and files work', async () => {
  const page = readFileSync(join(root, 'docs/runtimes.md'), 'utf8');
  const files = [...page.matchAll(/```js\n\/\/ (jest\.\w+\.js)\n(.*?)```/gs)];
  assert.equal(files.length, 2);
  for (const [, name, text] of files) writeFileSync(join(project, name), text);
  const body = `
    const table = { shape: [2, 2], data: Int8Array.of(1, 2, 3, 4), quant: { axis: 0, scale: Float32Array.of(1, 2) } };
    test('a lookup', async () => {
      expect(document.body).toBeDefined();
      expect((await init()).embeddingLookup(table, [1]).data).toEqual(Float32Array.of(6, 8));
    });
    test.each(['bytes', 'buffer'])('a file, as %s', async (form) => {
      const wg = await init();
      const bytes = wg.save({ table }, { format: 'safetensors' });
      const file = await wg.open(form === 'bytes' ? bytes : bytes.buffer);
      expect((await file.embeddingLookup('table', [1])).data).toEqual(Float32Array.of(6, 8));
    });
    test('a file by its path', async () => {
      const file = await (await init()).open('files/sample/model.safetensors');
      const { name, shape } = file.tensors[0];
      expect((await file.embeddingLookup(name, [1])).shape).toEqual([1, shape[1]]);
      await file.close();
    });`;
  assert.equal((await runJest('set-up.test.js', body)).numPassedTests, 4);
});
