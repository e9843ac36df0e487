// The options of `wg.open` that say how a file is read.

import { checkFunction, flag, integer, type Options } from '../core/options.js';
import { invalid, show } from '../errors.js';
import type { RequestOptions } from './sources/source.js';

/** What is used of a Web `Cache`. */
export interface WebCache {
  match(url: string): Promise<Response | undefined>;
  put(url: string, response: Response): Promise<unknown>;
}

export interface ReadOptions extends RequestOptions {
  /** The most that this file's cache of rows may hold. The default is 0 for a path or bytes, else 8 MiB. */
  cacheBytes?: number | undefined;
  /** Keeps the header and the rows of a URL between visits. `caches.open()` gives one. */
  cache?: WebCache | undefined;
  /** How many reads may be under way at once. The default is 100 for a URL, and otherwise 6. */
  concurrency?: number | undefined;
  /** The most reads that one call plans. The closest ranges are merged until they fit. */
  maxRequests?: number | undefined;
  /** False leaves out the comparison of `ETag` and `Last-Modified`, but not that of the size. */
  checkUnchanged?: boolean | undefined;
}

/** The minimum of each option that is a count. */
const COUNTS = { cacheBytes: 0, concurrency: 1, maxRequests: 1 };

export const READ_OPTIONS = ['fetch', 'headers', 'cache', 'checkUnchanged', ...Object.keys(COUNTS)];

/** A copy with every count as a number. */
export function checkReadOptions<T extends ReadOptions>(given: T): T {
  const options = { ...given };
  for (const [name, min] of Object.entries(COUNTS) as [keyof typeof COUNTS, number][]) {
    if (given[name] == null) continue;
    const count = integer(given[name], name);
    if (count < min) invalid(`${name} is ${count}, and cannot be ${min ? 'below 1' : 'negative'}`);
    options[name] = count;
  }
  flag(given as Options, 'checkUnchanged');
  const { fetch, cache } = given;
  checkFunction(fetch, 'fetch');
  if (cache != null && typeof cache.put !== 'function') {
    invalid(`cache must be what await caches.open() gives, not ${show(cache)}`);
  }
  return options;
}
