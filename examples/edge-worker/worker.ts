// Serves rows of an embedding table that stays in object storage: GET /?ids=2,0
import { GatherError, init, type Tensor, type WasmGather } from 'wasm-gather';

const MAX_IDS = 256;
/** Of one reply: 1 MiB of float32, which is 256 rows of 1024. */
const MAX_VALUES = 1 << 18;
/** Cloudflare's limit for one request on the free plan. Each redirect counts as one more. */
const FREE_SUBREQUESTS = 50;
/** As many connections as a Worker may have open. */
const CONCURRENCY = 6;

interface Env {
  /** Of a .safetensors, .npy, .gguf or .tflite file, on a server that answers Range requests. */
  TABLE_URL: string;
  /** Needed if the file holds more than one tensor. */
  TENSOR?: string;
  /** Sent to the storage as the Authorization header. */
  AUTHORIZATION?: string;
  /** Your plan's limit. With more, fewer bytes between the rows are downloaded. */
  SUBREQUESTS?: string;
}

/** A reason that the client may be told. */
class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function readIds(request: Request): number[] {
  const lists = new URL(request.url).searchParams.getAll('ids');
  if (lists.length === 0) throw new Refusal(400, 'give row numbers, as in ?ids=2,0');
  const ids = lists.join(',').split(',');
  if (ids.length > MAX_IDS) throw new Refusal(413, `${ids.length} ids; the limit is ${MAX_IDS}`);
  return ids.map((id) => {
    if (/^\s*\d{1,15}\s*$/.test(id)) return Number(id);
    throw new Refusal(400, `${JSON.stringify(id.slice(0, 40))} is not a row number`);
  });
}

/** Runs work that holds a share of `limit` until it ends, or refuses it if too little is left. */
function budget(limit: number) {
  let held = 0;
  return async <T>(share: number, work: () => Promise<T>): Promise<T> => {
    if (held + share > limit) throw new Refusal(503, 'too many lookups; try again');
    held += share;
    return work().finally(() => (held -= share));
  };
}

// These bound an isolate's memory, however many requests arrive.
const withOpenFiles = budget(64);
const withValues = budget(8 * MAX_VALUES);

/** One instance serves all requests. Each opens the file anew, so the table can be replaced. */
let wg: WasmGather | undefined;

/**
 * The reads that fit in the limit, even if each is redirected to a URL that serves only one range.
 * The header takes two subrequests, and learning that such URLs cannot be reused takes two rounds.
 */
const readsWithin = (subrequests: number) => Math.floor((subrequests - 2 - 2 * CONCURRENCY) / 2);

/** Stops at the limit, with an error that is not tried again, as Cloudflare's own would be. */
function fetchWithin(limit: number) {
  let used = 0;
  return async (url: string, request: RequestInit): Promise<Response> => {
    if (++used > limit) throw new GatherError('IO_ERROR', `all ${limit} subrequests are used`);
    // Each redirect then comes back here, to be counted.
    return fetch(url, { ...request, redirect: 'manual' });
  };
}

async function readRows(ids: number[], env: Env): Promise<Tensor> {
  wg ??= await init();
  const subrequests = Number(env.SUBREQUESTS ?? FREE_SUBREQUESTS);
  const file = await wg.open(env.TABLE_URL, {
    headers: env.AUTHORIZATION ? { authorization: env.AUTHORIZATION } : {},
    fetch: fetchWithin(subrequests),
    maxRequests: readsWithin(subrequests),
    concurrency: CONCURRENCY,
    cacheBytes: 0,
  });
  try {
    const table = file.tensors.find(({ name }) => name === (env.TENSOR ?? name));
    const values = table?.shape.slice(1).reduce((count, extent) => count * extent, ids.length) ?? 0;
    if (values > MAX_VALUES) {
      throw new Refusal(413, `these rows hold ${values} values; the limit is ${MAX_VALUES}`);
    }
    return await withValues(values, () => file.embeddingLookup(env.TENSOR, ids));
  } finally {
    await file.close();
  }
}

function failure(error: unknown): Response {
  const reply = (status: number, message: string) => Response.json({ error: message }, { status });
  if (error instanceof Refusal) return reply(error.status, error.message);
  if (error instanceof GatherError && error.code === 'INDEX_OUT_OF_BOUNDS') {
    return reply(400, error.message);
  }
  // The cause may name the storage, so it goes only to the log.
  console.error(String(error));
  return reply(502, 'the table cannot be read');
}

async function answer(request: Request, env: Env): Promise<Response> {
  if (request.method !== 'GET') {
    return Response.json({ error: 'use GET' }, { status: 405, headers: { allow: 'GET' } });
  }
  const ids = readIds(request);
  const { dtype, shape, data } = await withOpenFiles(1, () => readRows(ids, env));
  return new Response(data as BodyInit, {
    headers: { 'content-type': 'application/octet-stream', dtype, shape: shape.join(',') },
  });
}

export default {
  fetch(request: Request, env: Env, context: { waitUntil(work: Promise<unknown>): void }) {
    const response = answer(request, env).catch(failure);
    // Otherwise a client that hangs up stops the lookup before it has freed its memory.
    context.waitUntil(response);
    return response;
  },
};
