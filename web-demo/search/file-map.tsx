// The file of an index, drawn to scale, with the ranges that one search read.
import { counted, formatBytes, formatShare } from '../common/format.js';
import { type ByteRange, type WatchedIndex, within } from './watched-index.js';

/** The tensors that a search gathers from, in turn. */
const GATHERS = {
  postings: 'Nearest lists',
  rows: 'Likely rows',
  records: 'Their text',
};

const bytesIn = (ranges: ByteRange[]): number =>
  ranges.reduce((sum, { start, end }) => sum + end - start, 0);

/** A read has an outline, or most would be too thin to see. */
function Ranges({ kind, ranges, size }: { kind: string; ranges: ByteRange[]; size: number }) {
  const path = ranges.map(
    ({ start, end }) => `M${start / size} 0H${end / size}V1H${start / size}Z`,
  );
  return <path class={kind} d={path.join('')} />;
}

export function FileMap({ watched, reads }: { watched: WatchedIndex; reads: ByteRange[] }) {
  const { index, tensors, readOnOpening } = watched;
  const { size } = index;
  const parts = Object.entries(GATHERS).flatMap(([name, title]) => {
    const part = tensors[name];
    return part ? { name, title, part, read: within(part, reads) } : [];
  });
  const read = bytesIn(reads);
  return (
    <figure class="file-map" aria-label="What the search read">
      <p role="status" aria-label="Bytes read">
        The query read <b>{formatBytes(read)}</b> of {formatBytes(size)}{' '}
        <span class="quiet">
          ({formatShare(read / size)}, in {counted(reads.length, 'range')})
        </span>
      </p>
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
        {parts.map(({ name, part }) => (
          <Ranges key={name} kind={`part ${name}`} ranges={[part]} size={size} />
        ))}
        <Ranges kind="read opening" ranges={readOnOpening} size={size} />
        {parts.map(({ name, read }) => (
          <Ranges key={name} kind={`read ${name}`} ranges={read} size={size} />
        ))}
      </svg>
      <ul>
        <li class="opening">
          Opening, once <b>{formatBytes(bytesIn(readOnOpening))}</b>
        </li>
        {parts.map(({ name, title, read }, i) => (
          <li key={name} class={name}>
            {i + 1}. {title} <b>{formatBytes(bytesIn(read))}</b>
          </li>
        ))}
      </ul>
    </figure>
  );
}
