// Builds dist/, after installing whatever that needs.
//
//   node scripts/build.mjs [--no-command]
//
// The WASI command needs a second compiler, so what does not run the command can leave it out.
import { copyFileSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { cmakeBuild } from './lib/cmake.mjs';
import { npmBin, root, run } from './lib/shell.mjs';
import { npmInstall } from './lib/toolchain.mjs';

const { values } = parseArgs({ options: { 'no-command': { type: 'boolean' } } });
const whole = !values['no-command'];

npmInstall();
const builds = [cmakeBuild('library'), ...(whole ? [cmakeBuild('cli')] : [])];

const dist = join(root, 'dist');
if (whole) rmSync(dist, { recursive: true, force: true });
mkdirSync(dist, { recursive: true });
for (const folder of builds) {
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.wasm'))) {
    copyFileSync(join(folder, name), join(dist, name));
  }
}

// Imported late, because it needs the packages installed above.
const { bundle } = await import('./lib/bundle.mjs');
await bundle();
run(npmBin('tsc'), ['--project', 'bindings/js']);
