// Running the scripts of tests/models/cases, each of which prints JSON.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from '../../scripts/lib/shell.mjs';
import { pythonTools } from '../../scripts/lib/toolchain.mjs';

export function python(script, ...args) {
  const path = join(root, 'tests', 'models', 'cases', script);
  const options = { stdio: 'pipe', maxBuffer: 64 << 20 };
  return JSON.parse(
    execFileSync(join(pythonTools('test'), 'python'), ['-B', path, ...args], options),
  );
}
