// Requests to one URL, retried after temporary failures.
import { GatherError, invalid, MissingFileError } from '../../errors.js';
import { sleep } from '../sources/abort.js';
import { type Progress, type RequestOptions, readFailure, type Sink } from '../sources/source.js';
import { discard, isBusy, Route } from './redirects.js';

const MAX_ATTEMPTS = 5;
const FIRST_DELAY_MS = 150;
const MAX_RETRY_AFTER_MS = 60_000;
/** The Hugging Face Hub counts requests over this long. */
const MAX_RATE_LIMIT_MS = 300_000;

type RemoteOptions = RequestOptions & { checkUnchanged?: boolean | undefined };
type Use<T> = (response: Response) => T | Promise<T>;

/** Parses an HTTP date. Its asctime form names no zone, and `Date.parse` would take local time. */
export function timeOf(date: string | null | undefined): number {
  return Date.parse(date?.replace(/:\d\d \d{4}$/, '$& GMT') ?? '');
}

/** The server asks for a retry. */
class BusyError extends Error {
  readonly status: number;
  /** In milliseconds. It is infinite if the server asks for too long a wait. */
  readonly wait: number;

  constructor({ status, headers }: Response) {
    const after = headers.get('retry-after');
    // RateLimit comes with any reply, and may list quotas that are not used up.
    const limit = (status === 429 && headers.get('ratelimit')) || '';
    const reset = (/\br=0; *t=(\d+)/.exec(limit) ?? /\b(?:t|reset)=(\d+)/.exec(limit))?.[1];
    super(`HTTP ${status}${after ? `, Retry-After ${after}` : limit && `, RateLimit ${limit}`}`);
    // A date follows the server's clock, which may differ from ours.
    const now = timeOf(headers.get('date')) || Date.now();
    const asked = after || reset || '';
    const wait = asked.includes(':') ? timeOf(asked) - now : parseFloat(asked) * 1000;
    this.status = status;
    this.wait = wait > (after ? MAX_RETRY_AFTER_MS : MAX_RATE_LIMIT_MS) ? Infinity : wait || 0;
  }
}

/** Streams a body to `sink`. Gives its end, or Infinity as soon as it runs past `end`. */
export async function drain(response: Response, offset: number, end: number, sink?: Sink) {
  const body = response.body?.getReader();
  try {
    for (let chunk = await body?.read(); chunk?.value; chunk = await body?.read()) {
      if (offset + chunk.value.length > end) return Infinity;
      sink?.(offset, chunk.value);
      offset += chunk.value.length;
    }
    return offset;
  } finally {
    body?.releaseLock();
  }
}

export class Remote {
  /** The URL for messages, without a query or password, which may be secret. */
  readonly name: string;
  readonly url: string;
  /** Whether a new ETag or Last-Modified means a new file. */
  readonly comparesValidators: boolean;
  readonly #route: Route;
  #successes = 0;

