// A tensor of a file, or some of its rows, on the way into linear memory.

import type { QuantNotes } from '../tensors/describe.js';
import { ResidentTensor } from '../tensors/resident.js';
import type { Address, Handle } from '../wasm/abi.js';
import { type FileRuntime, IO_BYTES, ioNumbers } from './abi.js';
import type { Read, ReadQueue } from './read-queue.js';
import type { Entry } from './store.js';

/** A row of the data or of its scales, zero points or biases; sometimes a few rows, or all. */
export interface Unit extends Entry {
  readonly memory: Address;
  /** Of the byte that says whether it needs no reading. */
  readonly known: Address;
  /** How much of its array's units come up to and with it, from 0 to 1. */
  readonly share: number;
}

export class Transfer {
  readonly handle: Handle;
  readonly #runtime: FileRuntime;
  readonly #notes: QuantNotes = {};

  /** Of the whole tensor, unless it is given a new transfer from `entry` to take over. */
  constructor(runtime: FileRuntime, entry: Handle, handle = runtime.abi.transfer_new(entry, 0, 0)) {
    this.handle = runtime.created(handle);
    this.#runtime = runtime;
    const range = runtime.abi.entry_min_max(entry);
    if (!range) return;
    // NaN stands for one of the two that was not saved.
    [this.#notes.min, this.#notes.max] = Array.from(
      runtime.view(Float32Array, range, 2),
      (value) => (Number.isNaN(value) ? undefined : value),
    );
  }

  units(): Unit[] {
    const runtime = this.#runtime;
    const units: Unit[] = [];
    for (let array = 0; runtime.abi.transfer_part(this.handle, array); array++) {
      const [bytes, unitBytes, numbersAt, known, memory, offset] = ioNumbers(runtime, 6);
      const count = bytes && Math.ceil(bytes / unitBytes);
      const numbers = numbersAt ? runtime.view(BigInt64Array, numbersAt, count) : [];
      for (let i = 0; i < count; i++) {
        units.push({
          key: `${array}-${offset}-${unitBytes}-${Number(numbers[i] ?? i)}`,
          length: Math.min(unitBytes, bytes - i * unitBytes),
          memory: memory + i * unitBytes,
          known: known + i,
          share: (i + 1) / count,
        });
      }
    }
    return units;
  }

  /** As the file stores them, until `finish` converts them. */
  bytesOf({ memory, length }: Unit): Uint8Array {
    return this.#runtime.view(Uint8Array, memory, length);
  }

  skip({ known }: Unit, skipped: boolean): void {
    this.#runtime.view(Uint8Array, known, 1)[0] = Number(skipped);
  }

  fill(unit: Unit, bytes: Uint8Array): void {
    this.bytesOf(unit).set(bytes);
    this.skip(unit, true);
  }

  /** The reads for every unit that is not skipped, nor was planned before. */
  reads({ source, options }: ReadQueue, arrived?: (bytes: number) => void): Read[] {
    const runtime = this.#runtime;
    const { abi } = runtime;
    const sink = (offset: number, bytes: Uint8Array): void => {
      const buffer = runtime.view(Uint8Array, abi.io_buffer(), IO_BYTES);
      for (let done = 0; done < bytes.length; done += IO_BYTES) {
        const chunk = bytes.subarray(done, done + IO_BYTES);
        buffer.set(chunk);
        abi.transfer_put(this.handle, BigInt(offset + done), chunk.length);
      }
      arrived?.(bytes.length);
    };
    runtime.check(abi.transfer_plan_reads(this.handle, BigInt(options.maxRequests ?? 0)));
    const reads: Read[] = [];
    while (abi.transfer_next(this.handle, source.maxRead)) {
      const [offset, length] = ioNumbers(runtime, 2);
      reads.push({ offset, length, sink });
    }
    return reads;
  }

  /** The table, which outlives the transfer. */
  finish(): ResidentTensor {
    const { abi } = this.#runtime;
    this.#runtime.check(abi.transfer_finish(this.handle));
    const table = abi.transfer_table(this.handle);
    abi.tensor_retain(table);
    return new ResidentTensor(this.#runtime, table, this.#notes);
  }

  dispose(): void {
    this.#runtime.abi.transfer_release(this.handle);
  }
}
