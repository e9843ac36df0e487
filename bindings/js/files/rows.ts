// Filling a transfer of rows from the nearest place that has each: the cache in memory, another
// call that is reading it, the store, and last the source.
import { until } from '../sources/abort.js';
import { CALLS_MAY_WAIT, type ReadQueue } from './read-queue.js';
import { ENTRY_BYTES, RowCache } from './row-cache.js';
import type { Transfer, Unit } from './transfer.js';

const DEFAULT_CACHE_BYTES = 8 << 20;

/** A call's promise to read a unit. If another waits for it, it leaves a copy here. */
interface Claim {
  /** Resolves when that call's reads end, however they do. */
  readonly ended: Promise<void>;
  wanted?: boolean;
  bytes?: Uint8Array;
}

export class Rows {
  readonly cache: RowCache;
  readonly #queue: ReadQueue;
  readonly #claims = new Map<string, Claim>();

  constructor(queue: ReadQueue) {
    this.cache = new RowCache(queue.options.cacheBytes ?? DEFAULT_CACHE_BYTES);
    this.#queue = queue;
  }

  async fill(transfer: Transfer, signal: AbortSignal): Promise<void> {
    const queue = this.#queue;
    if (queue.source.inMemory) return queue.readAll(transfer.reads(queue), signal);
    // A second round collects what others have read, and reads what they gave up.
    let missing: [Unit, Claim?][] = transfer.units().map((unit) => [unit]);
    while (missing.length > 0) {
      const own: Unit[] = [];
      const awaited: [Unit, Claim][] = [];
      for (const [unit, earlier] of missing) {
        const bytes = earlier?.bytes ?? this.cache.get(unit.key);
        const claim = this.#claims.get(unit.key);
        if (bytes) {
          transfer.fill(unit, bytes);
        } else if (claim && CALLS_MAY_WAIT) {
          claim.wanted = true;
          transfer.skip(unit, true);
          awaited.push([unit, claim]);
        } else {
          if (earlier) transfer.skip(unit, false);
          own.push(unit);
        }
      }
      if (own.length > 0) await this.#read(transfer, own, signal);
      if (awaited.length > 0) {
        await until(signal, () => Promise.all(new Set(awaited.map(([, { ended }]) => ended))));
      }
      missing = awaited;
    }
  }

  async #read(transfer: Transfer, units: Unit[], signal: AbortSignal): Promise<void> {
    const queue = this.#queue;
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    for (const { key } of units) this.#claims.set(key, { ended });
    try {
      const kept = queue.store ? await queue.store.get(units, signal) : [];
      const fresh: Unit[] = [];
      for (const [i, unit] of units.entries()) {
        const bytes = kept[i];
        if (bytes) transfer.fill(unit, bytes);
        else fresh.push(unit);
      }
      await queue.readAll(transfer.reads(queue), signal);
      queue.store?.put(fresh, (unit) => transfer.bytesOf(unit));
      this.#handOn(transfer, units);
    } finally {
      for (const { key } of units) this.#claims.delete(key);
      end();
    }
  }

  /** To those who wait, and to the cache as many rows as fit, each with its scales. */
  #handOn(transfer: Transfer, units: Unit[]): void {
    const { cache } = this;
    let needed = 0;
    for (const { length } of units) if (cache.canHold(length)) needed += length + ENTRY_BYTES;
    for (const unit of units) {
      const claim = this.#claims.get(unit.key);
      if (claim?.wanted) claim.bytes = transfer.bytesOf(unit).slice();
      if (cache.canHold(unit.length) && unit.share * needed <= cache.capacity) {
        cache.add(unit.key, transfer.bytesOf(unit));
      }
    }
  }
}
