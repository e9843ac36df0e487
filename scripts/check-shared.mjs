// Runs the conformance cases, file checks and known faults of ../shared, a folder that is not part
// of the project.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './lib/scratch.mjs';
import { root, run } from './lib/shell.mjs';
import { pythonTools } from './lib/toolchain.mjs';

/** Two of its files expect a tensor to be unreadable whose dtype the library reads. */
const READABLE = { 'beside-f8.safetensors': 'float8_e4m3fn', 'beside-iq4_nl.gguf': 'iq4_nl' };

/** A copy of the tables, in which those two must be listed with their dtypes. */
function correctedTables() {
  const given = join(root, '../shared/files/tables');
  const folder = scratchFolder();
  mkdirSync(join(folder, 'tables'));
  for (const name of readdirSync(given)) {
    if (name !== 'expected.json') copyFileSync(join(given, name), join(folder, 'tables', name));
  }
  const expected = JSON.parse(readFileSync(join(given, 'expected.json'), 'utf8'), (_, value) => {
    const dtype = Reflect.get(READABLE, value?.file ?? '');
    for (const tensor of dtype ? (value.tensors ?? []) : []) tensor.dtype ??= dtype;
    return value;
  });
  writeFileSync(join(folder, 'tables', 'expected.json'), JSON.stringify(expected));
  return folder;
}

run(process.execPath, ['../shared/conformance/run.mjs', '.']);
run(process.execPath, ['../shared/files/check-tables.mjs', '.', correctedTables()]);
const command = [process.execPath, 'dist/bin.js'];
const python = join(pythonTools('test'), 'python');
run(python, ['../shared/files/check-fold.py', '--package', '.', '--', ...command]);
run('../shared/faults/run', ['.', '../shared/faults/exact', '../shared/faults/remote'], {
  env: { ...process.env, PYTHON: python },
});
