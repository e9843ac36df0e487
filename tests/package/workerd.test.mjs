// The packed package, and examples/edge-worker on it, in the runtime of Cloudflare Workers.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { root } from '../../scripts/lib/shell.mjs';
import { npyHeader } from '../support/file-writers.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';
import { checkEverything, checkWithoutPeer, LOOKUPS, tokenRows } from './expected.mjs';
import { addPackage, output, pack, projectWith } from './install.mjs';
import { filesOrigin } from './pages.mjs';
import { bundleWorker, startWorker } from './workerd.mjs';

const { tarball } = await pack();
const project = await projectWith(tarball);
cpSync(join(root, 'examples/edge-worker'), join(project, 'example'), { recursive: true });
const example = await bundleWorker(join(project, 'example/worker.ts'));

async function report(t, folder, entry) {
  const variables = { FILES: await filesOrigin(t, folder) };
  const { origin } = await startWorker(t, await bundleWorker(join(folder, entry)), variables);
  return (await fetch(origin)).json();
}

test('a Worker does lookups', async (t) => {
  assert.deepEqual(await report(t, project, 'edge-lookups.js'), LOOKUPS);
});

test('a Worker folds a model and encodes text', async (t) => {
  const withPeer = await projectWith(tarball);
  addPackage(withPeer, '@huggingface/tokenizers');
  checkEverything(await report(t, withPeer, 'edge.js'));
});

test('a Worker without the tokenizer is told what to install', async (t) => {
  checkWithoutPeer(await report(t, project, 'edge.js'));
});

const ROWS = 2_000_000;
const rowValues = (ids, width) =>
  Float32Array.from({ length: ids.length * width }, (_, i) => {
    return ids[Math.floor(i / width)] + (i % width) / 4;
  });

/** A .npy of gigabytes that is made up as it is read, which must be at whole values. */
function hugeTable(width) {
  const header = npyHeader('<f4', [ROWS, width]);
  const subarray = (start, end) => {
    const first = (start - header.length) / 4;
    const values = new Float32Array((end - start) / 4).map((_, i) => {
      return Math.floor((first + i) / width) + ((first + i) % width) / 4;
    });
    const bytes = Buffer.from(values.buffer);
    bytes.set(header.subarray(start, end));
    return bytes;
  };
  return { length: header.length + ROWS * width * 4, subarray };
}

/** The example, in front of a storage server that answers with `reply`. */
async function edgeWorker(t, reply, variables) {
  const storage = await serve(t, reply);
  const worker = await startWorker(t, example, { TABLE_URL: `${storage.url}/t`, ...variables });
  const get = (ids, init) => fetch(`${worker.origin}/?ids=${ids}`, init);
  return { ...worker, get, requests: storage.requests };
}

const holding = (table) => (request) => rangeReply(request, table);
const floatsOf = async (response) => new Float32Array(await response.arrayBuffer());
const spreadIds = (count, first) => Array.from({ length: count }, (_, i) => first + i * 7001);

/** For tests whose storage stalls: without a refusal, they would wait for ever. */
const WAIT = { timeout: 60_000 };

async function refusal(replying, status, words) {
  const response = await replying;
  assert.equal(response.status, status);
  assert.match((await response.json()).error, words);
}

test('requests that overlap can share an open file', async (t) => {
  const storage = await serve(t, holding(hugeTable(4)));
  const built = await bundleWorker(join(project, 'edge-shared.js'));
  const { origin } = await startWorker(t, built, { TABLE_URL: storage.url });
  async function client(first) {
    const ids = spreadIds(30, first);
    const response = await fetch(origin, { method: 'POST', body: JSON.stringify(ids) });
    assert.deepEqual(await floatsOf(response), rowValues(ids, 4));
  }
  await client(0);
  await Promise.all([1, 2, 3, 4, 5, 6].map(client));
});

test('the example reads only the rows that it serves', async (t) => {
  const { get, requests } = await edgeWorker(t, holding(hugeTable(1024)));
  const ids = [ROWS - 1, 500_000, ROWS - 1];
  const response = await get(ids);
  assert.equal(response.headers.get('dtype'), 'float32');
  assert.equal(response.headers.get('shape'), '3,1024');
  assert.deepEqual(await floatsOf(response), rowValues(ids, 1024));
  const ranges = requests.map(({ headers }) => headers.range.match(/\d+/g).map(Number));
  const lengths = ranges.map(([first, last]) => last + 1 - first);
  assert.deepEqual(lengths.slice(1), [4096, 4096]);
});

test('the example decodes a named tensor in private storage', async (t) => {
  const gguf = readFileSync(join(project, 'files/mixed.gguf'));
  const guarded = (request) =>
    request.headers.authorization === 'Bearer key' ? rangeReply(request, gguf) : { status: 403 };
  const variables = { TENSOR: 'token_embd.weight', AUTHORIZATION: 'Bearer key' };
  const { get } = await edgeWorker(t, guarded, variables);
  assert.deepEqual([...(await floatsOf(await get('4, 1&ids=0')))], tokenRows([4, 1, 0]));
});

