// npm run bench [-- PART] [ARGUMENT...]: builds the package, and runs one part of the benchmark.
// A part is a folder here with a run.mjs, which measures dist/ and prints Markdown.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from '../scripts/lib/shell.mjs';
import { npmInstall } from '../scripts/lib/toolchain.mjs';

/** @param {string} part */
const scriptOf = (part) => join(root, 'bench', part, 'run.mjs');

const given = process.argv.slice(2);
const [part, ...args] = given[0] && existsSync(scriptOf(given[0])) ? given : ['gathers', ...given];
run(process.execPath, ['scripts/build.mjs', '--no-command'], { quiet: true });
// Its packages include a link to this one.
npmInstall(join(root, 'bench'));
run(process.execPath, [scriptOf(part), ...args]);
