// Ordinary calls. Most are like an earlier one but for the values of their tensors, so the plans of
// the latest few are cached.

import { describe } from '../tensors/describe.js';
import type { ResidentTensor } from '../tensors/resident.js';
import { joinRows } from '../tensors/rows.js';
import { type Operand, operand } from '../tensors/upload.js';
import type { OperationName } from '../types.js';
import type { CoreAbi } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';
import { Engine } from './engine.js';
import { OPERATIONS, optionsReader, type Request, requestOf } from './operations.js';
import { deliver, keepApart, type Out, readOut } from './results.js';
import { Signature } from './signature.js';

const MAX_CACHED_PLANS = 8;

/** A call that needs more memory than this takes far longer to run than to plan. */
const MAX_CACHED_BYTES = 1 << 20;

const READERS = Object.fromEntries(
  (Object.keys(OPERATIONS) as OperationName[]).map((name) => [name, optionsReader(name, ['out'])]),
);

interface CachedPlan {
  signature: Signature;
  engine: Engine;
}

function engineFor(runtime: Runtime<CoreAbi>, request: Request, out: Out | undefined): Engine {
  const engine = new Engine(runtime, request, out);
  if (out || engine.job || !runtime.abi.plan_prefers_bypass(engine.plan)) return engine;
  // Taken as a plain table, a resident one has its rows written once, straight to the new result.
  engine.dispose();
  return new Engine(runtime, { ...request, params: describe(runtime, request.params, 'params') });
}

/** The fast path. It gives nothing unless the indices are plainly as planned. */
function repeat(engine: Engine, table: Operand, indices: unknown, out?: ResidentTensor) {
  const buffer = engine.buffers.indices;
  const copied = buffer?.tryPut(indices, false);
  if (!buffer || !copied) return undefined;
  if (engine.job) return engine.runOnPlain(table);
  if (out && copied.byteOffset) keepApart(out.data, copied, 'indices');
  const result = engine.runOnResident({ indices: buffer.handle, offsets: 0, weights: 0 }, out);
  return deliver(result, (table as ResidentTensor).notes, out && { given: out, tensor: out });
}

export class Calls {
  readonly #runtime: Runtime<CoreAbi>;
  /** The newest first. */
  #cache: CachedPlan[] = [];

  constructor(runtime: Runtime<CoreAbi>) {
    this.#runtime = runtime;
  }

  /** Gives the call's `out`, or else a plain tensor. */
  call(name: OperationName, table: unknown, indices: unknown, given: unknown): unknown {
    const operation = OPERATIONS[name];
    const options = READERS[name](given);
    const out = options.out as ResidentTensor | undefined;
    const params = operand(this.#runtime, joinRows(table, 'params'), 'params');
    for (const { signature, engine } of this.#cache) {
      if (!signature.matchesButForIndices(operation, params, options)) continue;
      const result = repeat(engine, params, indices, out);
      if (result) return result;
    }
    return this.#run(requestOf(this.#runtime, operation, params, indices, options));
  }

  #run(request: Request): unknown {
    const runtime = this.#runtime;
    const out = readOut(runtime, request);
    const cached = this.#take(request, out);
    const usedBefore = runtime.abi.memory_used() >>> 0;
    const engine = cached?.engine ?? engineFor(runtime, request, out);
    let small = false;
    try {
      const result = engine.run(request, out);
      small = (runtime.abi.memory_used() >>> 0) - usedBefore <= MAX_CACHED_BYTES;
      return result;
    } finally {
      if (small) this.#keep(cached ?? { signature: new Signature(request, out?.tensor), engine });
      else engine.dispose();
    }
  }

  /** A plan leaves the cache while it runs, because reading a table's scales may run a getter. */
  #take(request: Request, out: Out | undefined): CachedPlan | undefined {
    const cache = this.#cache;
    const position = cache.findIndex(({ signature }) => signature.matches(request, out?.tensor));
    return position < 0 ? undefined : cache.splice(position, 1)[0];
  }

  /** Frees the cached plans of a table, or by default all. */
  readonly forget = (table?: ResidentTensor): void => {
    this.#cache = this.#cache.filter(({ signature, engine }) => {
      const goes = !table || signature.table === table;
      if (goes) engine.dispose();
      return !goes;
    });
    if (table) table.onChange = undefined;
  };

  #keep(cached: CachedPlan): void {
    const { table } = cached.signature;
    if (table) table.onChange = this.forget;
    if (this.#cache.unshift(cached) > MAX_CACHED_PLANS) this.#cache.pop()?.engine.dispose();
  }
}
