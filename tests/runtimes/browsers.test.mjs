// The packed package through each bundler, on a page and in a Web Worker, in Chromium and Firefox.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { checkEverything, checkWithoutPeer, LOOKUPS } from '../package/expected.mjs';
import { addPackage, pack, projectWith } from '../package/install.mjs';
import { filesOrigin, served, visit } from '../package/pages.mjs';
import { launchFirefox, webKitPage } from './engines.mjs';

const { tarball } = await pack();
const withoutPeer = await projectWith(tarball);
const withPeer = await projectWith(tarball);
addPackage(withPeer, '@huggingface/tokenizers');

const browsers = {
  Chromium: await launchChromium(),
  Firefox: await launchFirefox(),
};
after(() => Promise.all(Object.values(browsers).map((browser) => browser.close())));

function servedWithPage(t, project, outdir) {
  copyFileSync(join(project, 'index.html'), join(outdir, 'index.html'));
  return served(t, outdir);
}

/** Each is told only its input and output, and gives the URL of the project's index.html. */
const BUNDLERS = {
  async 'Vite dev'(t, root) {
    const server = await vite.createServer({
      root,
      logLevel: 'warn',
      server: { host: '127.0.0.1' },
    });
    t.after(() => server.close());
    return (await server.listen()).resolvedUrls.local[0];
  },

  async 'Vite build'(t, root) {
    await vite.build({ root, logLevel: 'warn' });
    return served(t, join(root, 'dist'));
  },

  async webpack(t, context) {
    const output = { path: scratchFolder(), filename: 'page.js', chunkFilename: '[id].js' };
    const settings = { mode: 'production', performance: false, output };
    const stats = await promisify(webpack)({ context, entry: './page.js', ...settings });
    const { errors, warnings } = stats.toJson('errors-warnings');
    const unexpected = warnings.filter(({ message }) => !/resolve '@huggingface/.test(message));
    assert.deepEqual([...errors, ...unexpected], []);
    return servedWithPage(t, context, output.path);
  },

  async esbuild(t, project) {
    const outdir = scratchFolder();
    const entryPoints = ['page.js', 'page-worker.js'].map((name) => join(project, name));
    const { warnings } = await esbuild.build({ entryPoints, outdir, bundle: true, format: 'esm' });
    assert.deepEqual(warnings, []);
    return servedWithPage(t, project, outdir);
  },
};

for (const [bundler, bundle] of Object.entries(BUNDLERS)) {
  test(bundler, async (t) => {
    const url = await bundle(t, withPeer);
    const files = await filesOrigin(t, withPeer);
    for (const [name, browser] of Object.entries(browsers)) {
      await t.test(name, async () => {
        const [page, worker] = await visit(browser, url, files);
        checkEverything(page);
        checkEverything(worker);
      });
    }
  });

  test(`${bundler}, without the tokenizer`, async (t) => {
    const url = await bundle(t, withoutPeer);
    const reports = await visit(browsers.Chromium, url, await filesOrigin(t, withoutPeer));
    for (const report of reports) checkWithoutPeer(report);
  });
}

async function plainPageInFirefox(t, headers) {
  const url = `${await served(t, withPeer, headers)}/plain.html`;
  return visit(browsers.Firefox, url, await filesOrigin(t, withPeer));
}

test('a plain page and a Web Worker in Firefox', async (t) => {
  const [page, worker] = await plainPageInFirefox(t);
  checkEverything(page);
  assert.deepEqual(worker, LOOKUPS);
});

test('a plain page and a Web Worker in WebKit', async (t) => {
  const webKit = await webKitPage(t);
  await webKit.goto(
    `${await served(t, withPeer)}/plain.html?files=${await filesOrigin(t, withPeer)}`,
  );
  const [page, worker] = await webKit.evaluate(() => globalThis.result);
  checkEverything(page);
  assert.deepEqual(worker, LOOKUPS);
});

test("a policy without 'wasm-unsafe-eval' is named as the cause in Firefox", async (t) => {
  const headers = { 'content-security-policy': "script-src 'self' 'nonce-map'" };
  for (const { code, message } of await plainPageInFirefox(t, headers)) {
    assert.equal(code, 'UNSUPPORTED_RUNTIME');
    assert.match(message, /'wasm-unsafe-eval'.*Content Security Policy/);
  }
});
