// Loading a model from the kinds of host that people use.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { loadStaticEmbedding } from 'wasm-gather/static-embedding';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { root } from '../../scripts/lib/shell.mjs';

const TEXT = 'Heavy rain';
const wg = await init();
const expected = (await loadStaticEmbedding(wg, join(root, 'sample'))).encode(TEXT).data;
const sample = (name) => readFileSync(join(root, 'sample', name));

/** The last layout that is tried, so that four missing files come before it. */
const NESTED = {
  '/m/config_sentence_transformers.json': sample('config.json'),
  '/m/0_StaticEmbedding/tokenizer.json': sample('tokenizer.json'),
  '/m/0_StaticEmbedding/model.safetensors': sample('model.safetensors'),
};

const hostOf = (files, missing) => async (url) => {
  const file = files[new URL(url).pathname];
  return file ? new Response(file) : new Response(missing.body, missing);
};

for (const [host, missing, message] of [
  ['S3', { status: 403, body: '<?xml version="1.0"?><Error/>' }, /HTTP 403.*missing or private/],
  ['a single-page host', { body: '\ufeff\n<!DOCTYPE html><div></div>' }, /sent a web page/],
]) {
  test(`a model loads from ${host}, and a file that it lacks is named`, async () => {
    const load = (files) =>
      loadStaticEmbedding(wg, 'https://models.test/m?key=secret', {
        fetch: hostOf(files, missing),
      });
    assert.deepEqual((await load(NESTED)).encode(TEXT).data, expected);
    for (const path of Object.keys(NESTED).slice(1)) {
      const error = await load({
        ...NESTED,
        [path]: undefined,
        '/m/tokenizer.json': undefined,
      }).catch((e) => e);
      assert.equal(error.code, 'IO_ERROR');
      assert.match(error.message, message);
      assert.ok(error.message.includes(path.split('/').at(-1)), error.message);
      assert.doesNotMatch(error.message, /secret/);
    }
  });
}

test("the hub's 401 is put down to the name or the token, after one request", async (t) => {
  const fetch = t.mock.fn(hostOf({}, { status: 401 }));
  await assert.rejects(loadStaticEmbedding(wg, { hub: 'a/b' }, { fetch }), {
    code: 'IO_ERROR',
    message: /a\/b.*HTTP 401.*name may be wrong.*Authorization/,
  });
  assert.equal(fetch.mock.callCount(), 1);
});

test('a download reports its progress, and ends with the bytes of the table', async () => {
  const bytes = sample('model.safetensors');
  const fetch = async (url) => {
    if (!url.endsWith('.safetensors')) return new Response(sample(url.split('/').at(-1)));
    const body = ReadableStream.from([bytes.subarray(0, 1000), bytes.subarray(1000)]);
    return new Response(body, { headers: { 'content-length': bytes.length } });
  };
  const seen = [];
  await loadStaticEmbedding(wg, 'https://models.test', { fetch, onProgress: (p) => seen.push(p) });
  const table = bytes.length - 8 - bytes.readUInt32LE();
  assert.deepEqual(seen, [
    { loaded: 1000, total: bytes.length },
    { loaded: table, total: table },
  ]);
});

/** With no bundler and no import map, so it hands over the tokenizer itself. */
const WORKER = `
  import { init } from './dist/index.js';
  import { loadStaticEmbedding } from './dist/static-embedding.js';
  import * as tokenizers from './node_modules/@huggingface/tokenizers/dist/tokenizers.mjs';
  try {
    const model = await loadStaticEmbedding(await init(), 'hub', { tokenizers });
    postMessage([...model.encode('${TEXT}').data]);
  } catch (error) {
    postMessage(error.message);
  }`;

test("on a second visit, a Worker's model comes from the browser's cache", async (t) => {
  const requests = [];
  const server = createServer(({ method, url, headers }, response) => {
    if (url.startsWith('/hub/')) {
      return response.writeHead(302, { location: url.replace('hub', 'sample') }).end();
    }
    if (url.startsWith('/sample/')) {
      requests.push(`${method} ${url} ${headers.range ?? 'whole'}`);
      response.writeHead(200, { 'cache-control': 'max-age=600' });
    } else if (url.endsWith('js')) response.writeHead(200, { 'content-type': 'text/javascript' });
    else return response.end();
    return response.end(url === '/worker.js' ? WORKER : readFileSync(join(root, url)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const browser = await launchChromium();
  t.after(() => browser.close().then(() => server.close()));
  const page = await browser.newPage();
  const inWorker = () =>
    new Promise((resolve, reject) => {
      const worker = new Worker('worker.js', { type: 'module' });
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = reject;
    });
  for (let visit = 0; visit < 2; visit++) {
    await page.goto(`http://127.0.0.1:${server.address().port}/?visit=${visit}`);
    assert.deepEqual(await page.evaluate(inWorker), [...expected]);
  }
  const files = ['config.json', 'tokenizer.json', 'model.safetensors'];
  assert.deepEqual(
    requests,
    files.map((name) => `GET /sample/${name} whole`),
  );
});
