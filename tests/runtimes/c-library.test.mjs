// The ways to link the C library that tests/c-library leaves out.
import { join } from 'node:path';
import { test } from 'node:test';
import { wasiFlags } from '../../scripts/lib/cmake.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import {
  build,
  checkConsumer,
  checkExample,
  EXAMPLES,
  finding,
  install,
  output,
} from '../c-library/projects.mjs';
import { wasmtime } from '../cli/runtimes.mjs';

for (const compiler of ['GCC', 'clang', 'Emscripten']) {
  test(`find_package, under ${compiler}`, () =>
    checkConsumer(compiler, finding(install(compiler))));
}

for (const compiler of ['clang', 'Emscripten']) {
  test(`add_subdirectory, under ${compiler}`, () => checkConsumer(compiler, [`-DSOURCE=${root}`]));
}

test('the examples build for WASI, and run under wasmtime', () => {
  const toolchain = ['--toolchain', join(root, 'cmake/wasi.cmake'), ...wasiFlags()];
  const prefix = install('WASI', toolchain);
  const folder = build('WASI', 'examples/c-library', [...toolchain, ...finding(prefix)]);
  const [program, ...options] = wasmtime.command.slice(0, -1);
  for (const [name, ...args] of EXAMPLES)
    checkExample(name, output(program, [...options, join(folder, name), ...args]));
});
