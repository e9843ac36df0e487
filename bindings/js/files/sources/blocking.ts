// When Node may read a file on the main thread. What the system has cached comes in a microsecond,
// and through the thread pool takes many times as long. What must come from a disk should not block.
import { setImmediate } from 'node:timers/promises';

/** After so long, the event loop gets a turn. */
const MAX_BLOCKING_MS = 2;

/** A read that takes longer than these allow did not come from the system's cache. */
const CACHED_READ_MS = 0.1;
const CACHED_BYTES_PER_MS = 256 << 10;

/** Fewer than so many in a row may only mean that the process was interrupted. */
const SLOW_READS = 3;

/** The thread pool then reads for this many times as long as the last of them took. */
const BACKOFF = 100;

/** The event loop's current turn, which all files share. */
let turn: { start: number; end: Promise<void> } | undefined;

/** Gives a promise once this turn of the event loop has lasted long enough. */
export function pause(): Promise<void> | undefined {
  const now = performance.now();
  turn ??= {
    start: now,
    end: setImmediate().then(() => {
      turn = undefined;
    }),
  };
  return now - turn.start > MAX_BLOCKING_MS ? turn.end : undefined;
}

/** Times the blocking reads of one file. */
export class Backoff {
  #slowReads = 0;
  #until = 0;

  get active(): boolean {
    return this.#slowReads >= SLOW_READS && performance.now() < this.#until;
  }

  /** Notes a read that began at `start`, and has just ended. */
  note(start: number, bytes: number): void {
    const now = performance.now();
    const slow = now - start > CACHED_READ_MS + bytes / CACHED_BYTES_PER_MS;
    this.#slowReads = slow ? this.#slowReads + 1 : 0;
    this.#until = now + BACKOFF * (now - start);
  }
}
