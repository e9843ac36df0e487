// A ranking, best first.
import type { ComponentChildren } from 'preact';
import { Bar } from './widgets.js';

export interface Entry {
  id: number;
  title: ComponentChildren;
  /** How full its bar is, from 0 to 1. */
  share: number;
  score: string;
  note?: ComponentChildren;
}

export function Hits({ label, entries }: { label: string; entries: Entry[] }) {
  return (
    <ol class="hits" aria-label={label}>
      {entries.map(({ id, title, share, score, note }) => (
        <li key={id}>
          <bdi>{title}</bdi>
          <small>{note}</small>
          <Bar share={share} />
          <span class="score">{score}</span>
        </li>
      ))}
    </ol>
  );
}
