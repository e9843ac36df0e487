// Small parts that the views share.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { download } from './download.js';
import { formatBytes } from './format.js';
import type { Task } from './task.js';

interface ProblemProps {
  error: Error | undefined;
  id?: string;
}

export function Problem({ error, id }: ProblemProps) {
  if (!error) return null;
  return (
    <p class="problem" role="alert" id={id}>
      {error.message}
    </p>
  );
}

export function Notice({ children }: { children: ComponentChildren }) {
  return (
    <p class="notice" role="alert">
      {children}
    </p>
  );
}

/** A bar that repeats a figure written beside it. `share` is from 0 to 1. */
export function Bar({ share }: { share: number }) {
  return (
    <span class="bar" aria-hidden="true">
      <span style={{ width: `${100 * Math.max(0, Math.min(1, share || 0))}%` }} />
    </span>
  );
}

/** Named figures, side by side. */
export function Figures({ label, of }: { label: string; of: Record<string, string | undefined> }) {
  const given = Object.entries(of).filter(([, figure]) => figure);
  return (
    <section aria-label={label}>
      <dl class="figures">
        {given.map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

interface FleetingButtonProps {
  onClick(): void;
  children: ComponentChildren;
}

/**
 * A button that a click removes, or gives another meaning. It takes no notice of a double click's
 * second half, and leaves the keyboard's focus to the card that it was in.
 */
export function FleetingButton({ onClick, children }: FleetingButtonProps) {
  const ref = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const button = ref.current as HTMLButtonElement;
    return () => {
      const card = button === document.activeElement && button.closest<HTMLElement>('.card');
      if (card) Object.assign(card, { tabIndex: -1 }).focus({ preventScroll: true });
    };
  }, []);
  return (
    <button type="button" ref={ref} onClick={({ detail }) => detail > 1 || onClick()}>
      {children}
    </button>
  );
}

interface OutcomeProps<T> {
  task: Task<T>;
  children(value: T): ComponentChildren;
}

/** A task's value. The last one stays, faded, while the next is on its way; never after a failure. */
export function Outcome<T>({ task: { status, value }, children }: OutcomeProps<T>) {
  if (value === undefined || (status !== 'done' && status !== 'busy')) return null;
  return (
    <div class="stack outcome" aria-busy={status === 'busy'}>
      {children(value)}
    </div>
  );
}

export function Download({ file }: { file: File }) {
  return (
    <button type="button" class="download" onClick={() => download(file)}>
      <bdi>Download {file.name}</bdi> <small>{formatBytes(file.size)}</small>
    </button>
  );
}
