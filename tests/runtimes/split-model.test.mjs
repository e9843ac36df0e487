// The recipe of docs/splitting.md, on the packed package and the real all-MiniLM-L6-v2, in Chromium.
// It prints the download sizes of that page.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { hubFile } from '../../scripts/lib/hub.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { givesTheSame } from '../models/command.mjs';
import { addPackage, output, pack, projectWith } from '../package/install.mjs';
import { served } from '../package/pages.mjs';
import { SETTINGS, typeCheck } from '../package/type-check.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';
import { here, installed } from './tools.mjs';

const MODEL = 'Xenova/all-MiniLM-L6-v2';
const RECIPE = 'examples/split-model/embedder.ts';
const TEXTS = [
  'A man is playing a guitar on the street corner.',
  'How do I reset the password of my router?',
  'Interest rates rose for the third quarter in a row.',
  'The mitochondria produce most of the energy of a cell.',
  'Preheat the oven, then whisk the eggs with the sugar.',
  'WebAssembly runs in every modern browser.',
  'Zürich and Kyoto both have lovely old towns.',
  '',
  'A text of more tokens than the model has positions. '.repeat(60),
  // Of all the vocabulary's words, quantising the table changes the vectors of these the most.
  'adopting',
  'surely',
  '⺼',
];

const manual = readFileSync(join(root, 'docs/splitting.md'), 'utf8');
const project = await projectWith((await pack()).tarball);
cpSync(join(root, RECIPE), join(project, RECIPE));
cpSync(join(here, 'app/split-model.js'), join(project, 'app/page.js'));
cpSync(join(project, 'index.html'), join(project, 'app/index.html'));
symlinkSync(installed('onnxruntime-web'), join(project, 'node_modules/onnxruntime-web'));
addPackage(project, '@huggingface/tokenizers');

test('the manual shows the recipe as it is, and it compiles', async () => {
  assert.ok(manual.includes(readFileSync(join(root, RECIPE), 'utf8')));
  const settings = { ...SETTINGS['a bundled page'], skipLibCheck: true };
  assert.equal(await typeCheck(project, installed('typescript/bin/tsc'), settings, [RECIPE]), '');
});

/** A folder in which the manual's two commands have been run. */
async function prepared(name) {
  const folder = join(project, name);
  mkdirSync(folder);
  symlinkSync(await hubFile(MODEL, `onnx/${name}.onnx`), join(folder, 'model.onnx'));
  symlinkSync(await hubFile(MODEL, 'tokenizer.json'), join(folder, 'tokenizer.json'));
  const commands = [...manual.matchAll(/^npx (wasm-gather .*)$/gm)];
  assert.equal(commands.length, 2);
  for (const [, words] of commands) await output(folder, 'npx', words.split(' '));
  return folder;
}

/** The vectors that a new page gives, and the bytes of each file that it took for the first. */
async function visit(t, browser, folder, split) {
  const sent = {};
  const files = await serve(t, (request) => {
    const name = basename(request.url);
    const headers = { 'access-control-allow-origin': '*', 'access-control-expose-headers': '*' };
    const reply = rangeReply(request, readFileSync(join(folder, name)), headers);
    if (request.method === 'GET') sent[name] = (sent[name] ?? 0) + reply.body.length;
    return reply;
  });
  const page = await browser.newPage();
  await page.goto(`${await served(t, project)}/app/index.html`);
  await page.evaluate((given) => globalThis.load(given), [files.url, split]);
  const embed = (text) => page.evaluate((given) => globalThis.embed(given), text);
  const vectors = [await embed(TEXTS[0])];
  const bytes = { ...sent };
  for (const text of TEXTS.slice(1)) vectors.push(await embed(text));
  await page.close();
  return { vectors, bytes, total: Object.values(bytes).reduce((sum, count) => sum + count) };
}

const lowestCosine = (a, b) =>
  Math.min(...a.map((vector, i) => vector.reduce((sum, value, k) => sum + value * b[i][k], 0)));

test('sentence vectors from a split model', async (t) => {
  const options = { entryPoints: ['app/page.js'], outdir: 'app', allowOverwrite: true };
  await build({ absWorkingDir: project, bundle: true, format: 'esm', ...options });
  const browser = await launchChromium();
  t.after(() => browser.close());

  for (const [name, minCosine] of Object.entries({ model: 0.9999, model_quantized: 0.95 })) {
    await t.test(`${name}.onnx`, async (t) => {
      const folder = await prepared(name);
      const paths = ['model.onnx', 'small.onnx', 'table.safetensors'];
      const ids = [[101, 1037, 0, 30521, 1037, 102]];
      assert.equal(await givesTheSame(...paths.map((path) => join(folder, path)), ids), true);

      const whole = await visit(t, browser, folder, false);
      const split = await visit(t, browser, folder, true);
      const cosine = lowestCosine(whole.vectors, split.vectors);
      for (const { total, bytes } of [whole, split]) {
        t.diagnostic(`${total} bytes before the first vector: ${JSON.stringify(bytes)}`);
      }
      t.diagnostic(`the lowest cosine is ${cosine.toFixed(5)}`);
      assert.ok(cosine > minCosine, `the lowest cosine is ${cosine}`);
      assert.ok(split.total < 0.52 * whole.total);
      assert.ok(split.bytes['table.gguf'] < 100_000);
    });
  }
});
