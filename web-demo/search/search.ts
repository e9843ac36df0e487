// One search: of the user's lines, or of an index that came as a file.
import { shortened } from '../common/format.js';
import type { Job } from '../common/job.js';
import type { Hit, Metric } from '../common/ranking.js';
import { MAX_SHOWN_CHARACTERS, type TableFormat } from './formats.js';
import type { Piece } from './known-words.js';
import type { Model } from './model-picker.js';
import type { Timed } from './timed.js';
import type { ByteRange, IndexHits, WatchedIndex } from './watched-index.js';
import type { Embedded, Query } from './worker.js';

/** What is searched. */
export interface Subject {
  model: Model;
  /** One of the tables of `own`, or an index. */
  store: TableFormat | WatchedIndex;
  /** The lines that the model's Worker has embedded, and the time that storing them took. */
  own?: Embedded & { storeMilliseconds: number };
}

/** Other matches of the query, to compare with. */
export interface Baseline {
  name: string;
  ids: number[];
  /** Whether they took more work, and so are nearer the truth. */
  isBetter: boolean;
}

export interface Found {
  subject: Subject;
  query: Query;
  metric: Metric;
  hits: Timed<Hit[]>;
  /** For each hit. */
  lines: Piece[][];
  reads: ByteRange[];
  isReadWhole?: IndexHits['isReadWhole'];
  baseline?: Baseline;
}

/** The matches of one query in one index, for each effort that has been tried. */
export type Tried = Map<number, number[]>;

const idsOf = (hits: Timed<Hit[]>): number[] => hits.value.map(({ id }) => id);

/** The exact matches would take the whole file, so the greatest other effort stands in for them. */
function bestTried(tried: Tried, effort: number): Baseline | undefined {
  const best = Math.max(0, ...[...tried.keys()].filter((other) => other !== effort));
  const ids = tried.get(best);
  return (
    ids && {
      name: best === Infinity ? 'scoring every row' : `effort ${best}`,
      ids,
      isBetter: best > effort,
    }
  );
}

function metricOf(store: Subject['store']): Metric {
  if (typeof store !== 'string') return store.index.metric;
  return store === 'bits' ? 'hamming' : 'cosine';
}

export async function search(
  job: Job,
  subject: Subject,
  text: string,
  effort: number,
  tried: Tried,
): Promise<Found> {
  const { model, store, own } = subject;
  const query = await model.worker.call((service) => service.embedQuery(job, text));
  const { vector } = query;
  const asked = { subject, query, metric: metricOf(store) };
  if (!vector) return { ...asked, hits: { value: [], milliseconds: 0 }, lines: [], reads: [] };

  const inTable = (format: TableFormat) =>
    model.worker.call((service) => service.nearest(format, vector));
  const { hits, reads, records, isReadWhole } =
    typeof store === 'string'
      ? { hits: await inTable(store), reads: [], records: undefined, isReadWhole: false }
      : await store.search(job, vector, effort);
  const found = { ...asked, hits, reads, isReadWhole };
  const ids = idsOf(hits);

  if (!own) {
    tried.set(effort, ids);
    const lines = ids.map((id, i) => [
      { text: shortened(records?.[i] ?? `row ${id}`, MAX_SHOWN_CHARACTERS), unknown: false },
    ]);
    return { ...found, lines, baseline: bestTried(tried, effort) };
  }
  const lines = await model.worker.call((service) => service.markLines(ids));
  if (store === 'float32') return { ...found, lines };
  const exact = idsOf(await inTable('float32'));
  return { ...found, lines, baseline: { name: 'float32', ids: exact, isBetter: true } };
}
