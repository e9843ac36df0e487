// Builds the package, then runs tests/runtimes: the slower tests, with tools of their own.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './lib/shell.mjs';
import { condaTools, npmInstall } from './lib/toolchain.mjs';

const folder = join(root, 'tests', 'runtimes');
const named = process.argv.slice(2);
const all = readdirSync(folder)
  .filter((name) => name.endsWith('.test.mjs'))
  .map((name) => join(folder, name));

run(process.execPath, ['scripts/build.mjs']);
npmInstall(folder);
// Wrangler and Puppeteer need Node 22. This also tries the package on a recent Node.
const recent = condaTools('node', ['nodejs=26']);
const node = recent ? join(recent, 'node') : process.execPath;
const flags = ['--test', '--test-concurrency=2', '--test-reporter=spec', '--test-timeout=900000'];
run(node, [...flags, ...(named.length > 0 ? named : all)]);
