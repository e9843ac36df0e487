// The matches of a query, what the model made of its words, and how long each step took.
import { counted, formatMilliseconds } from '../common/format.js';
import { type Entry, Hits, scoreOf } from '../common/hits.js';
import { Figures } from '../common/widgets.js';
import type { Piece } from './known-words.js';
import type { Baseline, Found, Subject } from './search.js';
import type { Embedded, SomeLines } from './worker.js';

function Marked({ pieces }: { pieces: Piece[] }) {
  return [...pieces.entries()].map(([place, { text, unknown }]) =>
    unknown ? (
      <mark key={place} title="The model does not know this word">
        {text}
      </mark>
    ) : (
      text
    ),
  );
}

const hasUnknown = (pieces: Piece[]): boolean => pieces.some(({ unknown }) => unknown);

const countOf = ({ store, own }: Subject): number =>
  typeof store === 'string' ? (own?.lines ?? 0) : store.index.rows;

/** How a match has moved from its place in the baseline. */
function moveOf(baseline: Baseline, id: number, rank: number): string {
  const before = baseline.ids.indexOf(id);
  if (before < 0) return 'new';
  if (before === rank || !baseline.isBetter) return '';
  return before > rank ? `up ${before - rank}` : `down ${rank - before}`;
}

function entriesOf({ subject, metric, hits, lines, baseline }: Found): Entry[] {
  return hits.value.map(({ id, score }, rank) => ({
    id,
    title: <Marked pieces={lines[rank]} />,
    note: baseline && moveOf(baseline, id, rank),
    ...scoreOf(metric, score, subject.model.dim),
  }));
}

function compare({ hits }: Found, { name, ids, isBetter }: Baseline): string {
  const kept = hits.value.filter(({ id }) => ids.includes(id)).length;
  if (!isBetter) return `This finds ${hits.value.length - kept || 'none'} that ${name} missed.`;
  const still = hits.value.filter(({ id }, rank) => ids[rank] === id).length;
  return `This finds ${kept} of the ${ids.length} that ${name} does, with ${still} in the same place.`;
}

function summarise(found: Found): string {
  const { subject, query, metric, lines, baseline, isReadWhole } = found;
  const count = counted(countOf(subject), 'line');
  if (countOf(subject) === 0)
    return 'There are no lines to search. Type or paste some under “Your lines”.';
  if (!query.pieces.some(({ text }) => text.trim())) return `Type to search ${count}.`;
  if (!query.vector) return 'This model knows none of those words.';
  const measure = {
    cosine: 'cosine similarity',
    dot: 'dot product',
    l2: 'squared distance',
    hamming: `how many of ${subject.model.dim} bits differ`,
  }[metric];
  const isIndex = typeof subject.store !== 'string';
  return [
    `${isIndex ? 'Searched' : 'Ranked'} ${count} by ${measure}.`,
    isReadWhole
      ? 'An index this small is read whole, unlike the dictionary’s.'
      : baseline && compare(found, baseline),
    query.isCut && 'The query is longer than the model reads, so some of it is ignored.',
    lines.some(hasUnknown) && 'The model does not know the marked words.',
  ]
    .filter(Boolean)
    .join(' ');
}

function Named({ label, lines, children }: { label: string; lines: SomeLines; children: string }) {
  const { count, first } = lines;
  if (count === 0) return null;
  return (
    <p class="quiet" role="note" aria-label={label}>
      {children}{' '}
      {[...first.entries()].map(([place, pieces]) => (
        <bdi key={place}>
          {place > 0 && '; '}
          <Marked pieces={pieces} />
        </bdi>
      ))}
      {count > first.length && `; and ${counted(count - first.length, 'more line')}`}
    </p>
  );
}

/** What is not searched just as it was given. */
function Losses({ leftOut, cut, repeats }: Embedded) {
  return (
    <>
      <Named label="Lines left out" lines={leftOut}>
        Left out, for having no word that the model knows:
      </Named>
      <Named label="Lines cut short" lines={cut}>
        Longer than the model reads, and so searched only in part:
      </Named>
      {repeats > 0 && (
        <p class="quiet" role="note" aria-label="Repeated lines">
          Left out, for being the same as an earlier one: {counted(repeats, 'line')}
        </p>
      )}
    </>
  );
}

function stepsOf({ subject: { store, own }, query, hits }: Found): Record<string, string> {
  const storing = typeof store === 'string' ? `Store as ${store}` : 'Build the index';
  return {
    ...(own && {
      [`Embed ${counted(own.lines, 'line')}`]: formatMilliseconds(own.embedMilliseconds),
      [storing]: formatMilliseconds(own.storeMilliseconds),
    }),
    'Embed the query': formatMilliseconds(query.milliseconds),
    'Find the nearest': formatMilliseconds(hits.milliseconds),
  };
}

export function Results({ found }: { found: Found }) {
  const { subject, query, hits } = found;
  return (
    <>
      {hasUnknown(query.pieces) && (
        <p class="unknown" role="note" aria-label="Unknown words">
          The model does not know the marked words, and leaves them out:{' '}
          <bdi>
            <Marked pieces={query.pieces} />
          </bdi>
        </p>
      )}
      <p class="quiet" role="status" aria-label="Summary">
        {summarise(found)}
      </p>
      <Hits label="Matches" entries={entriesOf(found)} />
      {subject.own && <Losses {...subject.own} />}
      {hits.value.length > 0 && <Figures label="Time of each step" of={stepsOf(found)} />}
    </>
  );
}
