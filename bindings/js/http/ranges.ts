// A URL as a source: range requests, with every reply checked against the first.
import type { ByteSource, Sink } from '../sources/source.js';
import { drain, type Remote } from './remote.js';

/** As much as the readers first ask for, so that learning the size costs no extra request. */
const FIRST_READ_BYTES = 32 << 10;

/** Bodies are streamed, so a long range holds no memory. */
const STREAMED_READ_BYTES = 16 << 20;

const SIZE_HIDDEN =
  'Content-Range is hidden and HEAD gives no true size; add it to Access-Control-Expose-Headers';
const COMPRESSED = 'serve the file uncompressed, with no Content-Encoding';

/** What a reply says of the file. CORS may hide all but `Last-Modified`. */
interface Version {
  size: number | undefined;
  ETag: string | undefined;
  'Last-Modified': string | undefined;
}

function versionOf({ headers }: Response): Version {
  const size = headers.get('content-range')?.match(/\/(\d+)$/)?.[1];
  return {
    size: size === undefined ? undefined : Number(size),
    ETag: headers.get('etag')?.replace(/^W\//, ''),
    'Last-Modified': headers.get('last-modified') ?? undefined,
  };
}

/** Fails for another file, and gives false for one that only may be. */
function checkVersion(remote: Remote, opened: Version, now: Version): boolean {
  // Mirrors of one file may differ in its date, so that counts only where there is no ETag.
  for (const key of ['size', opened.ETag && now.ETag ? 'ETag' : 'Last-Modified'] as const) {
    if (opened[key] === undefined || now[key] === undefined || opened[key] === now[key]) continue;
    if (key !== 'size' && !remote.comparesValidators) return false;
    const hint = key === 'size' ? '' : '; if mirrors serve it, set checkUnchanged: false';
    throw remote.failure(`it changed while open (${key} ${opened[key]}, now ${now[key]})${hint}`);
  }
  return true;
}

function rangeIgnored(remote: Remote, response: Response): Error {
  const page = /html/.test(response.headers.get('content-type') ?? '') ? ' with an HTML page' : '';
  return remote.failure(
    `the server answered a Range request with ${response.status}${page}, so the download was ` +
      `stopped; use a server that supports ranges and ${COMPRESSED}, or fetch it and open its bytes`,
  );
}

const rangeOf = (start: number, end: number) => `bytes=${start}-${end - 1}`;

/** Streams the reply to a range, of which a server may send only the beginning. Gives its end. */
async function receive(remote: Remote, response: Response, start: number, end: number, sink: Sink) {
  if (response.status !== 206) throw rangeIgnored(remote, response);
  if (/gzip|br|deflate|zstd/i.test(response.headers.get('content-encoding') ?? '')) {
    throw remote.failure(`its ranges are compressed; ${COMPRESSED}`);
  }
  const given = response.headers.get('content-range');
  if (given !== null) {
    const [, first, last] = Array.from(/^bytes (\d+)-(\d+)/i.exec(given) ?? [], Number);
    if (!(first === start && last >= start && last < end)) {
      throw remote.failure(`asked for ${rangeOf(start, end)}, and got Content-Range ${given}`);
    }
    end = last + 1;
  }
  const reached = await drain(response, start, end, sink);
  if (reached === end || (given === null && reached > start && reached < end)) return reached;
  const got = reached > end ? 'more' : reached - start;
  throw remote.failure(`asked for ${end - start} bytes at ${start}, and got ${got}; ${COMPRESSED}`);
}

interface Head {
  bytes: Uint8Array;
  /** It has no size if Content-Range is hidden. */
  version: Version;
  /** The server sent the file, not a range of it. */
  whole: boolean;
}

async function readHead(remote: Remote, signal: AbortSignal): Promise<Head> {
  const head = new Uint8Array(FIRST_READ_BYTES);
  const sink: Sink = (offset, bytes) => head.set(bytes, offset);
  async function use(response: Response): Promise<Head> {
    const version = versionOf(response);
    if (response.status === 416) {
      // Only an empty file has no byte 0, but some servers refuse a range that ends past the file.
      if (version.size !== 0) return remote.request(signal, use);
      return { bytes: new Uint8Array(), version, whole: true };
    }
    // A server may answer 200 if the range covers the whole file.
    const whole = response.status === 200 && !response.headers.has('content-range');
    const end = await (whole
      ? drain(response, 0, head.length, sink)
      : receive(remote, response, 0, head.length, sink));
    if (end > head.length) throw rangeIgnored(remote, response);
    if (whole) version.size = end;
    return { bytes: head.subarray(0, end), version, whole };
  }
  return remote.retry(signal, () => remote.request(signal, use, rangeOf(0, head.length)));
}

function hasByte(remote: Remote, offset: number, signal: AbortSignal): Promise<boolean> {
  const use = async (response: Response) =>
    response.status === 206 && (await drain(response, 0, 1, () => {})) > 0;
  // A 416 often lacks CORS headers, and then looks like a failed connection.
  return remote.request(signal, use, rangeOf(offset, offset + 1)).catch(() => false);
}

/** The size of a file whose Content-Range is hidden. CORS always shows Content-Length. */
async function askSize(remote: Remote, { bytes, version }: Head, signal: AbortSignal) {
  const known = bytes.length;
  if (known < FIRST_READ_BYTES && !(await hasByte(remote, known, signal))) return known;
  // With a Range, a browser asks for no encoding, and so is not told a compressed length.
  const asking = () => remote.request(signal, (response) => response, 'bytes=0-', 'HEAD');
  const response = await remote.retry(signal, asking).catch(() => undefined);
  const size = Number(response?.headers.get('content-length'));
  if (!response || !(size >= known)) throw remote.failure(SIZE_HIDDEN);
  checkVersion(remote, version, versionOf(response));
  return size;
}

export async function httpSource(remote: Remote, opening: AbortSignal): Promise<ByteSource> {
  const head = await readHead(remote, opening);
  const opened = head.version;
  const isHearsay = opened.size === undefined;
  const size = opened.size ?? (await askSize(remote, head, opening));
  if (!Number.isSafeInteger(size)) throw remote.failure(`its size is ${size}`);
  opened.size = size;
  let identified = Boolean(opened.ETag ?? opened['Last-Modified']);

  async function read(offset: number, length: number, sink: Sink, signal: AbortSignal) {
    const end = offset + length;
    // After a short reply or a failure, the next request goes on from here.
    let next = offset;
    const take: Sink = (at, bytes) => {
      sink(at, bytes);
      next = at + bytes.length;
    };
    const use = (response: Response) => {
      if (!checkVersion(remote, opened, versionOf(response))) identified = false;
      if (response.status === 416) throw remote.failure('it changed while open (HTTP 416)');
      return receive(remote, response, next, end, take);
    };
    const readRest = async () => next < end && remote.request(signal, use, rangeOf(next, end));
    if (head.whole || offset === 0) take(offset, head.bytes.subarray(offset, end));
    while (next < end) await remote.retry(signal, readRest, () => next);
  }

  return {
    name: remote.name,
    url: remote.url,
    size,
    maxRead: STREAMED_READ_BYTES,
    get version() {
      return identified ? JSON.stringify(opened) : undefined;
    },
    read,
    async checkSize(signal) {
      if (!isHearsay) return;
      const [last, past] = await Promise.all(
        [size - 1, size].map((at) => hasByte(remote, at, signal)),
      );
      if (past || !last) throw remote.failure(SIZE_HIDDEN);
    },
  };
}
