// A task's progress with a way to cancel it, or why it has no result with a way to try again.
import { useEffect, useState } from 'preact/hooks';
import type { Progress } from 'wasm-gather';
import { formatBytes } from './format.js';
import type { Action } from './task.js';
import { FleetingButton, Problem } from './widgets.js';

/** Work that is done sooner than this shows no progress, which would only flicker. */
const PATIENCE_MS = 250;

interface ActivityProps {
  task: Omit<Action<unknown>, 'run'>;
  /** What the task does, as in "Reading rows". */
  doing: string;
  /** Writes how far the task has come. The default is in bytes. */
  formatProgress?: (progress: Progress) => string;
  /** Leaves the error to be shown by the field that it is about. */
  errorInField?: boolean;
}

const inBytes = ({ loaded, total }: Progress) => `${formatBytes(loaded)} of ${formatBytes(total)}`;

function Working({ task: { progress }, doing, formatProgress = inBytes }: ActivityProps) {
  const counting = progress && progress.loaded < progress.total;
  return (
    <div class="meter">
      <p>
        {doing}
        {counting ? `: ${formatProgress(progress)}` : '…'}
      </p>
      <progress aria-label={doing} {...(counting && { value: progress.loaded / progress.total })} />
    </div>
  );
}

function Stopped({ task: { error }, doing, errorInField }: ActivityProps) {
  if (error && !errorInField) return <Problem error={error} />;
  return (
    <p class="quiet">
      {doing} {error ? 'failed' : 'was cancelled'}.
    </p>
  );
}

export function Activity(props: ActivityProps) {
  const { status, start, cancel } = props.task;
  const busy = status === 'busy';
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    if (!busy) return setSlow(false);
    const timer = setTimeout(setSlow, PATIENCE_MS, true);
    return () => clearTimeout(timer);
  }, [busy]);
  if (status === 'idle' || status === 'done' || (busy && !slow)) return null;

  function retry() {
    setSlow(true);
    start();
  }

  // It is one button throughout, so that it keeps the keyboard's focus.
  return (
    <div class="activity">
      {busy ? <Working {...props} /> : <Stopped {...props} />}
      <FleetingButton onClick={busy ? cancel : retry}>
        {busy ? 'Cancel' : 'Try again'}
      </FleetingButton>
    </div>
  );
}
