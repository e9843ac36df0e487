// A file whose header has been read: its handle, the source of its bytes, and the calls under way.

import { Scope } from '../core/tensors/upload.js';
import type { Handle } from '../core/wasm/abi.js';
import { GatherError } from '../errors.js';
import type { FileRuntime } from './abi.js';
import { cancellable } from './sources/abort.js';
import type { Supplier } from './supplier.js';

/** @internal */
export class Connection {
  readonly runtime: FileRuntime;
  readonly supplier: Supplier;
  readonly file: Handle;
  readonly #scope: Scope;
  readonly #closing = new AbortController();
  readonly #calls = new Set<Promise<unknown>>();
  #closed: Promise<void> | undefined;

  /** Takes over the handle and the supplier. */
  constructor(runtime: FileRuntime, file: Handle, supplier: Supplier) {
    this.runtime = runtime;
    this.supplier = supplier;
    this.file = file;
    this.#scope = new Scope(runtime);
    this.hold(file, runtime.abi.file_release);
  }

  /** Throws if an export gave no handle, and otherwise releases that one on closing. */
  hold(handle: Handle, release: (handle: Handle) => void): Handle {
    return this.#scope.hold(handle, release);
  }

  get size(): number {
    return Number(this.runtime.abi.file_size(this.file));
  }

  /** Starts `work` at once, with a signal that fires when the caller aborts or the file closes. */
  async run<T>(signal: unknown, work: (scope: Scope, stop: AbortSignal) => Promise<T>): Promise<T> {
    const scope = new Scope(this.runtime);
    const running = cancellable(signal, (stop) => work(scope, stop), this.#closing.signal).finally(
      () => scope.dispose(),
    );
    this.#calls.add(running);
    return running.finally(() => this.#calls.delete(running));
  }

  close(): Promise<void> {
    this.#closed ??= (async () => {
      this.#closing.abort(new GatherError('INVALID_ARGUMENT', 'the file is closed'));
      await Promise.allSettled(this.#calls);
      this.#scope.dispose();
      await this.supplier.close();
    })();
    return this.#closed;
  }
}