const STORAGES = {
  'answers itself': [19, (request, reply) => reply(request)],
  redirects: [
    20,
    (request, reply) => (request.url === '/t' ? redirect('/signed') : reply(request)),
  ],
  'signs each range': [
    50,
    (request, reply) => {
      const signed = `/${request.headers.range}`;
      if (request.url === '/t') return redirect(signed);
      return request.url === signed ? reply(request) : { status: 403 };
    },
  ],
};
const redirect = (location) => ({ status: 302, headers: { location } });

for (const [what, [most, answer]] of Object.entries(STORAGES)) {
  test(`256 ids take at most ${most} subrequests from storage that ${what}`, async (t) => {
    const reply = holding(hugeTable(4));
    const { get, requests } = await edgeWorker(t, (request) => answer(request, reply));
    const ids = spreadIds(256, 5000);
    assert.deepEqual(await floatsOf(await get(ids)), rowValues(ids, 4));
    t.diagnostic(`${requests.length} subrequests`);
    assert(requests.length <= most);
  });
}

test('the example makes no subrequest past its limit, however storage fails', async (t) => {
  const table = hugeTable(4);
  const failing = (request) =>
    request.headers.range.startsWith('bytes=0-') ? rangeReply(request, table) : { status: 500 };
  const { get, requests, log } = await edgeWorker(t, failing, { SUBREQUESTS: '26' });
  const ids = [1, 2, 3, 4, 5, 6].map((i) => i * 5000);
  await refusal(get(ids), 502, /cannot be read/);
  assert(requests.length <= 26, log());
});

test('the example refuses bad ids and large requests, and goes on', async (t) => {
  const { get, origin, requests } = await edgeWorker(t, holding(hugeTable(2048)));
  for (const ids of ['', '1,', '-1', '1.5', '1e3', '0x1', 'cat', '9'.repeat(20)]) {
    await refusal(get(ids), 400, /is not a row number/);
  }
  await refusal(fetch(origin), 400, /\?ids=/);
  await refusal(get(spreadIds(257, 0)), 413, /257 ids; the limit is 256/);
  await refusal(get(0, { method: 'POST' }), 405, /GET/);
  assert.equal(requests.length, 0);

  await refusal(get([0, ROWS]), 400, /2000000/);
  await refusal(get(2 ** 32), 400, /4294967296/);
  await refusal(get(spreadIds(129, 0)), 413, /264192 values; the limit is 262144/);
  assert.equal(requests.length, 3, 'each read only the header');
  assert.deepEqual(await floatsOf(await get(7)), rowValues([7], 2048));
});

test('the example keeps a failure of its storage to itself', async (t) => {
  const { get } = await edgeWorker(t, () => ({ status: 404 }));
  await refusal(get(0), 502, /^the table cannot be read$/);
});

test('the example admits 64 lookups at once, and more when they end', WAIT, async (t) => {
  const table = hugeTable(4);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const { get } = await edgeWorker(t, (request) => released.then(() => rangeReply(request, table)));
  const replies = spreadIds(65, 0).map((id) => get(id));
  await refusal(Promise.any(replies), 503, /try again/);
  release();
  assert.equal((await Promise.all(replies)).filter(({ ok }) => ok).length, 64);
  assert.deepEqual(await floatsOf(await get(7)), rowValues([7], 4));
});

test('the example refuses a ninth lookup of the largest size', WAIT, async (t) => {
  const table = hugeTable(1024);
  const headerOnly = (request) =>
    request.headers.range.startsWith('bytes=0-') ? rangeReply(request, table) : undefined;
  const { get } = await edgeWorker(t, headerOnly);
  const replies = Array.from({ length: 9 }, () => get(spreadIds(256, 100)));
  await refusal(Promise.any(replies), 503, /try again/);
});

test('the example stays within 128 MB on a table of 8 GB, under load', async (t) => {
  const { get, pid } = await edgeWorker(t, holding(hugeTable(1024)), { SUBREQUESTS: '1000' });
  const resident = async () => 1024 * Number(await output(root, 'ps', ['-o', 'rss=', '-p', pid]));
  const idle = await resident();
  let peak = 0;
  async function client(first) {
    for (const ids of [spreadIds(256, first), spreadIds(256, first + 1000)]) {
      const floats = await floatsOf(await get(ids));
      assert.ok(Buffer.from(floats.buffer).equals(Buffer.from(rowValues(ids, 1024).buffer)));
      peak = Math.max(await resident(), peak);
    }
  }
  await Promise.all(Array.from({ length: 8 }, (_, i) => client(i)));
  t.diagnostic(`resident memory: ${idle >> 20} MiB idle, ${peak >> 20} MiB at most`);
  assert.ok(peak > idle && peak - idle < 128e6);
});

