import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { pythonTools } from '../../scripts/lib/toolchain.mjs';

/** Runs a script of this folder, which saves models and what Python makes of some texts with each. */
export function madeByPython(script) {
  const folder = mkdtempSync(join(tmpdir(), 'wasm-gather-'));
  after(() => rmSync(folder, { recursive: true }));
  const path = fileURLToPath(new URL(script, import.meta.url));
  execFileSync(join(pythonTools('model2vec'), 'python'), [path, folder]);
  const { texts, cases } = JSON.parse(readFileSync(join(folder, 'cases.json'), 'utf8'));
  return { texts, cases, folderOf: (name) => join(folder, name) };
}
