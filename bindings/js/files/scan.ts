// A search of a table that stays in its file: slabs are read, scored and dropped.

import { until } from '../sources/abort.js';
import type { Progress } from '../sources/source.js';
import type { Handle } from '../wasm/abi.js';
import { type FileRuntime, ioNumbers } from './abi.js';
import type { ReadQueue } from './read-queue.js';
import type { Rows } from './rows.js';
import { Transfer } from './transfer.js';

const SLAB_BYTES = 2n << 20n;

/** So that the next slabs arrive while one is scored. */
const SLABS_AT_ONCE = 4;

/** Runs `search` to its end. One that is limited to some ids gets those through `rows`. */
export async function scan(
  runtime: FileRuntime,
  entry: Handle,
  search: Handle,
  queue: ReadQueue,
  rows: Rows | undefined,
  signal: AbortSignal,
  onProgress: ((progress: Progress) => void) | undefined,
): Promise<void> {
  const { abi } = runtime;
  // A limit on requests holds for one transfer, so then that takes all the ids.
  const slabBytes = rows && queue.options.maxRequests ? 1n << 31n : SLAB_BYTES;
  let [next, count, total, scored] = [0, 1, 0, 0];

  async function work(stop: AbortSignal): Promise<void> {
    while (next < count) {
      const first = next;
      const handle = abi.transfer_slab(entry, search, BigInt(first), slabBytes);
      const slab = new Transfer(runtime, entry, handle);
      try {
        [next, count, total] = ioNumbers(runtime, 3);
        const taken = next - first;
        await (rows ? rows.fill(slab, stop) : queue.readAll(slab.reads(queue), stop));
        stop.throwIfAborted();
        runtime.check(abi.transfer_finish(slab.handle));
        abi.search_add(search, slab.handle);
        scored += taken;
        onProgress?.({ loaded: Math.round(total * (scored / count || 0)), total });
      } finally {
        slab.dispose();
      }
    }
  }

  const working: Promise<void>[] = [];
  try {
    await until(signal, (stop) => {
      for (let i = 0; i < SLABS_AT_ONCE; i++) working.push(work(stop));
      return Promise.all(working);
    });
  } finally {
    await Promise.allSettled(working); // the others have their slabs to free
  }
  runtime.check(abi.search_finish(search));
}
