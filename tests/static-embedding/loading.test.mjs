// Loading and using a static embedding model: sources, mistakes, and the optional peer.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { GatherError, init } from 'wasm-gather';
import { loadStaticEmbedding, openStaticEmbedding } from 'wasm-gather/static-embedding';
import { serve } from '../../scripts/lib/serve.mjs';
import { root } from '../../scripts/lib/shell.mjs';

const SAMPLE = join(root, 'sample');
const TEXTS = ['A dog in the park.', '', 'Heavy rain'];
const wg = await init();
const sample = await loadStaticEmbedding(wg, SAMPLE);
const vectors = sample.encode(TEXTS);
const tokens = Object.keys(
  JSON.parse(readFileSync(join(SAMPLE, 'tokenizer.json'))).model.vocab,
).length;

const failure = (code, message) => (error) => {
  assert.ok(error instanceof GatherError, error);
  assert.match(error.message, message);
  return error.code === code;
};

function temporary(t) {
  const folder = mkdtempSync(join(tmpdir(), 'wasm-gather #é? '));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A copy of the sample, with files replaced, or removed where they are null. */
function sampleWith(t, files) {
  const folder = temporary(t);
  cpSync(SAMPLE, folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    if (content === null) rmSync(join(folder, name), { force: true });
    else writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** int32 tensors, each given as its shape and the value of all its elements. */
function safetensors(tensors) {
  const header = {};
  let data = Buffer.alloc(0);
  for (const [name, [shape, value = 0]] of Object.entries(tensors)) {
    const { buffer } = new Int32Array(shape.reduce((a, b) => a * b)).fill(value);
    header[name] = {
      dtype: 'I32',
      shape,
      data_offsets: [data.length, data.length + buffer.byteLength],
    };
    data = Buffer.concat([data, Buffer.from(buffer)]);
  }
  const text = Buffer.from(JSON.stringify(header));
  const length = Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer);
  return { 'model.safetensors': Buffer.concat([length, text, data]) };
}

/** A `fetch` that has the sample under `prefix`, and knows no ranges. */
function hostAt(prefix, requests = []) {
  return async (url, { headers }) => {
    requests.push({ url, headers });
    if (!url.startsWith(prefix)) return new Response(null, { status: 404 });
    return new Response(readFileSync(join(SAMPLE, url.slice(prefix.length).split('?')[0])));
  };
}

test('the example finds a sentence by its meaning', async (t) => {
  t.mock.method(
    globalThis,
    'fetch',
    hostAt('https://huggingface.co/minishlab/potion-base-8M/resolve/main/'),
  );
  const log = t.mock.method(console, 'log', () => {});
  await import('../../examples/semantic-search.mjs');
  assert.deepEqual(log.mock.calls[0].arguments, ['Heavy rain is expected.']);
});

test('one string gives one vector, and no texts give none', () => {
  const first = vectors.data.slice(0, sample.dim);
  assert.deepEqual(sample.encode(TEXTS[0]), { dtype: 'float32', shape: [64], data: first });
  assert.deepEqual(sample.encode([]).shape, [0, 64]);
  assert.deepEqual(sample.encode(['']).data, new Float32Array(64));
});

test('a path, a file URL and a server give the same model', async (t) => {
  const server = await serve(root);
  t.after(server.close);
  const marked = `\ufeff${readFileSync(join(SAMPLE, 'config.json'))}`;
  const copy = sampleWith(t, { 'config.json': marked });
  const url = `${server.origin}/sample`;
  for (const source of [copy, `${copy}/`, pathToFileURL(copy), url, new URL(`${url}/?v=1`)]) {
    const seen = [];
    const model = await loadStaticEmbedding(wg, source, { onProgress: (p) => seen.push(p) });
    assert.deepEqual(model.encode(TEXTS), vectors);
    assert.deepEqual(seen.at(-1), { loaded: tokens * 64, total: tokens * 64 });
  }
});

test('a revision and headers reach the hub', async () => {
  const requests = [];
  const fetch = hostAt('https://huggingface.co/a/b/resolve/refs%2Fpr%2F1/', requests);
  const source = { hub: 'a/b', revision: 'refs/pr/1' };
  const model = await loadStaticEmbedding(wg, source, { fetch, headers: { 'x-key': 'k' } });
  assert.deepEqual(model.encode(TEXTS), vectors);
  assert.ok(requests.every(({ headers }) => headers['x-key'] === 'k'));
});

test('a path or URL never becomes a request to the hub', async () => {
  const requests = [];
  const fetch = hostAt('https://huggingface.co/', requests);
  await assert.rejects(
    loadStaticEmbedding(wg, 'minishlab/potion-base-8M', { fetch }),
    failure('IO_ERROR', /8M\/config\.json.*pass \{ hub: 'minishlab\/potion-base-8M' \}/),
  );
  assert.deepEqual(requests, []);
  await assert.rejects(
    loadStaticEmbedding(wg, 'https://models.test/a?key=secret', { fetch }),
    failure('IO_ERROR', /models\.test\/a\/config\.json: HTTP 404/),
  );
  assert.ok(requests.every(({ url }) => /^https:\/\/models\.test\/a\/.*\?key=secret$/.test(url)));
});

test('a missing or wrong file is named, and nothing stays in memory', async (t) => {
  const embeddings = [[tokens, 2]];
  const bert = { 'config.json': '{"model_type":"bert"}', ...safetensors({ pooler: [[2]] }) };
  const cut = readFileSync(join(SAMPLE, 'model.safetensors')).subarray(0, 5000);
  const withStep = (kind, step) => ({
    'tokenizer.json': JSON.stringify({ [kind]: step, model: { vocab: {} } }),
  });
  const withModules = (...kinds) => ({
    'config.json': null,
    'config_sentence_transformers.json': '{"__version__":{}}',
    'modules.json': JSON.stringify(
      kinds.map((kind) => ({ path: '', type: `sentence_transformers.models.${kind}` })),
    ),
  });
  const split = (Regex) => withStep('pre_tokenizer', { type: 'Split', pattern: { Regex } });
  const dropout = '{"model":{"vocab":{},"merges":[],"dropout":0.1}}';
  const { used } = wg.memoryUsage();
  for (const [files, code, message] of [
    [{ 'config.json': null }, 'IO_ERROR', /config\.json: there is no such file/],
    [{ 'tokenizer.json': null }, 'IO_ERROR', /tokenizer\.json: there is no such file/],
    [{ 'model.safetensors': null }, 'IO_ERROR', /model\.safetensors: there is no such file/],
    [{ 'config.json': '<html>' }, 'BAD_FILE', /config\.json is not a JSON object/],
    [{ 'config.json': 'null' }, 'BAD_FILE', /config\.json is not a JSON object/],
    [{ 'config.json': '{"normalize":"no"}' }, 'BAD_FILE', /normalize .* not "no"/],
    [{ 'config.json': '{"max_length":-1}' }, 'BAD_FILE', /max_length .* not -1/],
    [{ 'tokenizer.json': '{}' }, 'BAD_FILE', /tokenizer\.json .* no model/],
    [{ 'tokenizer.json': '{"model":{"type":"Odd"}}' }, 'BAD_FILE', /tokenizer\.json .*Odd/],
    [
      withStep('normalizer', { type: 'Precompiled', precompiled_charsmap: 'AAQAAAAA' }),
      'BAD_FILE',
      /charsmap is cut short/,
    ],
    [
      withStep('pre_tokenizer', { type: 'UnicodeScripts' }),
      'BAD_FILE',
      /UnicodeScripts is not supported/,
    ],
    [{ 'tokenizer.json': dropout }, 'BAD_FILE', /dropout gives random tokens/],
    [split('(?>a|ab)c'), 'BAD_FILE', /\(\?> in the pattern/],
    [split('(ab)++'), 'BAD_FILE', /\)\+\+ in the pattern/],
    [split('(?i:é)'), 'BAD_FILE', /ignores case beyond ASCII/],
    [withModules('StaticEmbedding', 'Dense'), 'BAD_FILE', /module 1 .*Dense/],
    [{ ...withModules(), 'modules.json': '{}' }, 'BAD_FILE', /not a JSON array/],
    [{ ...withModules(), 'modules.json': null }, 'IO_ERROR', /modules\.json: there is no such/],
    [{ 'model.safetensors': cut }, 'BAD_FILE', /model\.safetensors/],
    [bert, 'BAD_FILE', /a "bert" model, not a dense static/],
    [safetensors({ 'embeddings.indices': [[2]] }), 'BAD_FILE', /"sparse" model/],
    [safetensors({ embeddings: [[tokens]] }), 'BAD_FILE', /not a matrix/],
    [safetensors({ embeddings: [[5, 2]] }), 'BAD_FILE', /tokens, but .* has 5 rows/],
    [safetensors({ embeddings, weights: [[3]] }), 'BAD_FILE', /weights is \[3\]/],
    [safetensors({ embeddings, mapping: [[tokens], -1] }), 'BAD_FILE', /mapping\[0\] is -1/],
  ]) {
    const folder = sampleWith(t, files);
    for (const read of [loadStaticEmbedding, openStaticEmbedding]) {
      await assert.rejects(read(wg, folder), failure(code, message));
      assert.equal(wg.memoryUsage().used, used);
    }
  }
});

test('a wrong argument is named', async () => {
  const fetch = hostAt('none');
  for (const [args, message] of [
    [[SAMPLE], /first argument/],
    [[wg, ''], /the source must be/],
    [[wg, { hub: '../a' }, { fetch }], /hub must be/],
    [[wg, { hub: 'a/b', revision: '..' }, { fetch }], /revision must be/],
    [[wg, { hub: 'a/b', branch: 'c' }, { fetch }], /no option "branch"/],
    [[wg, SAMPLE, { progress() {} }], /no option "progress"/],
    [[wg, SAMPLE, { fetch: 1 }], /fetch must be a function/],
    [[wg, SAMPLE, { tokenizers: './tokenizers.mjs' }], /tokenizers must be the module/],
  ]) {
    await assert.rejects(loadStaticEmbedding(...args), failure('INVALID_ARGUMENT', message));
    await assert.rejects(openStaticEmbedding(...args), failure('INVALID_ARGUMENT', message));
  }
  assert.throws(
    () => sample.encode(['a', null]),
    failure('INVALID_ARGUMENT', /texts\[1\] is null/),
  );
  assert.throws(() => sample.encode(), failure('INVALID_ARGUMENT', /not undefined/));
});

test('aborting and disposing free the table', async () => {
  const { used } = wg.memoryUsage();
  const stop = new AbortController();
  const fetch = (...args) => {
    if (args[0].endsWith('.safetensors')) stop.abort();
    return hostAt('https://models.test/')(...args);
  };
  await assert.rejects(
    loadStaticEmbedding(wg, 'https://models.test', { fetch, signal: stop.signal }),
    failure('ABORTED', /signal/),
  );
  const model = await loadStaticEmbedding(wg, SAMPLE);
  assert.ok(wg.memoryUsage().used > used);
  model.dispose();
  model[Symbol.dispose]();
  assert.equal(wg.memoryUsage().used, used);
  assert.throws(() => model.encode('a'), failure('INVALID_ARGUMENT', /disposed/));
});

test('without the tokenizer package, a program and its bundle say what to install', (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'wasm-gather-'));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const name of ['dist', 'package.json']) {
    cpSync(join(root, name), join(folder, 'node_modules', 'wasm-gather', name), {
      recursive: true,
    });
  }
  const [program, bundle] = [join(folder, 'program.mjs'), join(folder, 'bundle.mjs')];
  writeFileSync(
    program,
    `import { init } from 'wasm-gather';
     import { loadStaticEmbedding } from 'wasm-gather/static-embedding';
     await loadStaticEmbedding(await init(), 'model').catch((error) => console.log(error.message));`,
  );
  buildSync({ entryPoints: [program], outfile: bundle, bundle: true, format: 'esm' });
  for (const script of [program, bundle]) {
    const { stdout } = spawnSync(process.execPath, [script], { encoding: 'utf8' });
    assert.match(stdout, /npm install @huggingface\/tokenizers.*the option tokenizers/);
  }
});
