// Serves an embedding table and an index that stay in object storage. This file routes the requests.
import { GatherError, init, type WasmGather } from 'wasm-gather';
import { type LookupEnv, lookUp } from './lookup.js';
import { Refusal } from './refusal.js';
import { type SearchEnv, search } from './search.js';

type Env = LookupEnv & SearchEnv;

const LOOKUP = { method: 'GET', answer: lookUp, reads: 'the table' };
const SEARCH = { method: 'POST', answer: search, reads: 'the index' };

/** One instance serves all requests. Each opens its file anew, so the file can be replaced. */
let wg: WasmGather | undefined;

const reply = (status: number, error: string, headers = {}) =>
  Response.json({ error }, { status, headers });

async function route(request: Request, env: Env): Promise<Response> {
  const { method, answer, reads } = new URL(request.url).pathname === '/search' ? SEARCH : LOOKUP;
  if (request.method !== method) return reply(405, `use ${method}`, { allow: method });
  try {
    wg ??= await init();
    return await answer(wg, request, env);
  } catch (error) {
    if (error instanceof Refusal) return reply(error.status, error.message);
    if (error instanceof GatherError && error.code === 'INDEX_OUT_OF_BOUNDS') {
      return reply(400, error.message);
    }
    // The cause may name the storage, so it goes only to the log.
    console.error(String(error));
    return reply(502, `${reads} cannot be read`);
  }
}

export default {
  fetch(request: Request, env: Env, context: { waitUntil(work: Promise<unknown>): void }) {
    const response = route(request, env);
    // Otherwise a client that hangs up stops the work before it has freed its memory.
    context.waitUntil(response);
    return response;
  },
};
