// Work that takes time, as the page sees it. All of it can be cancelled.
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Progress } from 'wasm-gather';
import { Job } from './job.js';

export type Work<T> = (job: Job) => Promise<T>;

interface State<T> {
  /** How the newest work stands. */
  status: 'idle' | 'busy' | 'done' | 'failed' | 'cancelled';
  /** From the last work that succeeded, and so out of date unless the status is `done`. */
  value?: T;
  error?: Error;
  progress?: Progress;
}

interface Actions<T> {
  /** Gives up the work that is under way. */
  run(work: Work<T>): void;
  cancel(): void;
  /** Cancels, and forgets the value too. */
  reset(): void;
}

export type Task<T> = State<T> & Actions<T>;

/** `start` does the work as the fields now describe it, which may not be as it last failed. */
export type Action<T> = Task<T> & { start(): void };

function actionsOn<T>(update: (state: State<T>) => void): Actions<T> {
  let running: AbortController | undefined;

  function end(state: State<T>) {
    running?.abort();
    update(state);
  }

  function run(work: Work<T>) {
    end({ status: 'busy' });
    running = new AbortController();
    const { signal } = running;
    const job = new Job(
      signal,
      (progress) => signal.aborted || update({ status: 'busy', progress }),
    );
    work(job).then(
      (value) => signal.aborted || end({ status: 'done', value }),
      (error) => signal.aborted || end({ status: 'failed', error }),
    );
  }

  return {
    run,
    cancel: () => end({ status: 'cancelled' }),
    reset: () => end({ status: 'idle', value: undefined }),
  };
}

export function useTask<T>(): Task<T> {
  const [state, setState] = useState<State<T>>({ status: 'idle' });
  const actions = useMemo(
    () => actionsOn<T>((next) => setState(({ value }) => ({ value, ...next }))),
    [],
  );
  useEffect(() => actions.cancel, [actions]);
  return { ...state, ...actions };
}

/** With no `work`, there is nothing to start. */
export function useAction<T>(work: Work<T> | undefined): Action<T> {
  const task = useTask<T>();
  return { ...task, start: () => work && task.run(work) };
}

/** Runs `work`, which the caller memoises, whenever it changes. With none, the task is cancelled. */
export function useLatest<T>(work: Work<T> | undefined): Action<T> {
  const task = useAction(work);
  const { run, cancel } = task;
  useLayoutEffect(() => (work ? run(work) : cancel()), [work, run, cancel]);
  return task;
}
