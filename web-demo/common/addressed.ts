// Something that is opened by an address in a field, and opened again after a reload.
import { useCallback, useEffect } from 'preact/hooks';
import type { Job } from './job.js';
import { keep, recall, useKept } from './kept.js';
import { type Action, useTask, type Work } from './task.js';

export type Addressed<T> = Action<T> & { address: string; setAddress(address: string): void };

/** `open` must not change. `start` opens the field's address, and `run` something that has none. */
export function useAddressed<T>(
  key: string,
  initial: string,
  open: (job: Job, address: string) => Promise<T>,
): Addressed<T> {
  const [address, setAddress] = useKept(key, initial);
  const task = useTask<T>();
  const openKey = `open ${key}`;
  const run = useCallback(
    (work: Work<T>, opened = '') =>
      task.run(async (job) => {
        const value = await work(job);
        if (!job.signal.aborted) keep(openKey, opened);
        return value;
      }),
    [task.run, openKey],
  );
  const openAt = useCallback((at: string) => run((job) => open(job, at), at), [run, open]);
  useEffect(() => {
    const earlier = recall(openKey);
    if (earlier) openAt(earlier);
  }, [openKey, openAt]);

  function reset() {
    keep(openKey, '');
    task.reset();
  }

  return { ...task, run, reset, start: () => openAt(address.trim()), address, setAddress };
}
