// Supplying the pieces of a round from the nearest place that has each: the cache in memory, another
// call that is reading it, the store, and last the source. None of this knows of tensors.

import { ENTRY_BYTES, PieceCache } from './piece-cache.js';
import type { ReadOptions } from './read-options.js';
import { CALLS_MAY_WAIT, ReadQueue } from './read-queue.js';
import { type Round, SIZE_OF_PART } from './round.js';
import { until } from './sources/abort.js';
import type { Parts } from './sources/parts.js';
import type { Progress } from './sources/source.js';
import { Store } from './store.js';

const DEFAULT_CACHE_BYTES = 8 << 20;

/** The keys of more pieces than this would take more memory than the pieces themselves. */
const MAX_SHARED_PIECES = 1 << 20;

/** How many parts are opened at once, unless `concurrency` says. */
const PARTS_AT_ONCE = 16;

/** A call's promise to read a piece. If another call waits for it, it leaves a copy here. */
interface Claim {
  /** Resolves when that call's reads end, however they do. */
  readonly ended: Promise<void>;
  awaited?: boolean;
  bytes?: Uint8Array;
}

export class Supplier {
  readonly queue: ReadQueue;
  readonly #options: ReadOptions;
  readonly #parts: Parts;
  #cache: PieceCache;
  readonly #store: Store | undefined;
  readonly #claims = new Map<string, Claim>();

  constructor(parts: Parts, options: ReadOptions) {
    this.queue = new ReadQueue(parts, options.concurrency);
    this.#options = options;
    this.#parts = parts;
    // Bytes in memory need no second copy, and the system caches a file at a path.
    const cacheBytes = options.cacheBytes ?? (parts.first.readSync ? 0 : DEFAULT_CACHE_BYTES);
    this.#cache = new PieceCache(cacheBytes);
    this.#store = options.cache && parts.first.url ? new Store(options.cache, parts) : undefined;
  }

  /** Of the file, for messages, if it has one. */
  get name(): string | undefined {
    return this.#parts.first.name;
  }

  get maxRequests(): number | undefined {
    return this.#options.maxRequests;
  }

  /** How much of a table a search should ask for in one round. */
  slabBytes(scattered: boolean): bigint {
    // `maxRequests` holds for one round, so then that round takes all the scattered rows.
    if (scattered && this.#options.maxRequests) return 1n << 31n;
    // The slab is still in the processor's cache when it is scored.
    if (this.#parts.first.readSync) return 512n << 10n;
    // Each round waits for a server's first byte.
    return this.#parts.first.url ? 8n << 20n : 4n << 20n;
  }

  /** For a load or a scan, whose bytes would only push the rows out of a cache. */
  async stream(
    round: Round,
    signal: AbortSignal,
    onProgress?: (progress: Progress) => void,
    maxRequests = this.maxRequests,
  ) {
    const reads = round.reads(this.#parts.first.maxRead, maxRequests);
    const total = reads.reduce((sum, { length }) => sum + length, 0);
    let loaded = 0;
    const arrived = (bytes: number): void => {
      loaded += bytes;
      onProgress?.({ loaded, total });
    };
    await undefined; // a source may answer at once, and onProgress must not run before its call returns
    await this.queue.readAll(reads, signal, arrived);
  }

  async header(round: Round, signal: AbortSignal): Promise<void> {
    if (round.offset(0) === SIZE_OF_PART)
      return until(signal, (stop) => this.#measure(round, stop));
    // The start of a file came with the reply that opened it, so the store need not hold that.
    const store = round.offset(0) > 0 ? this.#store : undefined;
    await this.#read(round, round.all(), store, undefined, signal);
  }

  async rows(round: Round, signal: AbortSignal, maxRequests = this.maxRequests): Promise<void> {
    const readAll = () => this.stream(round, signal, undefined, maxRequests);
    // Sharing a read takes longer than a read that does not wait.
    const unshared = this.#parts.first.readSync && this.#cache.capacity === 0;
    if (unshared || round.count > MAX_SHARED_PIECES) return readAll();
    const proven = round.all().filter((piece) => this.#mayKeep(round, piece));
    // A second pass collects what other calls have read, and reads what they gave up.
    let missing: [number, Claim?][] = round.all().map((piece) => [piece]);
    while (missing.length > 0) {
      const own = new Map<number, string>();
      const awaited: [number, Claim][] = [];
      for (const [piece, earlier] of missing) {
        const key = round.key(piece);
        const bytes = earlier?.bytes ?? (this.#mayKeep(round, piece) && this.#cache.get(key));
        const claim = this.#claims.get(key);
        if (bytes) {
          round.bytes(piece).set(bytes);
        } else if (claim && CALLS_MAY_WAIT) {
          claim.awaited = true;
          awaited.push([piece, claim]);
        } else {
          own.set(piece, key);
        }
      }
      if (own.size > 0) await this.#readAndShare(round, own, maxRequests, signal);
      if (awaited.length > 0) {
        await until(signal, () => Promise.all(new Set(awaited.map(([, { ended }]) => ended))));
      }
      missing = awaited;
    }
    // A reply may have withdrawn the proof on which kept pieces were taken.
    if (!proven.every((piece) => this.#mayKeep(round, piece))) await readAll();
  }

  async close(): Promise<void> {
    this.#cache = new PieceCache(0);
    await this.#store?.flush();
    await this.#parts.close();
  }

  async #measure(round: Round, signal: AbortSignal): Promise<void> {
    let next = 0;
    const work = async (): Promise<void> => {
      for (let piece = next++; piece < round.count && !signal.aborted; piece = next++) {
        const { size } = await this.#parts.open(round.part(piece));
        signal.throwIfAborted();
        round.bytes(piece).set(new Uint8Array(BigInt64Array.of(BigInt(size)).buffer));
      }
    };
    const atOnce = Math.min(this.#options.concurrency ?? PARTS_AT_ONCE, round.count);
    await Promise.all(Array.from({ length: atOnce }, work));
  }

  /** Unless a server can prove its file unchanged, a kept row might be of an earlier version. */
  #mayKeep(round: Round, piece: number): boolean {
    const source = this.#parts.opened(round.part(piece));
    return source !== undefined && (!source.url || source.version !== undefined);
  }

  async #read(
    round: Round,
    pieces: number[],
    store: Store | undefined,
    maxRequests: number | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const found = await store?.fill(round, pieces, maxRequests, signal);
    const wanted = found?.missing ?? pieces;
    const maxReads = maxRequests && maxRequests - (found?.calls ?? 0);
    if (wanted.length === 0) return;
    await this.queue.readAll(round.reads(this.#parts.first.maxRead, maxReads, wanted), signal);
    found?.keepMissing();
  }

  /** `own` has the key of each piece that this call reads. */
  async #readAndShare(
    round: Round,
    own: Map<number, string>,
    maxRequests: number | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    for (const key of own.values()) this.#claims.set(key, { ended });
    try {
      await this.#read(round, [...own.keys()], this.#store, maxRequests, signal);
      // If not all fit, the short ones go first: those are scales, and each saves a read.
      let capacity = this.#cache.capacity;
      for (const [piece, key] of [...own].sort(([a], [b]) => round.length(a) - round.length(b))) {
        const claim = this.#claims.get(key);
        if (claim?.awaited) claim.bytes = round.bytes(piece).slice();
        capacity -= round.length(piece) + ENTRY_BYTES;
        if (capacity >= 0 && this.#mayKeep(round, piece)) this.#cache.add(key, round.bytes(piece));
      }
    } finally {
      for (const key of own.values()) this.#claims.delete(key);
      end();
    }
  }
}
