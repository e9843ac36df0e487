// A model that stays on its host. model2vec.test.mjs compares its vectors with Python's.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { loadStaticEmbedding, openStaticEmbedding } from 'wasm-gather/static-embedding';
import { root } from '../../scripts/lib/shell.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';

const TEXTS = ['A dog in the park.', '', 'Heavy rain', 'rain, rain'];
const wg = await init();
const loaded = await loadStaticEmbedding(wg, join(root, 'sample'));
const SAMPLE = Object.fromEntries(
  ['config.json', 'tokenizer.json', 'model.safetensors'].map((name) => [
    name,
    readFileSync(join(root, 'sample', name)),
  ]),
);
const table = (await (await wg.open(SAMPLE['model.safetensors'])).load()).toPlain();

function replyFrom(files, request, missing = { status: 404 }) {
  const file = files[request.url.slice(1).split('?')[0]];
  return file ? rangeReply(request, file, { etag: '"1"' }) : missing;
}

const hostOf = (t, files, missing) => serve(t, (request) => replyFrom(files, request, missing));

async function opened(t, source, options) {
  const model = await openStaticEmbedding(wg, source, options);
  t.after(() => model.close());
  return model;
}

test('opening takes one round trip, and a text reads its own rows once', async (t) => {
  let release;
  const allAsked = new Promise((resolve) => (release = resolve));
  const { url, requests } = await serve(t, async (request) => {
    if (requests.length === 3) release();
    await allAsked;
    return replyFrom(SAMPLE, request);
  });
  const seen = [];
  const model = await opened(t, url, { onProgress: (progress) => seen.push(progress) });
  assert.equal(requests.splice(0).length, 3);
  const { length } = SAMPLE['tokenizer.json'];
  assert.deepEqual(seen.at(-1), { loaded: length, total: length });

  const text = 'guitar rain guitar';
  const { vocab } = JSON.parse(SAMPLE['tokenizer.json']).model;
  const start = SAMPLE['model.safetensors'].length - table.data.length;
  const rangeOf = (word) => `bytes=${start + vocab[word] * 64}-${start + vocab[word] * 64 + 63}`;
  const vectors = await Promise.all([model.encode(text), model.encode(text)]);
  vectors.push(await model.encode(text));
  for (const vector of vectors) assert.deepEqual(vector, loaded.encode(text));
  assert.deepEqual(
    requests.map(({ headers }) => headers.range).sort(),
    ['guitar', 'rain'].map(rangeOf).sort(),
  );
  assert.deepEqual(await model.encode([]), loaded.encode([]));
  assert.deepEqual(await model.encode(''), loaded.encode(''));
});

test('a quantised table gives the vectors that it gives when loaded', async (t) => {
  for (const dtype of ['int8', 'int4', 'q8_0', 'bfloat16']) {
    const saved = wg.save({ embeddings: wg.quantize(table, { dtype }) }, { metadata: { dtype } });
    const { url } = await hostOf(t, { ...SAMPLE, 'model.safetensors': saved });
    const whole = await loadStaticEmbedding(wg, url);
    const model = await opened(t, url);
    assert.deepEqual(await model.encode(TEXTS), whole.encode(TEXTS), dtype);
    assert.equal(model.metadata.dtype, dtype);
    whole.dispose();
  }
});

test('the other layouts open where a missing file is a 404, a 403 or a page', async (t) => {
  const missings = [{ status: 404 }, { status: 403 }, { status: 200, body: '<!doctype html>' }];
  for (const missing of missings) {
    for (const path of ['', '0_StaticEmbedding/']) {
      const files = {
        'config_sentence_transformers.json': SAMPLE['config.json'],
        [`${path}tokenizer.json`]: SAMPLE['tokenizer.json'],
        [`${path}model.safetensors`]: SAMPLE['model.safetensors'],
      };
      const { url, requests } = await hostOf(t, files, missing);
      const { used } = wg.memoryUsage();
      const model = await openStaticEmbedding(wg, url);
      assert.deepEqual(await model.encode(TEXTS), loaded.encode(TEXTS));
      await model.close();
      assert.equal(wg.memoryUsage().used, used);
      assert.equal(requests.filter(({ url }) => url === `/${path}tokenizer.json`).length, 1);
    }
  }
});

test('the options of wg.open apply, on the hub too', async (t) => {
  const { url, requests } = await hostOf(t, SAMPLE);
  const model = await opened(
    t,
    { hub: 'a/b' },
    {
      fetch: (at, init) => fetch(`${url}${at.split('huggingface.co/a/b/resolve/main')[1]}`, init),
      headers: { 'x-key': 'k' },
      maxRequests: 1,
    },
  );
  const many = Array.from({ length: 300 }, (_, i) => TEXTS[i % TEXTS.length]);
  assert.deepEqual(await model.encode(many), loaded.encode(many));
  assert.deepEqual(
    requests.map(({ headers }) => headers['x-key']),
    ['k', 'k', 'k', 'k'],
  );
  await assert.rejects(openStaticEmbedding(wg, url, { concurrency: 0 }), /concurrency is 0/);
  await assert.rejects(openStaticEmbedding(wg, url, { tables: { absent: {} } }), /absent/);
});

test('a host with no ranges, a missing table and a table of booleans fail to open', async (t) => {
  const { used } = wg.memoryUsage();
  const whole = await serve(t, ({ url }) => ({ status: 200, body: SAMPLE[url.slice(1)] }));
  await assert.rejects(openStaticEmbedding(wg, whole.url), {
    code: 'IO_ERROR',
    message: /model\.safetensors.*a server that supports ranges/,
  });
  const bucket = await hostOf(t, { ...SAMPLE, 'model.safetensors': null }, { status: 403 });
  await assert.rejects(openStaticEmbedding(wg, bucket.url), {
    code: 'IO_ERROR',
    message: /model\.safetensors.*missing or private/,
  });
  const embeddings = { dtype: 'bool', shape: table.shape, data: new Uint8Array(table.data.length) };
  const odd = await hostOf(t, { ...SAMPLE, 'model.safetensors': wg.save({ embeddings }) });
  await assert.rejects(openStaticEmbedding(wg, odd.url), { code: 'UNSUPPORTED_TYPE' });
  assert.equal(wg.memoryUsage().used, used);
});

test('a signal stops one call, and closing stops them all', async (t) => {
  let hangs = true;
  const { url } = await serve(t, (request) => (hangs ? undefined : replyFrom(SAMPLE, request)));
  const { used } = wg.memoryUsage();
  const soon = () => ({ signal: AbortSignal.timeout(10) });
  await assert.rejects(openStaticEmbedding(wg, url, soon()), { code: 'ABORTED' });
  hangs = false;
  const model = await openStaticEmbedding(wg, url);
  hangs = true;
  await assert.rejects(model.encode('rain', soon()), { code: 'ABORTED' });
  hangs = false;
  assert.deepEqual(await model.encode('rain'), loaded.encode('rain'));
  await assert.rejects(model.encode(['a', 1]), /texts\[1\] is 1/);
  await assert.rejects(model.encode('a', { k: 1 }), /encode has no option "k"/);

  hangs = true;
  const closed = { code: 'INVALID_ARGUMENT', message: /is closed/ };
  await Promise.all([assert.rejects(model.encode('guitar'), closed), model[Symbol.asyncDispose]()]);
  await assert.rejects(model.encode('rain'), closed);
  await model.close();
  assert.equal(wg.memoryUsage().used, used);
});
