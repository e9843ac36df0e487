// Searching an index on a server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { init } from 'wasm-gather';
import { rangeReply, serve } from '../support/range-server.mjs';
import { embeddings, recordsFor } from './vectors.mjs';

const wg = await init();
const { table, queries } = embeddings(20_000, 128);
const [QUERY] = queries;
const BYTES = await wg.buildIndex(table, { records: recordsFor(table) });
const local = await wg.openIndex(BYTES);
const HITS = await local.search(QUERY);
const IDS = Array.from({ length: 5000 }, (_, i) => 4 * i);

const host = (t, etag = () => '"one"') =>
  serve(t, (request) => rangeReply(request, BYTES, { etag: etag() }));

function memoryCache() {
  const entries = new Map();
  const cache = {
    calls: 0,
    async match(url) {
      cache.calls++;
      return entries.get(url)?.clone();
    },
    async put(url, response) {
      cache.calls++;
      entries.set(url, response);
    },
  };
  return cache;
}

test('opening takes two round trips, and a search three and a small part of the file', async () => {
  let [trips, trip] = [0, undefined];
  async function read(offset, length) {
    trip ??= sleep(1).then(() => {
      trips++;
      trip = undefined;
    });
    await trip;
    return BYTES.slice(offset, offset + length);
  }
  const index = await wg.openIndex({ size: BYTES.length, read }, { concurrency: 100 });
  const opening = index.bytesRead;
  assert.equal(trips, 2);
  assert.deepEqual(await index.search(QUERY), HITS);
  assert.equal(trips, 5);
  assert.ok(opening < index.size / 20 && index.bytesRead - opening < index.size / 20);
});

test('overlapping searches give their own hits, and a repeated one makes no request', async (t) => {
  const { url, requests } = await host(t);
  const index = await wg.openIndex(url);
  const searchAll = (from) => Promise.all(queries.slice(0, 5).map((query) => from.search(query)));
  assert.deepEqual(await searchAll(index), await searchAll(local));
  const count = requests.length;
  assert.deepEqual(await index.search(QUERY), HITS);
  assert.equal(requests.length, count);
});

test('maxRequests bounds a whole search, with its calls to a cache', async (t) => {
  const { url, requests } = await host(t);
  // A cache is written in the background, so its calls can be counted only after closing.
  async function requestsOfVisit(maxRequests, cache, use) {
    requests.length = 0;
    const index = await wg.openIndex(url, { maxRequests, cache });
    await use?.(index);
    await index.close();
    return requests.length + (cache?.calls ?? 0);
  }
  for (const maxRequests of [4, 5, 9, 20, 45]) {
    for (const newCache of [() => undefined, memoryCache]) {
      const opening = await requestsOfVisit(maxRequests, newCache());
      for (const ids of [undefined, IDS, IDS.slice(0, 200)]) {
        const visit = await requestsOfVisit(maxRequests, newCache(), async (index) =>
          assert.deepEqual(await index.search(QUERY, { ids }), await local.search(QUERY, { ids })),
        );
        assert.ok(visit - opening <= maxRequests, `${visit - opening} of ${maxRequests}`);
      }
    }
  }
});

test('maxRequests bounds a search of every row too', async (t) => {
  const { url, requests } = await host(t);
  const index = await wg.openIndex(url, { maxRequests: 3 });
  requests.length = 0;
  await index.search(QUERY, { effort: Infinity });
  assert.ok(requests.length <= 3);
});

test('with a cache, the next visit only checks the file', async (t) => {
  const { url, requests } = await host(t);
  const cache = memoryCache();
  for (const isFirst of [true, false]) {
    requests.length = 0;
    const index = await wg.openIndex(url, { cache });
    assert.deepEqual(await index.search(QUERY), HITS);
    await index.close();
    assert.equal(requests.length > 1, isFirst);
  }
});

test('a search fails if the file has changed', async (t) => {
  let etag = '"one"';
  const index = await wg.openIndex((await host(t, () => etag)).url);
  etag = '"two"';
  await assert.rejects(index.search(QUERY), { code: 'IO_ERROR', message: /changed while open/ });
});

test('a signal or closing ends a search, and nothing is left in memory', async (t) => {
  const { used } = wg.memoryUsage();
  let answers = true;
  const { url } = await serve(t, (request) => answers && rangeReply(request, BYTES));
  const index = await wg.openIndex(url);
  answers = false;
  const signal = AbortSignal.timeout(20);
  await assert.rejects(index.search(QUERY, { signal }), { code: 'ABORTED' });
  const closed = { code: 'INVALID_ARGUMENT', message: /closed/ };
  await Promise.all([assert.rejects(index.search(QUERY), closed), index.close()]);
  await assert.rejects(index.search(QUERY), closed);
  assert.equal(wg.memoryUsage().used, used);
});
