// The C library under GCC. tests/runtimes/c-library.test.mjs has the other compilers.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import {
  build,
  checkConsumer,
  checkExample,
  EXAMPLES,
  filesIn,
  finding,
  install,
  output,
} from './projects.mjs';

const prefix = install('GCC');

test('a plain build installs the library and its public headers', () => {
  assert.deepEqual(readdirSync(join(prefix, 'include')), ['wasm_gather', 'wasm_gather.h']);
  assert.deepEqual(
    filesIn(prefix).filter((name) => /\.(a|wasm)$/.test(name)),
    ['libwasm_gather.a'],
  );
});

test('the examples of the docs build against it, and print what they say', () => {
  const folder = build('GCC', 'examples/c-library', finding(prefix));
  for (const [name, ...args] of EXAMPLES) checkExample(name, output(join(folder, name), args));
});

test('its names all start with wg_, and threads share no variable', () => {
  const archive = readdirSync(prefix, { recursive: true }).find((path) => path.endsWith('.a'));
  const listing = output('nm', ['--defined-only', '--format=sysv', join(prefix, archive)]);
  const symbols = listing
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim()))
    .filter((cells) => cells.length === 7);
  assert.ok(symbols.some(([name]) => name === 'wg_run'));
  for (const [name, , kind, , , , section] of symbols) {
    if (kind === kind.toUpperCase()) assert.match(name, /^wg_/);
    assert.doesNotMatch(section, /^\.(bss|data(?!\.rel\.ro))/, name);
  }
});

test('add_subdirectory gives exact results from C, C++ and threads, whatever the flags', () =>
  checkConsumer('GCC', [`-DSOURCE=${root}`, '-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON']));
