// The recipe for transformers.js, on the packed package and the real all-MiniLM-L6-v2, in Node and
// Chromium. It prints the download sizes.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { extname, join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { hubFile } from '../../scripts/lib/hub.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { output, pack, projectWith } from '../package/install.mjs';
import { SETTINGS, typeCheck } from '../package/type-check.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';
import { here, installed } from './tools.mjs';

// Without this, onnxruntime-node reports its use to Microsoft.
process.env.ORT_DISABLE_TELEMETRY = '1';

const MODEL = 'Xenova/all-MiniLM-L6-v2';
const RECIPE = 'examples/recipes/transformers-js.ts';
const FILES = { q8: 'onnx/model_quantized.onnx', fp32: 'onnx/model.onnx' };
const SENTENCE = 'A man is playing a guitar on the street corner.';
const BATCH = ['How do I reset the password of my router?', 'Zürich and Kyoto', '']; // padded
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript' };

const project = await projectWith((await pack()).tarball);
const transformers = installed('@huggingface/transformers');
cpSync(join(root, RECIPE), join(project, RECIPE));
cpSync(join(here, 'app/transformers.js'), join(project, 'app/transformers.js'));
mkdirSync(join(project, 'node_modules/@huggingface'), { recursive: true });
symlinkSync(transformers, join(project, 'node_modules/@huggingface/transformers'));
symlinkSync(join(transformers, 'node_modules/onnxruntime-web/dist'), join(project, 'ort'));

const models = join(project, 'models');
for (const name of ['whole', 'split']) {
  mkdirSync(join(models, name, 'onnx'), { recursive: true });
  for (const file of ['config.json', 'tokenizer.json', 'tokenizer_config.json']) {
    symlinkSync(await hubFile(MODEL, file), join(models, name, file));
  }
}
for (const [dtype, file] of Object.entries(FILES)) {
  symlinkSync(await hubFile(MODEL, file), join(models, 'whole', file));
  const split = `split whole/${file} -o split/${file} --tables split/${dtype}.safetensors`;
  await output(models, 'npx', ['wasm-gather', ...split.split(' ')]);
}

const bundling = { absWorkingDir: project, entryPoints: ['app/transformers.js'], bundle: true };
await build({ ...bundling, format: 'esm', outfile: 'in-page.js' });
await build({ ...bundling, format: 'esm', outfile: 'in-node.js', packages: 'external' });
const browser = await launchChromium();
after(() => browser.close());

async function inNode(options) {
  const { load, embed, unload } = await import(pathToFileURL(join(project, 'in-node.js')));
  await load({ models, ...options });
  const vectors = [...(await embed(SENTENCE)), ...(await embed(BATCH))];
  await unload();
  return vectors;
}

/** The vectors that a new page gives, and the bytes of the model that it took for the first. */
async function inPage(t, options) {
  let sent = 0;
  const { url } = await serve(t, (request) => {
    if (request.url === '/') return { status: 200, headers: { 'content-type': 'text/html' } };
    if (request.url === '/favicon.ico') return { status: 404 };
    const headers = { 'content-type': TYPES[extname(request.url)] ?? 'application/octet-stream' };
    const reply = rangeReply(request, readFileSync(join(project, request.url)), headers);
    if (request.method === 'GET' && request.url.startsWith('/models/')) sent += reply.body.length;
    return reply;
  });
  const page = await browser.newPage();
  await page.goto(url);
  const call = (...given) =>
    page.evaluate(async ([name, value]) => (await import('/in-page.js'))[name](value), given);
  await call('load', { models: '/models', ...options });
  const first = await call('embed', SENTENCE);
  const bytes = sent;
  const vectors = [...first, ...(await call('embed', BATCH))];
  await page.close();
  return { vectors, bytes };
}

function assertSame(actual, expected) {
  assert.equal(actual.flat().filter(Number.isFinite).length, 4 * 384);
  assert.deepEqual(actual, expected);
}

test('the recipe compiles', async () => {
  const settings = { ...SETTINGS['a bundled page'], skipLibCheck: true };
  assert.equal(await typeCheck(project, installed('typescript/bin/tsc'), settings, [RECIPE]), '');
});

for (const dtype of Object.keys(FILES)) {
  const whole = { name: 'whole', dtype };
  const split = { name: 'split', dtype, table: `${dtype}.safetensors` };

  test(`${dtype} in Node gives the whole model's vectors`, async () => {
    assertSame(await inNode(split), await inNode(whole));
  });

  test(`${dtype} in Chromium gives them for half the download`, async (t) => {
    const [ours, theirs] = [await inPage(t, split), await inPage(t, whole)];
    t.diagnostic(`${ours.bytes} bytes before the first vector, instead of ${theirs.bytes}`);
    assertSame(ours.vectors, theirs.vectors);
    assert.ok(ours.bytes < 0.53 * theirs.bytes);
  });
}
