// Installing from a git URL, where npm builds the package in a clone of its own.
import assert from 'node:assert/strict';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { checkBin, LOOKUPS } from '../package/expected.mjs';
import { output, projectWith } from '../package/install.mjs';

/** A repository of the working tree as it is now, so that uncommitted changes are tested too. */
async function snapshot() {
  const folder = scratchFolder();
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  for (const file of (await output(root, 'git', listing)).split('\0')) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(folder, file));
  }
  const settings = ['user.name=test', 'user.email=', 'commit.gpgSign=false'];
  const flags = settings.flatMap((setting) => ['-c', setting]);
  for (const command of [['init'], ['add', '--all'], ['commit', '--message=Snapshot']]) {
    await output(folder, 'git', [...flags, ...command]);
  }
  return folder;
}

test('installed from a git URL, the import and the bin do a lookup', async () => {
  const project = await projectWith(`git+${pathToFileURL(await snapshot())}`, ['--prefer-offline']);
  assert.deepEqual(JSON.parse(await output(project, process.execPath, ['command.js'])), LOOKUPS);
  await checkBin(project);
});
