// The reads of one open file, a few at a time whichever calls they belong to.
import { ABANDONED_READ_MS, settled, until } from './sources/abort.js';
import type { Parts } from './sources/parts.js';
import { BUFFERED_READ_BYTES, type Read, type Sink } from './sources/source.js';

/** As many streams as an HTTP/2 server should allow. */
const REQUESTS_AT_ONCE = 100;
const READS_AT_ONCE = 6;

/** Long reads leave turns for rows, also among the six connections of a browser on HTTP/1.1. */
const LONG_READS_AT_ONCE = 4;

/** workerd cancels a request that waits for another's reads, and limits each request by itself. */
export const CALLS_MAY_WAIT = globalThis.navigator?.userAgent !== 'Cloudflare-Workers';

/** First come, first served. */
class Turns {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(count: number) {
    this.#free = CALLS_MAY_WAIT ? count : Infinity;
  }

  get anyFree(): boolean {
    return this.#free > 0;
  }

  /** Gives a promise only if there is a wait. */
  take(): Promise<void> | undefined {
    return this.#free-- > 0 ? undefined : new Promise((resolve) => this.#waiting.push(resolve));
  }

  pass(): void {
    this.#free++;
    this.#waiting.shift()?.();
  }
}

export class ReadQueue {
  bytesRead = 0;
  readonly #parts: Parts;
  readonly #concurrency: number;
  readonly #turns: Turns;
  readonly #longTurns: Turns;

  constructor(parts: Parts, concurrency?: number) {
    this.#parts = parts;
    this.#concurrency = concurrency ?? (parts.first.url ? REQUESTS_AT_ONCE : READS_AT_ONCE);
    this.#turns = new Turns(this.#concurrency);
    this.#longTurns = new Turns(Math.min(this.#concurrency - 1, LONG_READS_AT_ONCE) || 1);
  }

  /**
   * Does every read, and tells `arrived` of each chunk. Once this has failed or `signal` has fired,
   * no sink is called again, so the memory behind them may be freed.
   */
  async readAll(
    reads: readonly Read[],
    signal: AbortSignal,
    arrived?: (bytes: number) => void,
  ): Promise<void> {
    const { first } = this.#parts;
    let next = 0;
    signal.throwIfAborted();
    while (next < reads.length && this.#readSync(reads[next])) {
      const { length } = reads[next++];
      this.bytesRead += length;
      arrived?.(length);
      const pause = first.pause?.();
      if (pause) await pause;
      signal.throwIfAborted();
    }
    if (next < reads.length) await this.#readAsync(reads.slice(next), signal, arrived);
    for (const part of new Set(reads.map(({ part }) => part))) {
      const checking = this.#parts.opened(part)?.checkUnchanged?.();
      if (checking) await until(signal, () => checking);
    }
  }

  #readSync(read: Read): boolean {
    const source = this.#parts.opened(read.part);
    if (!source?.readSync || read.offset + read.length > source.size) return false;
    return this.#turns.anyFree && source.readSync(read);
  }

  #readAsync(reads: readonly Read[], signal: AbortSignal, arrived?: (bytes: number) => void) {
    return until(signal, (stop) => {
      // A call has no more reads in line than may be under way, so another's soon get their turn.
      let next = 0;
      const work = async (): Promise<void> => {
        while (next < reads.length && !stop.aborted)
          await this.#readInTurn(reads[next++], stop, arrived);
      };
      return Promise.all(reads.slice(0, this.#concurrency).map(work));
    });
  }

  async #readInTurn(read: Read, signal: AbortSignal, arrived?: (bytes: number) => void) {
    const lines =
      read.length > BUFFERED_READ_BYTES ? [this.#longTurns, this.#turns] : [this.#turns];
    for (const turns of lines) {
      const waiting = turns.take();
      if (waiting) await waiting;
    }
    let underWay: Promise<void> | undefined;
    try {
      await until(signal, (stop) => {
        return new Promise<void>((resolve, reject) => {
          const sink: Sink = (offset, bytes) => {
            stop.throwIfAborted();
            this.bytesRead += bytes.length;
            read.sink(offset, bytes);
            try {
              arrived?.(bytes.length);
            } catch (error) {
              reject(error); // the user's onProgress failed, and not the source, which would try again
            }
          };
          underWay = this.#read(read, sink, stop);
          underWay.then(resolve, reject);
        });
      });
      underWay = undefined;
    } finally {
      const pass = (): void => {
        for (const turns of lines) turns.pass();
      };
      if (underWay) settled(underWay, ABANDONED_READ_MS).then(pass);
      else pass();
    }
  }

  async #read({ part, offset, length }: Read, sink: Sink, signal: AbortSignal): Promise<void> {
    const source = this.#parts.opened(part) ?? (await this.#parts.open(part));
    if (offset + length > source.size) await this.#parts.refuse(part, source, offset + length);
    await source.read(offset, length, sink, signal);
  }
}
