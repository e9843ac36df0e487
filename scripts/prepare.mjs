// Builds the package when npm packs it, or installs it from a folder or a git URL.
import { spawnSync } from 'node:child_process';
import { root } from './lib/shell.mjs';

// Before version 11, npm runs this script even when it is told to run none.
if (process.env.npm_config_ignore_scripts === 'true') process.exit();

// npm hands its flags down, but these were not meant for the install of the build's own tools.
const flags = { npm_config_dry_run: 'false', npm_config_global: 'false' };

const { status } = spawnSync(process.execPath, ['scripts/build.mjs'], {
  cwd: root,
  env: { ...process.env, ...flags },
  // Standard output belongs to npm, which may be printing JSON.
  stdio: ['ignore', process.stderr, process.stderr],
});
process.exit(status ?? 1);
