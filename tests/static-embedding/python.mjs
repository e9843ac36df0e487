import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { pythonTools } from '../../scripts/lib/toolchain.mjs';

/** Runs a script of this folder, which saves models and what Python makes of some texts with each. */
export function madeByPython(script) {
  const folder = scratchFolder();
  const path = fileURLToPath(new URL(script, import.meta.url));
  execFileSync(join(pythonTools('model2vec'), 'python'), [path, folder]);
  const { texts, cases } = JSON.parse(readFileSync(join(folder, 'cases.json'), 'utf8'));
  return { texts, cases, folderOf: (name) => join(folder, name) };
}
