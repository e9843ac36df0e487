// The several outputs of `split` all appear or none does, and no input is lost.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { WASI } from 'node:wasi';
import { at, folder, helper, module, python, runtimes, scratch } from './runtimes.mjs';

execFileSync(python, [helper('model.py')], { cwd: folder });
const SPLIT = 'split model.tflite --min-bytes 0';

function folderWith(...names) {
  const cwd = scratch();
  fs.copyFileSync(at('model.tflite'), join(cwd, 'model.tflite'));
  for (const name of names) fs.writeFileSync(join(cwd, name), `old ${name}`);
  return cwd;
}

const contents = (cwd) =>
  Object.fromEntries(
    fs.readdirSync(cwd).map((name) => [name, fs.readFileSync(join(cwd, name), 'latin1')]),
  );

for (const runtime of runtimes) {
  test(`under ${runtime.name}, an output is refused that would replace an input or another`, () => {
    const cwd = folderWith('tables');
    fs.symlinkSync('model.tflite', join(cwd, 'link'));
    const before = contents(cwd);
    for (const [outputs, cause] of [
      ['-o link --tables tables', /link: it is an input/],
      ['-o new --tables ./new', /the same file as the output/],
      ['-o missing/small --tables tables', /No such file/],
    ]) {
      runtime.fails(`${SPLIT} ${outputs}`, cause, 1, { cwd });
      assert.deepEqual(contents(cwd), before);
    }
  });
}

const EIO = 29;
const command = new WebAssembly.Module(fs.readFileSync(module));

/** Splits on a host whose `call` fails once, after so many have succeeded. Gives the exit status. */
function splitFailing(cwd, call, successes) {
  const log = fs.openSync(at('log'), 'w');
  const args = `wasm-gather ${SPLIT} -o small --tables tables`.split(' ');
  const preopens = { '.': cwd };
  const wasi = new WASI({ version: 'preview1', args, preopens, stdout: log, stderr: log });
  let left = successes;
  const failing = (...values) => (left-- === 0 ? EIO : wasi.wasiImport[call](...values));
  const imports = { wasi_snapshot_preview1: { ...wasi.wasiImport, [call]: failing } };
  return wasi.start(new WebAssembly.Instance(command, imports));
}

test('whichever step of the commit fails, the folder is as it was', () => {
  for (const old of [[], ['small', 'tables']]) {
    for (const call of ['fd_sync', 'path_rename']) {
      const cwd = folderWith(...old);
      const before = contents(cwd);
      let successes = 0;
      while (splitFailing(cwd, call, successes++) !== 0) {
        assert.match(fs.readFileSync(at('log'), 'utf8'), /cannot write (small|tables): I\/O error/);
        assert.deepEqual(contents(cwd), before);
      }
      assert.ok(successes > 2);
      const after = contents(cwd);
      assert.deepEqual(Object.keys(after), ['model.tflite', 'small', 'tables']);
      assert.match(after.small, /TFL3/);
      assert.match(after.tables, /positions\/table/);
    }
  }
});
