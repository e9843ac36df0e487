// The matches of a query, what the model made of its words, and how long each step took.
import { counted, formatMilliseconds } from '../common/format.js';
import { type Entry, Hits } from '../common/hits.js';
import { Figures } from '../common/widgets.js';
import type { Piece } from './known-words.js';
import type { Indexed, Match, Ranking } from './worker.js';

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

/** How a match has moved from its place by float32 vectors. */
function moveOf({ exactRank }: Match, rank: number): string {
  if (exactRank === undefined) return 'new';
  if (exactRank === rank) return '';
  return exactRank > rank ? `up ${exactRank - rank}` : `down ${rank - exactRank}`;
}

function entriesOf({ format, matches }: Ranking, dim: number): Entry[] {
  return matches.map((match, rank) => ({
    id: match.id,
    title: <Marked pieces={match.line} />,
    note: moveOf(match, rank),
    ...(format === 'bits'
      ? { share: 1 - (2 * match.score) / dim, score: String(match.score) }
      : { share: match.score, score: match.score.toFixed(2) }),
  }));
}

function summarise({ format, query, matches }: Ranking, { lines, dim }: Indexed): string {
  if (lines === 0) return 'There are no lines to search. Type or paste some under “Your lines”.';
  if (!query.some(({ text }) => text.trim())) return `Type to search ${counted(lines, 'line')}.`;
  if (matches.length === 0) return 'This model knows none of those words.';
  const metric = format === 'bits' ? `how many of ${dim} bits differ` : 'cosine similarity';
  const ranked = `Ranked ${counted(lines, 'line')} by ${metric}.`;
  if (format === 'float32') return ranked;
  const kept = matches.filter(({ exactRank }) => exactRank !== undefined).length;
  const still = matches.filter(({ exactRank }, rank) => exactRank === rank).length;
  return `${ranked} Of float32’s best ${matches.length}, ${format} finds ${kept}, with ${still} in the same place.`;
}

function LeftOut({ count, first }: Indexed['leftOut']) {
  return (
    <p class="quiet" role="note" aria-label="Lines left out">
      Left out, for having no word that the model knows:{' '}
      {[...first.entries()].map(([place, pieces]) => (
        <bdi key={place}>
          {place > 0 && '; '}
          <Marked pieces={pieces} />
        </bdi>
      ))}
      {count > first.length && `; and ${counted(count - first.length, 'more line')}`}.
    </p>
  );
}

export function Results({ ranking, indexed }: { ranking: Ranking; indexed: Indexed }) {
  const { format, query, matches } = ranking;
  const steps = {
    [`Embed ${counted(indexed.lines, 'line')}`]: formatMilliseconds(indexed.embedMilliseconds),
    [`Store as ${format}`]: formatMilliseconds(indexed.indexes[format].milliseconds),
    'Embed the query': formatMilliseconds(ranking.embedMilliseconds),
    'Find the nearest': formatMilliseconds(ranking.searchMilliseconds),
  };
  return (
    <>
      {query.some(({ unknown }) => unknown) && (
        <p class="unknown" role="note" aria-label="Unknown words">
          The model does not know the marked words, and leaves them out:{' '}
          <bdi>
            <Marked pieces={query} />
          </bdi>
        </p>
      )}
      <Hits label="Matches" entries={entriesOf(ranking, indexed.dim)} />
      <p class="quiet" role="status" aria-label="Summary">
        {summarise(ranking, indexed)}
        {matches.some(({ line }) => line.some(({ unknown }) => unknown)) &&
          ' The model does not know the marked words.'}
      </p>
      {indexed.leftOut.count > 0 && <LeftOut {...indexed.leftOut} />}
      {matches.length > 0 && <Figures label="Time of each step" of={steps} />}
    </>
  );
}
