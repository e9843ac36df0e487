// A ranking, best first.
import type { ComponentChildren } from 'preact';
import { formatValue } from './format.js';
import type { Metric } from './ranking.js';
import { Bar } from './widgets.js';

export interface Entry {
  id: number;
  title: ComponentChildren;
  /** How full its bar is, from 0 to 1. A score on no fixed scale has no bar. */
  share?: number;
  score: string;
  note?: ComponentChildren;
}

/** `bits` is the length of a vector under the Hamming distance. */
export function scoreOf(metric: Metric, score: number, bits: number): Omit<Entry, 'id' | 'title'> {
  if (metric === 'hamming') return { share: 1 - (2 * score) / bits, score: String(score) };
  if (metric === 'cosine') return { share: score, score: score.toFixed(2) };
  return { score: formatValue(score, 3) };
}

export function Hits({ label, entries }: { label: string; entries: Entry[] }) {
  return (
    <ol class="hits" aria-label={label}>
      {entries.map(({ id, title, share, score, note }) => (
        <li key={id}>
          <bdi>{title}</bdi>
          <small>{note}</small>
          {share === undefined ? <span /> : <Bar share={share} />}
          <span class="score">{score}</span>
        </li>
      ))}
    </ol>
  );
}
