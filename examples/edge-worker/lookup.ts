// Serves rows of an embedding table: GET /?ids=2,0
import type { Tensor, WasmGather } from 'wasm-gather';
import { budget, Refusal } from './refusal.js';
import { CONCURRENCY, openOptions, type StorageEnv } from './storage.js';

const MAX_IDS = 256;
/** Of one reply: 1 MiB of float32, which is 256 rows of 1024. */
const MAX_VALUES = 1 << 18;

export interface LookupEnv extends StorageEnv {
  /** Of a .safetensors, .npy, .gguf or .tflite file, on a server that answers Range requests. */
  TABLE_URL?: string;
  /** Needed if the file holds more than one tensor. */
  TENSOR?: string;
}

// These bound an isolate's memory, however many requests arrive.
const withOpenFiles = budget(64);
const withValues = budget(8 * MAX_VALUES);

/**
 * The reads that fit in the limit, even if each is redirected to a URL that serves only one range.
 * The header takes two subrequests, and learning that such URLs cannot be reused takes two rounds.
 */
const readsWithin = (subrequests: number) => Math.floor((subrequests - 2 - 2 * CONCURRENCY) / 2);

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

async function readRows(wg: WasmGather, ids: number[], env: LookupEnv): Promise<Tensor> {
  if (!env.TABLE_URL) throw new Refusal(404, 'this Worker has no table');
  const file = await wg.open(env.TABLE_URL, openOptions(env, readsWithin));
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

export async function lookUp(wg: WasmGather, request: Request, env: LookupEnv): Promise<Response> {
  const ids = readIds(request);
  const { dtype, shape, data } = await withOpenFiles(1, () => readRows(wg, ids, env));
  return new Response(data as BodyInit, {
    headers: { 'content-type': 'application/octet-stream', dtype, shape: shape.join(',') },
  });
}
