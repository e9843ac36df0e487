// The ways to link the C library that tests/c-library leaves out.
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { COMPILERS, checkConsumer, finding, install } from '../c-library/projects.mjs';

for (const compiler of Object.keys(COMPILERS)) {
  test(`find_package, under ${compiler}`, () =>
    checkConsumer(compiler, finding(install(compiler))));
}

for (const compiler of ['clang', 'Emscripten']) {
  test(`add_subdirectory, under ${compiler}`, () => checkConsumer(compiler, [`-DSOURCE=${root}`]));
}
