// A loopback HTTP/2 server that holds one table, answers late, and counts what it is asked.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from '../../scripts/lib/shell.mjs';
import { ROWS, WIDTH } from './scenarios.mjs';

export const DELAY_MS = 30;
/** Of the link that all replies to `?slow` share. */
export const SLOW_BYTES_PER_MS = 20_000;
const CHUNK_BYTES = 64 << 10;

/** A float32 .npy in which every value is its row's number. */
function makeTable() {
  const text = `{'descr': '<f4', 'fortran_order': False, 'shape': (${ROWS}, ${WIDTH}), }`;
  const file = Buffer.alloc(128 + ROWS * WIDTH * 4);
  file.write(`\x93NUMPY\x01\x00\x76\x00${text.padEnd(117)}\n`, 'latin1');
  const values = new Float32Array(file.buffer, 128);
  for (let row = 0; row < ROWS; row++) values.fill(row, row * WIDTH, (row + 1) * WIDTH);
  return file;
}

/** Browsers speak HTTP/2 only over TLS. @param {string} folder */
function makeCertificate(folder) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request =
    'req -x509 -nodes -newkey rsa:2048 -subj /CN=loopback -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  });
  return { key, cert };
}

/** @param {string} folder for its certificate */
export async function startServer(folder) {
  const { key, cert } = makeCertificate(folder);
  const table = makeTable();
  let counts = { requests: 0, bytes: 0, roundTrips: 0 };
  let linkFreeAt = 0;
  /** Requests that are held until no more come, and then answered as one round trip. */
  let held = /** @type {(() => void)[] | undefined} */ (undefined);
  let release = /** @type {NodeJS.Timeout | undefined} */ (undefined);

  function delay() {
    if (!held) return sleep(DELAY_MS);
    const round = held;
    clearTimeout(release);
    // A client that has much to send also pauses for longer.
    release = setTimeout(() => {
      counts.roundTrips++;
      for (const answer of round.splice(0)) answer();
    }, DELAY_MS + round.length);
    return new Promise((resolve) => round.push(() => resolve(undefined)));
  }

  /** @param {Buffer} body @param {boolean} slow */
  async function* chunksOf(body, slow) {
    for (let at = 0; at < body.length; at += CHUNK_BYTES) {
      const chunk = body.subarray(at, at + CHUNK_BYTES);
      if (slow) {
        linkFreeAt = Math.max(linkFreeAt, performance.now()) + chunk.length / SLOW_BYTES_PER_MS;
        await sleep(linkFreeAt - performance.now());
      }
      yield chunk;
    }
  }

  const options = {
    key: readFileSync(key),
    cert: readFileSync(cert),
    allowHTTP1: true,
    maxSessionMemory: 256,
  };
  const server = createSecureServer({ ...options, settings: { maxConcurrentStreams: 100 } });
  server.on('request', async (request, response) => {
    const [path, query] = request.url.split('?');
    if (path === '/counts') {
      response.end(JSON.stringify({ ...counts, protocol: request.httpVersion }));
      counts = { requests: 0, bytes: 0, roundTrips: 0 };
      held = query === 'lockstep' ? [] : undefined;
    } else if (path === '/table.npy') {
      const [first, last] = (request.headers.range?.match(/\d+/g) ?? []).map(Number);
      const body = table.subarray(first, last + 1);
      counts.requests++;
      counts.bytes += body.length;
      await delay();
      const range = `bytes ${first}-${last}/${table.length}`;
      response.writeHead(206, {
        'content-range': range,
        'content-length': body.length,
        etag: '"1"',
      });
      if (body.length <= CHUNK_BYTES) response.end(body);
      else Readable.from(chunksOf(body, query === 'slow'), { highWaterMark: 1 }).pipe(response);
    } else if (/^\/[\w-]+\.m?js$/.test(path)) {
      const file = join(root, path.endsWith('.mjs') ? 'bench/remote' : 'dist', path);
      response.writeHead(200, { 'content-type': 'text/javascript' }).end(readFileSync(file));
    } else {
      response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html>');
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { origin: `https://127.0.0.1:${port}`, cert };
}
