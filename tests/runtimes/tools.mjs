// The tools that this folder's package.json installs.
import { join } from 'node:path';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { output } from '../package/install.mjs';

export const here = import.meta.dirname;
export const installed = (path) => join(here, 'node_modules', path);

/** Bundles a Worker with Wrangler, and gives the folder. It sends nothing anywhere. */
export async function wranglerBuild(folder, args = []) {
  const outdir = scratchFolder();
  const command = [installed('wrangler/bin/wrangler.js'), 'deploy', '--dry-run'];
  await output(folder, process.execPath, [...command, '--outdir', outdir, ...args], {
    WRANGLER_HIDE_BANNER: 'true',
    WRANGLER_SEND_METRICS: 'false',
    WRANGLER_SEND_ERROR_REPORTS: 'false',
    XDG_CONFIG_HOME: scratchFolder(),
  });
  return outdir;
}