const wg = await init();
const [INDEX_ROWS, INDEX_WIDTH] = [20_000, 64];
let seed = 1;
function random() {
  seed = (seed * 48271) % 0x7fffffff;
  return seed / 0x7fffffff;
}
const vectors = Float32Array.from({ length: INDEX_ROWS * INDEX_WIDTH }, () => random() - 0.5);
const vectorOf = (id) => Array.from(vectors.subarray(id * INDEX_WIDTH, (id + 1) * INDEX_WIDTH));
const recordOf = (id) => `<b>"row" ${id}</b>\n😀${' long'.repeat(40)}`;
const indexFile = await wg.buildIndex(
  { shape: [INDEX_ROWS, INDEX_WIDTH], data: vectors },
  { records: Array.from({ length: INDEX_ROWS }, (_, id) => recordOf(id)) },
);

/** The example with an index and no table. */
async function searchWorker(t, reply, variables) {
  const storage = await serve(t, reply);
  const worker = await startWorker(t, example, { INDEX_URL: `${storage.url}/t`, ...variables });
  const send = (init) => fetch(`${worker.origin}/search`, { method: 'POST', ...init });
  const post = (query) => send({ body: JSON.stringify(query) });
  return { ...worker, send, post, requests: storage.requests };
}

function cosine(a, b) {
  const dot = a.reduce((sum, value, i) => sum + value * b[i], 0);
  return dot / Math.hypot(...a) / Math.hypot(...b);
}

async function checkHits(replying, id, k) {
  const { hits } = await (await replying).json();
  assert.deepEqual([hits.length, hits[0].id], [k, id]);
  for (const hit of hits) {
    assert.equal(hit.record, recordOf(hit.id));
    assert(Math.abs(hit.score - cosine(vectorOf(id), vectorOf(hit.id))) < 0.01);
  }
}

for (const what of ['answers itself', 'redirects']) {
  test(`a search takes at most 48 subrequests from storage that ${what}`, async (t) => {
    const [, answer] = STORAGES[what];
    const { post, requests } = await searchWorker(t, (each) => answer(each, holding(indexFile)));
    for (const k of [undefined, 100]) {
      await checkHits(post({ vector: vectorOf(777), k }), 777, k ?? 10);
      t.diagnostic(`${requests.length} subrequests`);
      assert(requests.splice(0).length <= 48);
    }
  });
}

test('the example refuses bad queries, and goes on', async (t) => {
  const { origin, send, post, requests } = await searchWorker(t, holding(indexFile));
  const vector = vectorOf(5);
  for (const query of [null, vector, {}, { vector: ['1'] }, { vector: [[1]] }, { vector: [1e39] }])
    await refusal(post(query), 400, /give a vector/);
  for (const k of [0, 101, 1.5, '3', null]) await refusal(post({ vector, k }), 400, /1 to 100/);
  await refusal(post({ vector, effort: 2 }), 400, /only vector and k/);
  await refusal(send({ body: '{' }), 400, /not JSON/);
  await refusal(send({ method: 'GET' }), 405, /POST/);
  await refusal(fetch(`${origin}/?ids=0`), 404, /no table/);
  assert.equal(requests.length, 0);

  await refusal(post({ vector: [1, 2] }), 400, /2 numbers, not 64/);
  await checkHits(post({ vector, k: 1 }), 5, 1);
});

test('the example refuses a body that is too long, or of unknown length', async (t) => {
  const { send } = await searchWorker(t, holding(indexFile));
  const headers = { connection: 'close' };
  await refusal(send({ body: new Blob(['{}']).stream(), duplex: 'half', headers }), 411, /Length/);
  await refusal(send({ body: ' '.repeat(131_073), headers }), 413, /the limit is 131072/);
});

test('the example does not search what is not an index', async (t) => {
  const { post } = await searchWorker(t, holding(hugeTable(INDEX_WIDTH)));
  await refusal(post({ vector: vectorOf(0) }), 502, /^the index cannot be read$/);
});

test('the example admits 16 searches at once, and more when they end', WAIT, async (t) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const { post } = await searchWorker(t, (request) =>
    released.then(() => rangeReply(request, indexFile)),
  );
  const replies = Array.from({ length: 17 }, (_, id) => post({ vector: vectorOf(id) }));
  await refusal(Promise.any(replies), 503, /try again/);
  release();
  assert.equal((await Promise.all(replies)).filter(({ ok }) => ok).length, 16);
  await checkHits(post({ vector: vectorOf(7) }), 7, 10);
});

test('the example refuses a second search of the largest size', WAIT, async (t) => {
  const { post } = await searchWorker(t, () => undefined);
  const replies = [0, 1].map((id) => post({ vector: vectorOf(id), k: 100 }));
  await refusal(Promise.any(replies), 503, /try again/);
});
