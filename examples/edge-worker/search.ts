// Searches an index: POST /search with { "vector": [0.1, ...], "k": 10 }
import type { WasmGather } from 'wasm-gather';
import { budget, Refusal } from './refusal.js';
import { openOptions, type StorageEnv } from './storage.js';

const DEFAULT_K = 10;
const MAX_K = 100;
/** This holds a vector of 4,096 numbers with all their digits. */
const MAX_BODY_BYTES = 128 << 10;

export interface SearchEnv extends StorageEnv {
  /** Of an index, on a server that answers Range requests. */
  INDEX_URL?: string;
}

interface Query {
  vector: number[];
  k: number;
}

/** This bounds an isolate's memory, however many requests arrive. */
const withHits = budget(16 * DEFAULT_K);

/** Opening takes up to three subrequests. Three more are kept for a redirect and for retries. */
const readsWithin = (subrequests: number) => subrequests - 6;

async function readJson(request: Request): Promise<unknown> {
  const length = request.headers.get('content-length');
  if (!length) throw new Refusal(411, 'give a Content-Length');
  if (Number(length) > MAX_BODY_BYTES) {
    throw new Refusal(413, `the body has ${length} bytes; the limit is ${MAX_BODY_BYTES}`);
  }
  return request.json().catch(() => {
    throw new Refusal(400, 'the body is not JSON');
  });
}

const fitsFloat32 = (value: unknown) =>
  typeof value === 'number' && Number.isFinite(Math.fround(value));

function readQuery(body: unknown): Query {
  const { vector, k = DEFAULT_K, ...others } = Object(body);
  if (!Array.isArray(vector) || !vector.every(fitsFloat32)) {
    throw new Refusal(400, 'give a vector of float32 numbers, as in {"vector":[0.1,-0.2]}');
  }
  if (!Number.isInteger(k) || k < 1 || k > MAX_K) {
    throw new Refusal(400, `k must be a whole number from 1 to ${MAX_K}`);
  }
  if (Object.keys(others).length > 0) throw new Refusal(400, 'give only vector and k');
  return { vector, k };
}

async function findHits(wg: WasmGather, { vector, k }: Query, env: SearchEnv) {
  if (!env.INDEX_URL) throw new Refusal(404, 'this Worker has no index');
  const index = await wg.openIndex(env.INDEX_URL, openOptions(env, readsWithin));
  try {
    if (vector.length !== index.width) {
      throw new Refusal(400, `the vector has ${vector.length} numbers, not ${index.width}`);
    }
    const { ids, scores, records } = await index.search(vector, { k });
    return Array.from(ids.data, (id, i) => ({ id, score: scores.data[i], record: records?.[i] }));
  } finally {
    await index.close();
  }
}

export async function search(wg: WasmGather, request: Request, env: SearchEnv): Promise<Response> {
  const query = readQuery(await readJson(request));
  // A search reads more for more hits, but no less for fewer.
  const hits = await withHits(Math.max(query.k, DEFAULT_K), () => findHits(wg, query, env));
  return Response.json({ hits });
}
