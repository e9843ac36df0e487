// Requests to one URL, tried again after the failures that pass.
import { GatherError, invalid, MissingFileError } from '../errors.js';
import { sleep } from '../sources/abort.js';
import { type Progress, type RequestOptions, readFailure, type Sink } from '../sources/source.js';
import { discard, Route } from './redirects.js';

const MAX_ATTEMPTS = 5;
const FIRST_DELAY_MS = 150;
const MAX_RETRY_AFTER_S = 60;
/** The Hugging Face Hub's window. */
const MAX_RATE_LIMIT_S = 300;

type RemoteOptions = RequestOptions & { checkUnchanged?: boolean | undefined };

/** A status that asks for another try. */
class Busy extends Error {
  readonly status: number;
  /** In milliseconds, or infinite if it is too long. */
  readonly wait: number;

  constructor({ status, headers }: Response) {
    const after = headers.get('retry-after');
    // RateLimit comes with any reply, and may list quotas that are not used up.
    const limit = (status === 429 && headers.get('ratelimit')) || '';
    const reset = (/\br=0; *t=(\d+)/.exec(limit) ?? /\b(?:t|reset)=(\d+)/.exec(limit))?.[1];
    super(`HTTP ${status}${after ? `, Retry-After ${after}` : limit && `, RateLimit ${limit}`}`);
    const asked = after || reset || '0';
    const seconds = /^[\d.]+$/.test(asked) ? +asked : (Date.parse(asked) - Date.now()) / 1000 || 0;
    this.status = status;
    this.wait =
      seconds > (after ? MAX_RETRY_AFTER_S : MAX_RATE_LIMIT_S) ? Infinity : seconds * 1000;
  }
}

/** Streams a body to `sink`, and gives where it ended. One that runs past `end` is left unread. */
export async function drain(
  response: Response,
  offset: number,
  end: number,
  sink: Sink,
): Promise<number> {
  const body = response.body?.getReader();
  try {
    for (let chunk = await body?.read(); chunk?.value; chunk = await body?.read()) {
      if (offset + chunk.value.length > end) return Infinity;
      sink(offset, chunk.value);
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
  /** How many requests have been served. */
  #served = 0;

  constructor(location: string | URL, options: RemoteOptions) {
    this.name = String(location)
      .replace(/^(data:.{0,40}).*/s, '$1')
      .replace(/[?#].*/s, '')
      .replace(/\/\/[^/]*@/, '//');
    this.comparesValidators = options.checkUnchanged !== false;
    try {
      const base = globalThis.document?.baseURI ?? globalThis.location?.href;
      // With nothing to resolve it against, a relative URL is for the user's fetch to judge.
      this.url = base || !options.fetch ? new URL(location, base).href : String(location);
    } catch {
      throw this.failure('it is not a URL, and only Node can open a path');
    }
    if (/^[^/?#]*\/\/[^/?#]*@/.test(this.url)) {
      invalid(
        `the URL of ${this.name} has a user name or password; use headers: { Authorization }`,
      );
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

  /**
   * Gives a good reply to `use`, and then stops whatever is left of its body. The error for any
   * other has its `status`.
   */
  async request<T>(
    signal: AbortSignal,
    use: (response: Response) => T | Promise<T>,
    range?: string,
    method = 'GET',
  ): Promise<T> {
    const response = await this.#route.send({ method, range, signal });
    const { status } = response;
    try {
      if (response.ok || (range && status === 416)) {
        this.#served++;
        return await use(response);
      }
    } finally {
      discard(response);
    }
    if (status === 408 || status === 429 || status >= 500) throw new Busy(response);
    let hint = '';
    // The Hugging Face Hub does not tell a stranger whether a file is private or does not exist.
    if (range && status === 401) hint = '; the name may be wrong, or it may need a token';
    if (this.#route.withheld) hint += '; in a browser only Authorization can follow a redirect';
    const error = this.failure(`HTTP ${status} ${response.statusText}`.trim() + hint);
    const missing = status === 404 || status === 410;
    throw Object.assign(missing ? new MissingFileError(error.message) : error, { status });
  }

  /**
   * Repeats `attempt` after a busy server or a failed connection. Errors of ours are final. A try
   * that moves `position` starts the count again.
   */
  async retry<T>(signal: AbortSignal, attempt: () => Promise<T>, position = () => 0): Promise<T> {
    for (let attempts = 1, served = this.#served; ; attempts++) {
      const before = position();
      try {
        return await attempt();
      } catch (cause) {
        signal.throwIfAborted();
        if (cause instanceof GatherError) throw cause;
        const { status = 0, wait = 0 } = cause instanceof Busy ? cause : {};
        // A server that takes a few requests at a time turns the others away until it is their turn.
        if ((status === 429 || status === 503) && this.#served > served && attempts > 2) attempts--;
        served = this.#served;
        if (position() > before) attempts = 0;
        if (attempts === MAX_ATTEMPTS || wait === Infinity)
          throw this.#gaveUp(attempts, cause, status);
        // Jitter keeps failed requests from coming back together.
        const backOff = FIRST_DELAY_MS * 2 ** (attempts - 1) * (0.75 + Math.random() / 2);
        await sleep(Math.max(wait, backOff), signal);
      }
    }
  }

  #gaveUp(attempts: number, cause: unknown, status: number): GatherError {
    const error = readFailure(
      attempts > 1 ? `${this.name} in ${attempts} tries` : this.name,
      cause,
    );
    // A browser tells a page nothing of a reply that it may not see, or cannot decode.
    if (cause instanceof TypeError && globalThis.location) {
      error.message +=
        '; if the server is up, it may lack the CORS header Access-Control-Allow-Origin or -Headers, ' +
        'or send a Content-Encoding';
    }
    return Object.assign(error, status ? { status } : {});
  }

  /** The whole file by a plain GET, which needs no ranges and which a browser caches. */
  download(signal: AbortSignal, onProgress?: (progress: Progress) => void): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      const receive = async (response: Response) => {
        // It counts compressed bytes, if it is there.
        const stated = Number(response.headers.get('content-length'));
        const chunks: [number, Uint8Array][] = [];
        const size = await drain(response, 0, Infinity, (offset, bytes) => {
          chunks.push([offset, bytes]);
          const loaded = offset + bytes.length;
          try {
            onProgress?.({ loaded, total: Math.max(loaded, stated) });
          } catch (error) {
            reject(error); // no failure of the server, to be tried again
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
