// Following a URL's redirects, without showing the user's headers to another origin.
import { readFailure } from '../sources/source.js';

type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface Query {
  method: string;
  range: string | undefined;
  signal: AbortSignal;
}

/** Where the URL last led. */
interface Target {
  url: string;
  /** Of the range that led there. */
  length: number;
  youngUntil: number;
}

/** As in the Fetch standard. */
const MAX_REDIRECTS = 20;

/** A target that fails this young, never having worked, was signed for one use or one range. */
const YOUNG_TARGET_MS = 10_000;

/** After so many such targets in a row, no more are tried. */
const MAX_USELESS_TARGETS = 2;

const originOf = (url: string) => /^\w+:\/\/[^/?#]*/.exec(url)?.[0];

/** The start and length of a Range or Content-Range. */
function spanOf(range: string): [number, number] {
  const [first, last] = Array.from(range.match(/\d+/g) ?? [], Number);
  return [first, last + 1 - first];
}

/** Stops the download of a body that will not be read. */
export function discard(response: Response | undefined): void {
  response?.body?.cancel().catch(() => {});
}

export class Route {
  /** Whether some of the user's headers were left out, because a browser hid a redirect. */
  withheld = false;
  readonly #name: string;
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #fetch: Fetch | undefined;
  /** Ranges go straight there while that works. */
  #target: Target | undefined;
  #uselessTargets = 0;
  /** Whether some target has served another range than the one that led there. */
  #reusable = false;

  constructor(name: string, url: string, headers: Headers, fetch: Fetch | undefined) {
    this.#name = name;
    this.#url = url;
    this.#headers = Object.fromEntries(headers);
    this.#fetch = fetch;
  }

  async send(query: Query): Promise<Response> {
    const { method, range } = query;
    if (!range || method !== 'GET') return (await this.#follow(this.#url, query))[0];
    const shortcut = this.#target && (await this.#tryTarget(this.#target, query));
    if (shortcut) return shortcut;
    const [response, url] = await this.#follow(this.#url, query);
    if (response.ok && url !== this.#url && this.#uselessTargets < MAX_USELESS_TARGETS) {
      this.#target ??= { url, length: spanOf(range)[1], youngUntil: Date.now() + YOUNG_TARGET_MS };
    }
    return response;
  }

  async #tryTarget(target: Target, query: Query) {
    // A refusal without CORS headers looks like a failed connection.
    const [response] = await this.#follow(target.url, query).catch(() => []);
    const [start, length] = spanOf(query.range as string);
    const given = response?.headers.get('content-range');
    // Where CORS hides that, only its length tells this range from the one that was signed.
    const isAsked = given
      ? spanOf(given)[0] === start
      : Number(response?.headers.get('content-length')) === length &&
        (this.#reusable || length !== target.length);
    if (response?.status === 206 && isAsked) {
      this.#reusable = true;
      target.youngUntil = 0;
      return response;
    }
    discard(response);
    query.signal.throwIfAborted();
    if (this.#target === target) {
      this.#target = undefined;
      this.#uselessTargets = Date.now() < target.youngUntil ? this.#uselessTargets + 1 : 0;
    }
    return undefined;
  }

  /** The last reply, and its URL. Left to itself, `fetch` passes on all but `Authorization`. */
  async #follow(url: string, { method, range, signal }: Query): Promise<[Response, string]> {
    const inBrowser = Boolean(globalThis.location);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const { authorization, ...others } =
        originOf(url) === originOf(this.#url) ? this.#headers : ({} as Record<string, string>);
      const headers = this.withheld ? {} : others;
      const init: RequestInit = { method, headers, signal };
      // Browsers drop Authorization at another origin. Not every server's runtime does.
      if (Object.keys(headers).length || (authorization && !inBrowser)) init.redirect = 'manual';
      if (authorization) headers.authorization = authorization;
      if (range) headers.range = range;
      // Chromium's cache lets only one range of a URL be fetched at a time. Some servers' runtimes
      // refuse the field.
      if (range && inBrowser) init.cache = 'no-store';

      const response = await (this.#fetch ?? fetch)(url, init);
      const next =
        response.status > 300 && response.status < 309 && response.headers.get('location');
      if (response.type === 'opaqueredirect') {
        this.withheld = true;
      } else if (next) {
        discard(response);
        url = new URL(next, response.url || url).href;
        if (!/^https?:/.test(url)) break;
      } else {
        return [response, response.redirected ? response.url : url];
      }
    }
    throw readFailure(this.#name, 'its redirects lead to no file');
  }
}
