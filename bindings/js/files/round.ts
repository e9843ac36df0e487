// A job's rounds, for a host whose reads take time.

import type { Address, Handle } from '../core/wasm/abi.js';
import type { FileRuntime } from './abi.js';
import type { Read } from './sources/source.js';

/** As a piece's offset: it wants the size of its part. */
export const SIZE_OF_PART = -1;

/** Copies a list of the module's: an int64 count, and so many records of `width` int64. */
function readList(runtime: FileRuntime, list: Address, width: number): Float64Array {
  const values = new Float64Array(runtime.int64At(list) * width);
  for (let i = 0; i < values.length; i++) values[i] = runtime.int64At(list + 8 * (i + 1));
  return values;
}

/** The pieces that a job wants now. There may be millions, so a piece is just its position here. */
export class Round {
  readonly count: number;
  readonly #runtime: FileRuntime;
  readonly #job: Handle;
  readonly #pieces: Float64Array;

  constructor(runtime: FileRuntime, job: Handle, list: Address) {
    this.#runtime = runtime;
    this.#job = job;
    this.#pieces = readList(runtime, list, 4);
    this.count = this.#pieces.length / 4;
  }

  part(piece: number): number {
    return this.#pieces[4 * piece];
  }

  offset(piece: number): number {
    return this.#pieces[4 * piece + 1];
  }

  length(piece: number): number {
    return this.#pieces[4 * piece + 2];
  }

  /** Where the piece's bytes belong. The view lasts until memory grows. */
  bytes(piece: number): Uint8Array {
    return this.#runtime.view(Uint8Array, this.#pieces[4 * piece + 3], this.length(piece));
  }

  /** The same for the same bytes of a file, in every call and on every visit. */
  key(piece: number): string {
    return `${this.part(piece)}:${this.offset(piece)}+${this.length(piece)}`;
  }

  all(): number[] {
    return Array.from({ length: this.count }, (_, piece) => piece);
  }

  /** The reads that bring the `wanted` pieces, which ascend; by default all. */
  reads(maxBytes: number, maxReads = 0, wanted?: readonly number[]): Read[] {
    const runtime = this.#runtime;
    let next = 0;
    for (const piece of wanted ? [...wanted, this.count] : []) {
      if (piece > next) runtime.abi.job_defer(this.#job, next, piece - next);
      next = piece + 1;
    }
    const list = runtime.abi.job_reads(this.#job, BigInt(maxBytes), BigInt(maxReads));
    const values = readList(runtime, runtime.created(list), 5);
    const reads: Read[] = [];
    for (let at = 0; at < values.length; at += 5) {
      const [first, count] = [values[at + 3], values[at + 4]];
      reads.push({
        part: values[at],
        offset: values[at + 1],
        length: values[at + 2],
        sink: this.#scatter(first, first + count),
        target: count === 1 ? () => this.bytes(first) : undefined,
      });
    }
    return reads;
  }

  /** Copies each chunk of a read to the pieces that it overlaps. Chunks and pieces both ascend. */
  #scatter(first: number, end: number): Read['sink'] {
    return (start, chunk) => {
      const memory = this.#runtime.memoryAs(Uint8Array);
      while (first < end && this.offset(first) + this.length(first) <= start) first++;
      for (let piece = first; piece < end && this.offset(piece) < start + chunk.length; piece++) {
        const from = this.offset(piece) - start;
        const bytes = chunk.subarray(Math.max(from, 0), Math.max(from + this.length(piece), 0));
        if (bytes.length > 0) memory.set(bytes, this.#pieces[4 * piece + 3] + Math.max(-from, 0));
      }
    };
  }
}

/**
 * Runs a job, and gives what `finish` makes of it. `finish` follows the last round at once, before
 * another call can replace the module's error message. `onRound` hears that a round has been used.
 */
export async function runJob<T>(
  runtime: FileRuntime,
  job: Handle,
  supply: (round: Round) => Promise<void>,
  finish: () => T,
  onRound?: () => void,
): Promise<T> {
  const { abi } = runtime;
  for (let list = abi.job_next(job); list; ) {
    const round = new Round(runtime, job, list);
    await supply(round);
    abi.job_supply(job, 0, round.count);
    list = abi.job_next(job);
    if (list) onRound?.();
  }
  return finish();
}
