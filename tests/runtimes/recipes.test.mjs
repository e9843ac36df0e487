// examples/recipes, run on the packed package, and the copies of them in the docs.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { convertV4MiniflareOptions, Miniflare } from 'miniflare';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { tokenRows } from '../package/expected.mjs';
import { pack, projectWith } from '../package/install.mjs';
import { filesOrigin, served, visit } from '../package/pages.mjs';
import { SETTINGS, typeCheck, USAGE } from '../package/type-check.mjs';
import { bundleWorker } from '../package/workerd.mjs';
import { here, installed } from './tools.mjs';

const project = await projectWith((await pack()).tarball);
cpSync(join(root, 'examples'), join(project, 'examples'), { recursive: true });
for (const name of ['app', 'types']) {
  cpSync(join(here, name), join(project, name), { recursive: true });
}
for (const name of ['onnxruntime-web', '@cloudflare']) {
  symlinkSync(installed(name), join(project, 'node_modules', name));
}

test('the manual shows each recipe as it is', () => {
  const pages = ['docs/runtimes.md', 'docs/remote.md', 'docs/splitting.md'];
  const manual = pages.map((page) => readFileSync(join(root, page), 'utf8')).join('');
  const shown = [...manual.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
  const folder = join(root, 'examples/recipes');
  const recipes = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  recipes.push(readFileSync(join(root, 'examples/split-model/embedder.ts'), 'utf8'));
  assert.deepEqual(shown.sort(), recipes.sort());
});

test('the recipes for pages', async (t) => {
  const entryPoints = { page: 'app/recipes.js', 'web-worker': 'examples/recipes/web-worker.ts' };
  await build({ absWorkingDir: project, entryPoints, outdir: 'app', bundle: true, format: 'esm' });
  cpSync(join(project, 'index.html'), join(project, 'app/index.html'));
  const browser = await launchChromium();
  t.after(() => browser.close());
  const url = `${await served(t, project)}/app/index.html`;
  const report = await visit(browser, url, await filesOrigin(t, project));

  await t.test('token embeddings come from a GGUF file on another origin', () => {
    assert.deepEqual(report.fromCdn, { shape: [2, 64], values: tokenRows([4, 1]) });
  });
  await t.test('a Web Worker sends rows, or the error', () => {
    assert.deepEqual(report.fromWorker, { shape: [1, 64], values: tokenRows([3]) });
    assert.equal(report.workerError.code, 'INDEX_OUT_OF_BOUNDS');
  });
  await t.test("ONNX Runtime's tensors pass in and out of a session", () => {
    const doubled = tokenRows([2, 3]).map((value) => 2 * value);
    assert.deepEqual(report.logits, { shape: [2, 64], values: doubled });
  });
  await t.test('so do its tensors of each other type', () => {
    assert.equal(Object.keys(report.reversed).length, 12);
    for (const [type, values] of Object.entries(report.reversed)) {
      assert.deepEqual(values, [0, 1], type);
    }
  });
});

test('the recipe for an R2 bucket', async (t) => {
  const built = await bundleWorker(join(project, 'app/bucket.js'));
  const modules = readdirSync(built)
    .sort((a, b) => a.endsWith('.wasm') - b.endsWith('.wasm'))
    .map((name) => ({
      type: name.endsWith('.wasm') ? 'CompiledWasm' : 'ESModule',
      path: join(built, name),
    }));
  const options = convertV4MiniflareOptions({
    modules,
    modulesRoot: built,
    compatibilityDate: '2026-12-01',
    r2Buckets: ['BUCKET'],
    cf: false,
  });
  const cloud = new Miniflare(options);
  t.after(() => cloud.dispose());
  const body = readFileSync(join(project, 'files/mixed.gguf'));
  const report = await (await fetch(await cloud.ready, { method: 'PUT', body })).json();
  assert.deepEqual(report.values, tokenRows([4, 1]));
  assert.match(report.onceReplaced, /model.gguf changed while it was open/);
});

const tsc = installed('typescript/bin/tsc');
const page = SETTINGS['a bundled page'];

test('the recipes for pages compile, and types follow the tensors of ONNX Runtime', async () => {
  const recipes = ['onnx-runtime', 'gguf-on-a-cdn', 'web-worker'];
  const files = [...recipes.map((name) => `examples/recipes/${name}.ts`), 'types/onnx-runtime.ts'];
  // ONNX Runtime's own declarations need those of WebGPU and WebNN.
  assert.equal(await typeCheck(project, tsc, { ...page, skipLibCheck: true }, files), '');
});

test("the code for Cloudflare compiles with Cloudflare's types", async () => {
  const settings = { ...page, lib: ['ES2022'], types: ['@cloudflare/workers-types'] };
  const files = ['examples/recipes/r2-bucket.ts', 'examples/edge-worker/worker.ts'];
  assert.equal(await typeCheck(project, tsc, settings, [...files, ...USAGE]), '');
});

test('the declarations compile with TypeScript 5.9', async () => {
  assert.equal(await typeCheck(project, tsc, page), '');
});

test('the declarations compile with TypeScript 5.2', async () => {
  const oldest = installed('typescript-oldest/bin/tsc');
  assert.equal(await typeCheck(project, oldest, page), '');
});
