// What each example host must do, in the packed package and with the commands of docs/abi.md.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { pythonTools } from '../../scripts/lib/toolchain.mjs';
import { output, pack, projectWith } from '../package/install.mjs';

export const python = join(pythonTools('test'), 'python');
export const folder = join(await projectWith((await pack()).tarball), 'node_modules/wasm-gather');
const cases = JSON.parse(await output(root, python, ['tests/abi/make-tables.py', folder]));

/** The words of the one command in the docs that matches. */
export function documented(pattern) {
  const lines = readFileSync(join(folder, 'docs/abi.md'), 'utf8').split('\n');
  const found = lines.filter((line) => pattern.test(line));
  assert.equal(found.length, 1, String(pattern));
  return found[0].split(' ');
}

const numbers = (line) => line.match(/-?\d[\d.e+-]*/g).map(Number);

function assertClose(actual, expected) {
  assert.equal(actual.length, expected.length);
  for (const [i, value] of expected.entries()) {
    assert.ok(Math.abs(actual[i] - value) <= 1e-5 * Math.max(1, Math.abs(value)), `${actual}`);
  }
}

/** Tests a documented command whose last five words are the module, a file, a name and two ids. */
export function testHost(title, words) {
  const [program, ...leading] = words.slice(0, -5);
  const [module, ...request] = words.slice(-5);
  const start = (...args) =>
    spawnSync(program, [...leading, ...args.map(String)], { cwd: folder, encoding: 'utf8' });

  function lines(...args) {
    const { status, stdout, stderr } = start(module, ...args);
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
    return stdout.trimEnd().split('\n');
  }

  function assertFails(pattern, ...args) {
    const { status, stdout, stderr } = start(...args);
    assert.deepEqual({ status, stdout }, { status: 1, stdout: '' });
    assert.match(stderr, pattern);
    assert.match(stderr, /^.*\n$/);
  }

  test(`${title} runs as documented`, () => {
    const rows = lines(...request).slice(0, 2);
    assert.deepEqual(
      rows.map((row) => numbers(row).map(Math.fround)),
      cases[0].rows.slice(0, 2),
    );
  });

  for (const { file, name, ids, rows, mean, near } of cases) {
    test(`${title} looks up, pools and searches "${name}" of ${file}`, () => {
      const printed = lines(file, name, ...ids);
      assert.equal(printed.pop(), '0 bytes in use');
      const values = printed.map(numbers);
      assert.deepEqual(
        values.splice(0, ids.length).map((row) => row.map(Math.fround)),
        rows,
      );
      assertClose(values.shift(), mean);
      assertClose(values.flat(), near.flat());
    });
  }

  test(`${title} says what is wrong, in one line`, () => {
    const whole = readFileSync(join(folder, 'model.gguf'));
    writeFileSync(join(folder, 'cut.gguf'), whole.subarray(0, -100));
    const name = 'token_embd.weight';
    assertFails(/missing\.gguf/, module, 'missing.gguf', name, 0);
    assertFails(/cut off/, module, 'cut.gguf', name, 0);
    assertFails(
      /no tensor is named "token".*"token_embd\.weight"/,
      module,
      'model.gguf',
      'token',
      0,
    );
    assertFails(/name a tensor/, module, 'model.gguf', '', 0);
    assertFails(/index 300 at position 1 .* 300 rows/, module, 'model.gguf', name, 0, 300);
    assertFails(/index -1 at position 0/, module, 'model.gguf', name, -1);
    assertFails(/rank 2, not shape \[3\]/, module, 'many.safetensors', 'layer.7.bias', 0);
  });

  test(`${title} refuses a module of another version`, () => {
    // Its abi_version gives 2, and its other exports do nothing.
    const section = (id, ...bytes) => [id, bytes.length, ...bytes];
    const named = (name, index) => [name.length, ...Buffer.from(name), 0, index];
    const other = [
      ...[0, ...Buffer.from('asm'), 1, 0, 0, 0],
      ...section(1, 2, 0x60, 0, 0, 0x60, 0, 1, 0x7f),
      ...section(3, 2, 0, 1),
      ...section(
        7,
        3,
        ...named('_initialize', 0),
        ...named('job_table_open', 0),
        ...named('abi_version', 1),
      ),
      ...section(10, 2, ...[2, 0, 0x0b], ...[4, 0, 0x41, 2, 0x0b]),
    ];
    writeFileSync(join(folder, 'other.wasm'), Uint8Array.from(other));
    assertFails(/version 1 of the ABI/, 'other.wasm', ...request);
    assertFails(/is not wasm-gather\.wasm/, module.replace('.wasm', '-core.wasm'), ...request);
  });

  return {
    lines,
    numbers,
    assertFails: (pattern, ...args) => assertFails(pattern, module, ...args),
  };
}
