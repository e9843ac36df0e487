// Work that is done in a Worker, so that the page never freezes.
import { type Remote, wrap } from 'comlink';
import type { Job } from './job.js';

type Request<Service, T> = (service: Remote<Service>) => Promise<T>;

export class Background<Service> {
  readonly #worker: Worker;
  readonly #service: Remote<Service>;
  readonly #pending = new Set<(error: Error) => void>();
  #failure: Error | undefined;

  /** `script` is relative to the page. */
  constructor(script: string) {
    this.#worker = new Worker(script, { type: 'module' });
    this.#service = wrap<Service>(this.#worker);
    this.#worker.onerror = ({ message }) =>
      this.stop(new Error(`${script} failed: ${message ?? 'it could not be loaded'}`));
  }

  /** Fails, where Comlink would wait for ever, once the Worker is gone. */
  call<T>(request: Request<Service, T>): Promise<T> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => {
      this.#pending.add(reject);
      request(this.#service)
        .then(resolve, reject)
        .finally(() => this.#pending.delete(reject));
    });
  }

  /** A call that ends the Worker if it fails or is cancelled, even in the middle of a computation. */
  async callOrStop<T>({ signal }: Job, request: Request<Service, T>): Promise<T> {
    const stop = () => this.stop();
    signal.addEventListener('abort', stop);
    try {
      return await this.call(request);
    } catch (error) {
      stop();
      throw error;
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  /** A call after which the Worker ends, and its memory with it. */
  callOnce<T>(job: Job, request: Request<Service, T>): Promise<T> {
    return this.callOrStop(job, request).finally(() => this.stop());
  }

  /** Ends the Worker at once, and fails its calls with `reason`. */
  stop(reason = new Error('the Worker was stopped')): void {
    this.#failure = reason;
    this.#worker.terminate();
    for (const reject of this.#pending) reject(reason);
  }
}
