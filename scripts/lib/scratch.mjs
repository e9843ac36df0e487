import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A folder that lasts as long as this process. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'wasm-gather-')));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
