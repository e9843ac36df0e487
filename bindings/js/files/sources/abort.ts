// Work that stops as soon as a signal fires, whether or not what it waits for listens.
import { GatherError, invalid, show } from '../../errors.js';

export interface AbortOption {
  /** Makes the call fail with `ABORTED`. */
  signal?: AbortSignal | undefined;
}

/** After so long, a read that nobody waits for is taken to hang, and holds up no other. */
export const ABANDONED_READ_MS = 2000;

type Work<T> = (stop: AbortSignal) => Promise<T>;

/**
 * One listener serves all the work on a signal: Node warns about an eleventh. `AbortSignal.any`
 * will not do, because on Node 20 it leaks with every call and lets a timeout be collected unfired.
 */
const watchers = new WeakMap<AbortSignal, Set<AbortController>>();

function abortWatchers(this: AbortSignal): void {
  for (const watcher of watchers.get(this) ?? []) watcher.abort(this.reason);
}

function watch(signal: AbortSignal, watcher: AbortController): () => void {
  const watching = watchers.get(signal) ?? new Set();
  watchers.set(signal, watching.add(watcher));
  signal.addEventListener('abort', abortWatchers);
  if (signal.aborted) watcher.abort(signal.reason);
  return () => {
    watching.delete(watcher);
    if (watching.size === 0) signal.removeEventListener('abort', abortWatchers);
  };
}

/** Gives `work` a signal that fires with any of `signals`, and also once `work` has ended. */
async function withSignal<T>(signals: (AbortSignal | undefined)[], work: Work<T>): Promise<T> {
  const own = new AbortController();
  const releases = signals.map((signal) => signal && watch(signal, own));
  try {
    own.signal.throwIfAborted();
    return await work(own.signal);
  } finally {
    for (const release of releases) release?.();
    own.abort(null); // the default reason would cost a stack trace
  }
}

/** Waits for `work`, but only until `signal` fires. Whatever `work` left running is then stopped. */
export function until<T>(signal: AbortSignal, work: Work<T>): Promise<T> {
  return withSignal([signal], (stop) => {
    return new Promise<T>((resolve, reject) => {
      stop.onabort = () => reject(stop.reason);
      work(stop).then(resolve, reject);
    });
  });
}

/** Runs a public call, which fails with `ABORTED` if it ends because the user's signal fired. */
export async function cancellable<T>(
  given: unknown,
  work: Work<T>,
  also?: AbortSignal,
): Promise<T> {
  const signal = (given ?? undefined) as AbortSignal | undefined;
  if (signal !== undefined && typeof signal.addEventListener !== 'function') {
    invalid(`signal must be an AbortSignal, not ${show(signal)}`);
  }
  // Making a signal and its listeners takes longer than a small read from memory.
  if (!signal && also && !also.aborted) return work(also);
  try {
    return await withSignal([also, signal], work);
  } catch (error) {
    if (!signal?.aborted) throw error;
    const cause = signal.reason;
    throw new GatherError('ABORTED', `the signal fired: ${cause?.message ?? show(cause)}`, {
      cause,
    });
  }
}

export function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return until(signal, (stop) => {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, milliseconds);
      stop.addEventListener('abort', () => clearTimeout(timer));
    });
  });
}

/** Waits until `work` ends either way, but no longer than `milliseconds`. */
export function settled(work: Promise<unknown>, milliseconds: number): Promise<unknown> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    work.then(resolve, resolve).then(() => clearTimeout(timer));
  });
}