  constructor(location: string | URL, options: RemoteOptions) {
    this.name = String(location)
      .replace(/^(data:.{0,40}).*/s, '$1')
      .replace(/[?#].*/s, '')
      .replace(/\/\/[^/]*@/, '//');
    this.comparesValidators = options.checkUnchanged !== false;
    try {
      const base = globalThis.document?.baseURI ?? globalThis.location?.href;
      // Without a base URL, only the user's fetch can resolve a relative one.
      this.url = base || !options.fetch ? new URL(location, base).href : String(location);
    } catch {
      throw this.failure('it is not a URL, and only Node can open a path');
    }
    if (/^[^/?#]*\/\/[^/?#]*@/.test(this.url)) {
      const remedy = 'use headers: { Authorization }';
      invalid(`the URL of ${this.name} has a user name or password; ${remedy}`);
    }
    try {
      this.#route = new Route(this.name, this.url, new Headers(options.headers), options.fetch);
    } catch (cause) {
      throw new GatherError('INVALID_ARGUMENT', 'headers are not valid HTTP headers', { cause });
    }
  }

  failure(why: string): GatherError {
    return readFailure(this.name, why);
  }

  /** Gives a successful reply to `use`, then cancels its body. Any other reply is an error. */
  async request<T>(signal: AbortSignal, use: Use<T>, range?: string, method = 'GET'): Promise<T> {
    const response = await this.#route.send({ method, range, signal });
    const { status } = response;
    try {
      if (response.ok || (range && status === 416)) {
        this.#successes++;
        return await use(response);
      }
    } finally {
      discard(response);
    }
    if (isBusy(status)) throw new BusyError(response);
    let hint = '';
    // The Hugging Face Hub does not tell a stranger whether a file is private or does not exist.
    if (range && status === 401) hint = '; the name may be wrong, or it may need a token';
    if (this.#route.withheld) hint += '; in a browser only Authorization can follow a redirect';
    const error = this.failure(`HTTP ${status} ${response.statusText}`.trim() + hint);
    const missing = status === 404 || status === 410;
    throw Object.assign(missing ? new MissingFileError(error.message) : error, { status });
  }

  /** Retries all but a `GatherError`. An attempt that advances `position` resets the count. */
  async retry<T>(signal: AbortSignal, attempt: () => Promise<T>, position = () => 0): Promise<T> {
    for (let attempts = 1, successes = this.#successes; ; attempts++) {
      const before = position();
      try {
        return await attempt();
      } catch (cause) {
        signal.throwIfAborted();
        if (cause instanceof GatherError) throw cause;
        const { status = 0, wait = 0 } = cause instanceof BusyError ? cause : {};
        // A server that limits concurrency is not failing while other requests succeed.
        const queued = (status === 429 || status === 503) && this.#successes > successes;
        if (queued && attempts > 2) attempts--;
        successes = this.#successes;
        if (position() > before) attempts = 0;
        if (attempts === MAX_ATTEMPTS || wait === Infinity) throw this.#gaveUp(attempts, cause);
        // Jitter keeps failed requests from coming back together.
        const backOff = FIRST_DELAY_MS * 2 ** (attempts - 1) * (0.75 + Math.random() / 2);
        await sleep(Math.max(wait, backOff), signal);
      }
    }
  }

  #gaveUp(attempts: number, cause: unknown): GatherError {
    const error = readFailure(this.name + (attempts > 1 ? ` in ${attempts} tries` : ''), cause);
    // A browser reports a CORS failure, a cut connection and a body that it cannot decode alike.
    if (cause instanceof TypeError && globalThis.location) {
      const suspect =
        this.#successes > 0
          ? 'the server did answer, so it may have cut the connection'
          : 'if the server is up, it may lack the CORS header Access-Control-Allow-Origin or -Headers';
      error.message += `; ${suspect}, or its reply may have a Content-Encoding`;
    }
    return Object.assign(error, cause instanceof BusyError && { status: cause.status });
  }

  /** Fetches the whole file by a plain GET, which needs no ranges and which a browser caches. */
  download(signal: AbortSignal, onProgress?: (progress: Progress) => void): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      const receive = async (response: Response) => {
        // Content-Length may be missing, or count compressed bytes.
        const stated = Number(response.headers.get('content-length'));
        const chunks: [number, Uint8Array][] = [];
        const size = await drain(response, 0, Infinity, (offset, bytes) => {
          chunks.push([offset, bytes]);
          const loaded = offset + bytes.length;
          try {
            onProgress?.({ loaded, total: Math.max(loaded, stated) });
          } catch (error) {
            reject(error); // The callback's error must not cause a retry.
          }
        });
        const whole = new Uint8Array(size);
        for (const [offset, bytes] of chunks) whole.set(bytes, offset);
        return whole;
      };
      this.retry(signal, () => this.request(signal, receive)).then(resolve, reject);
    });
  }
}
