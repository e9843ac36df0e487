// Running the benchmark's TypeScript: in this process, or in pages of Chromium.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { serve } from '../../scripts/lib/serve.mjs';
import { root } from '../../scripts/lib/shell.mjs';

export const built = join(root, 'build', 'bench');

export const nodeName = `Node ${process.versions.node.split('.')[0]}`;

/** @type {import('esbuild').BuildOptions} */
const BUNDLING = { absWorkingDir: root, bundle: true, format: 'esm', logLevel: 'error' };

/**
 * Gives the path of a bundle for Node. It lies beside the benchmark's packages, which Node loads as
 * they are published.
 * @param {string} entry from the project's root
 */
export async function bundleForNode(entry) {
  const outdir = join(root, 'bench', 'node_modules', '.built');
  await build({
    ...BUNDLING,
    entryPoints: [entry],
    outdir,
    outExtension: { '.js': '.mjs' },
    platform: 'node',
    splitting: true,
    packages: 'external',
  });
  return join(outdir, `${basename(entry, '.ts')}.mjs`);
}

/** @param {string} entry from the project's root */
export const importInNode = async (entry) => import(pathToFileURL(await bundleForNode(entry)).href);

/**
 * Opens Chromium on the project's files. Each of `entries` can be imported there as `./NAME.js`.
 * @param {string[]} entries from the project's root
 */
export async function openChromium(entries) {
  await build({
    ...BUNDLING,
    entryPoints: entries,
    entryNames: '[name]',
    outdir: built,
    external: ['fs', 'path', 'os', 'perf_hooks', 'worker_threads'],
  });
  writeFileSync(join(built, 'index.html'), '<!doctype html><body></body>');
  // Isolation gives the page a finer clock.
  const headers = {
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Cross-Origin-Embedder-Policy': 'require-corp',
  };
  const server = await serve(root, { headers });
  const browser = await launchChromium();
  return {
    name: `Chromium ${browser.version().split('.')[0]}`,
    /**
     * @param {string} expression evaluated in a new page, with an empty cache; it may use `await`
     * @param {Record<string, Function>} [globals] functions of this process that it may call
     * @returns {Promise<any>}
     */
    async evaluate(expression, globals = {}) {
      const page = await browser.newPage();
      for (const [name, call] of Object.entries(globals)) await page.exposeFunction(name, call);
      await page.goto(`${server.origin}/build/bench/index.html`);
      const result = await page.evaluate(`(async () => ${expression})()`);
      await page.close();
      return result;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
