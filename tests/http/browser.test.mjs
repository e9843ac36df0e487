// URLs as sources in a real page, where CORS and the browser's own cache have their say.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { serve as serveFolder } from '../../scripts/lib/serve.mjs';
import { countingNpy, countingRows } from '../support/file-writers.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';

const WIDTH = 256;
const TABLE = countingNpy(4096, WIDTH);
const PACKED = gzipSync(TABLE, { level: 1 });
const IDS = [4095, 100, 900, 1700, 2500, 3300];
const FOUND = { size: TABLE.length, data: [...countingRows(IDS, WIDTH)] };
const CORS = { 'access-control-allow-origin': '*' };
const EXPOSED = { ...CORS, 'access-control-expose-headers': 'Content-Range, ETag', etag: '"a"' };
const PREFLIGHT = {
  status: 204,
  headers: { ...CORS, 'access-control-allow-headers': 'authorization, x-api-key' },
};

const site = await serveFolder(fileURLToPath(new URL('../../dist', import.meta.url)));
const browser = await launchChromium();
after(async () => {
  site.close();
  await browser.close();
});
const page = await browser.newPage();

/** Loads the page anew and looks up `IDS`. Gives what it found, or the error's message. */
async function visit(url, options = {}) {
  await page.goto(`${site.origin}/index.js`);
  return page.evaluate(
    async ([at, ids, { cache, headers }]) => {
      const wg = await (await import('/index.js')).init();
      try {
        const file = await wg.open(at, { headers, cache: cache && (await caches.open(cache)) });
        const { data } = await file.embeddingLookup('array', ids);
        await file.close();
        return { size: file.size, data: [...data] };
      } catch (error) {
        return `${error.code}: ${error.message}`;
      }
    },
    [url, IDS, options],
  );
}

test('a page reads six ranges at once from an origin that exposes no headers', async (t) => {
  const headers = {
    ...CORS,
    'cache-control': 'max-age=3600',
    etag: '"a"',
    'accept-ranges': 'bytes',
  };
  const held = [];
  let peak = 0;
  const storage = await serve(t, async (request) => {
    // Rows are held back until all six are asked for, or until it is plain that they will not be.
    if (/^bytes=[1-9]/.test(request.headers.range)) {
      await new Promise((resolve) => {
        peak = Math.max(peak, held.push(resolve));
        if (peak === IDS.length) for (const release of held) release();
        setTimeout(resolve, 3000).unref();
      });
      held.shift();
    }
    return rangeReply(request, TABLE, headers);
  });
  assert.deepEqual(await visit(storage.url), FOUND);
  assert.equal(peak, IDS.length);
  assert(storage.requests.some(({ method }) => method === 'HEAD'));
});

test('a host that gzips what it may and takes no preflight, as GitHub Pages, works', async (t) => {
  const { url } = await serve(t, (request) => {
    if (request.method === 'OPTIONS') return { status: 405 };
    if (!/gzip/.test(request.headers['accept-encoding'])) return rangeReply(request, TABLE, CORS);
    return rangeReply(request, PACKED, { ...CORS, 'content-encoding': 'gzip' });
  });
  assert.deepEqual(await visit(url), FOUND);
});

test('where nothing can work, the message names the header', async (t) => {
  const closed = await serve(t, (request) => rangeReply(request, TABLE));
  assert.match(await visit(closed.url), /^IO_ERROR.*Access-Control-Allow-Origin/);
  for (const headers of [CORS, EXPOSED]) {
    const gzipped = await serve(t, (request) =>
      rangeReply(request, PACKED, { ...headers, 'content-encoding': 'gzip' }),
    );
    assert.match(await visit(gzipped.url), /^IO_ERROR.*Content-Encoding/);
  }
});

test('a reply that breaks off is not blamed on CORS', async (t) => {
  const cutting = await serve(t, (request, response) => {
    const { status, headers, body } = rangeReply(request, TABLE, EXPOSED);
    response.writeHead(status, { ...headers, 'content-length': body.length });
    response.write(body.subarray(0, 10), () => response.socket.end());
  });
  const message = await visit(cutting.url);
  assert.match(message, /^IO_ERROR.*cut the connection/);
  assert.doesNotMatch(message, /CORS/);
});

test('after a reload, rows come from the Cache until the file is replaced', async (t) => {
  const headers = { ...EXPOSED, 'cache-control': 'max-age=3600' };
  const { url, requests } = await serve(t, (request) => rangeReply(request, TABLE, headers));
  const counts = [];
  for (const etag of ['"a"', '"a"', '"b"', '"b"']) {
    headers.etag = etag;
    assert.deepEqual(await visit(url, { cache: 'rows' }), FOUND);
    counts.push(requests.splice(0).length);
  }
  assert.deepEqual(counts, [7, 1, 7, 1]);
});

/** A front server that wants the header `needed`, and redirects to another origin. */
async function redirecting(t, needed, answer = (request) => rangeReply(request, TABLE, EXPOSED)) {
  const storage = await serve(t, (request) =>
    request.method === 'OPTIONS' ? PREFLIGHT : answer(request),
  );
  const front = await serve(t, (request) => {
    if (request.method === 'OPTIONS') return PREFLIGHT;
    if (!request.headers[needed]) return { status: 401, headers: CORS };
    return {
      status: 302,
      headers: { ...CORS, location: `${storage.url}/?${request.headers.range}` },
    };
  });
  return { front, storage };
}

test("a redirect's target is used again, and sees none of the user's headers", async (t) => {
  const authorization = 'Bearer example';
  for (const [headers, resolved] of [
    [{ authorization }, 1],
    [{ authorization, 'x-api-key': 'example' }, 2],
  ]) {
    const { front, storage } = await redirecting(t, 'authorization');
    assert.deepEqual(await visit(front.url, { headers }), FOUND);
    assert.equal(front.requests.filter(({ method }) => method === 'GET').length, resolved);
    assert.doesNotMatch(
      JSON.stringify(storage.requests.map(({ headers: sent }) => sent)),
      /example/,
    );
  }
});

test('a header that could only be passed on to the target is withheld, with a reason', async (t) => {
  const { front, storage } = await redirecting(t, 'x-api-key');
  assert.match(
    await visit(front.url, { headers: { 'x-api-key': 'example' } }),
    /401.*only Authorization/,
  );
  assert.equal(storage.requests.length, 0);
});

test('a target may refuse another range with no CORS headers', async (t) => {
  const { front } = await redirecting(t, 'range', (request) =>
    request.url === `/?${request.headers.range}`
      ? rangeReply(request, TABLE, EXPOSED)
      : { status: 403 },
  );
  assert.deepEqual(await visit(front.url), FOUND);
});
