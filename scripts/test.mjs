// Builds everything, then runs the given test files and folders, or else all but tests/runtimes.
import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root, run } from './lib/shell.mjs';

/** @param {string} path */
function testsAt(path) {
  if (!statSync(resolve(root, path)).isDirectory()) return [path];
  const names = readdirSync(resolve(root, path)).filter((name) => name.endsWith('.test.mjs'));
  return names.map((name) => join(path, name));
}

const named = process.argv.slice(2);
const all = readdirSync(join(root, 'tests'))
  .filter((name) => name !== 'runtimes')
  .map((name) => join('tests', name));

// Tests run ONNX Runtime, and should send nothing anywhere.
process.env.ORT_DISABLE_TELEMETRY = '1';

run(process.execPath, ['scripts/build.mjs']);
// Two files at a time, however many cores there are: some take gigabytes of memory.
const flags = ['--test', '--test-concurrency=2', '--test-reporter=spec'];
run(process.execPath, [...flags, ...(named.length > 0 ? named : all).flatMap(testsAt)]);
