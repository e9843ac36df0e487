// The demo's static files, built from web-demo/.
import { cpSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './shell.mjs';
import { npmInstall } from './toolchain.mjs';

const source = join(root, 'web-demo');

/**
 * The page offers the package itself, under a name that has no version.
 * @param {string} site
 */
function addPackage(site) {
  run('npm', ['pack', '--ignore-scripts', '--pack-destination', site], { quiet: true });
  const [tarball] = readdirSync(site).filter((name) => name.endsWith('.tgz'));
  renameSync(join(site, tarball), join(site, 'wasm-gather.tgz'));
}

/** @param {string} site a folder, which is made anew */
export async function buildSite(site) {
  npmInstall();
  npmInstall(source);
  // The page offers the whole package, and a build with --no-command leaves a part out.
  const built = ['index.js', 'wasm-gather-cli.wasm'].every((name) =>
    existsSync(join(root, 'dist', name)),
  );
  if (!built) run(process.execPath, ['scripts/build.mjs']);
  // Imported late, because it needs the packages installed above.
  const { build } = await import('esbuild');
  rmSync(site, { recursive: true, force: true });
  const entries = [
    'main.tsx',
    'style.css',
    'tables/worker.ts',
    'tables/quantise-worker.ts',
    'tables/split-worker.ts',
    'search/worker.ts',
    'speed/worker.ts',
  ];
  await build({
    absWorkingDir: root,
    entryPoints: entries.map((name) => join(source, name)),
    // An alias is resolved from the root, where the package's own exports answer to its name.
    alias: { 'wasm-gather': 'wasm-gather' },
    outdir: site,
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    logLevel: 'warning',
  });
  for (const name of ['index.html', 'icon.svg']) cpSync(join(source, name), join(site, name));
  cpSync(join(root, 'sample'), join(site, 'sample'), { recursive: true });
  addPackage(site);
}
