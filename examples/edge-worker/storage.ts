// Reading from object storage within a request's subrequests.
import { GatherError, type OpenOptions } from 'wasm-gather';

/** Cloudflare's limit for one request on the free plan. Each redirect counts as one more. */
const FREE_SUBREQUESTS = 50;
/** As many connections as a Worker may have open. */
export const CONCURRENCY = 6;

export interface StorageEnv {
  /** Sent to the storage as the Authorization header. */
  AUTHORIZATION?: string;
  /** Your plan's limit. With more, fewer bytes between the rows are downloaded. */
  SUBREQUESTS?: string;
}

/** Stops at the limit, with an error that is not tried again, as Cloudflare's own would be. */
function fetchWithin(limit: number) {
  let used = 0;
  return async (url: string, request: RequestInit): Promise<Response> => {
    if (++used > limit) throw new GatherError('IO_ERROR', `all ${limit} subrequests are used`);
    // Each redirect then comes back here, to be counted.
    return fetch(url, { ...request, redirect: 'manual' });
  };
}

/** `readsWithin` says how many of the subrequests one call may plan to use. */
export function openOptions(
  env: StorageEnv,
  readsWithin: (subrequests: number) => number,
): OpenOptions {
  const subrequests = Number(env.SUBREQUESTS ?? FREE_SUBREQUESTS);
  return {
    headers: env.AUTHORIZATION ? { authorization: env.AUTHORIZATION } : {},
    fetch: fetchWithin(subrequests),
    maxRequests: readsWithin(subrequests),
    concurrency: CONCURRENCY,
    cacheBytes: 0,
  };
}
