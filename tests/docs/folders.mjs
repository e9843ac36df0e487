import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';

const scratch = scratchFolder();
let count = 0;

/** A new folder, called "my site", that holds these files. */
export function folderWith(files) {
  const folder = join(scratch, String(count++), 'my site');
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
