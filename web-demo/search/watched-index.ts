// An index, opened so that the page sees each range that is read from its file.
import type { FileSource, ListedTensor, OpenOptions, VectorIndex } from 'wasm-gather';
import type { Job } from '../common/job.js';
import { library } from '../common/library.js';
import { type Hit, hitsOf } from '../common/ranking.js';
import { sizeOf } from '../common/shape.js';
import type { Source } from '../common/source.js';
import { MATCHES } from './formats.js';
import { type Timed, timedAsync } from './timed.js';

export interface ByteRange {
  start: number;
  end: number;
}

export interface IndexHits {
  hits: Timed<Hit[]>;
  records: string[] | undefined;
  reads: ByteRange[];
  /** Whether the index is so small that its lists were not worth reading. */
  isReadWhole: boolean;
}

export interface WatchedIndex {
  index: VectorIndex;
  source: Source;
  /** Where each tensor lies in the file. */
  tensors: Record<string, ByteRange | undefined>;
  readOnOpening: ByteRange[];
  search(job: Job, vector: Float32Array, effort: number): Promise<IndexHits>;
}

/** What lies in `part` of each range. */
export function within(part: ByteRange | undefined, ranges: ByteRange[]): ByteRange[] {
  if (!part) return [];
  return ranges
    .map(({ start, end }) => ({ start: Math.max(start, part.start), end: Math.min(end, part.end) }))
    .filter(({ start, end }) => start < end);
}

/** The arguments of `wg.open` for a source whose reads go to `log`. */
function watch(source: Source, log: ByteRange[]): [FileSource, OpenOptions] {
  if (typeof source !== 'string') {
    const read = (start: number, length: number) => {
      log.push({ start, end: start + length });
      return source.slice(start, start + length).arrayBuffer();
    };
    return [{ size: source.size, read }, {}];
  }
  async function logged(url: string, init: RequestInit): Promise<Response> {
    const reply = await fetch(url, init);
    const [, first, last] = /(\d+)-(\d+)/.exec(new Headers(init.headers).get('range') ?? '') ?? [];
    if (reply.ok && last) log.push({ start: Number(first), end: Number(last) + 1 });
    return reply;
  }
  return [source, { fetch: logged }];
}

/** A .safetensors ends with its tensors, one after another. Those of an index are bytes or 32 bits. */
function placesOf(tensors: ListedTensor[], size: number): WatchedIndex['tensors'] {
  let start = size;
  const places = [...tensors].reverse().map(({ name, dtype, shape }) => {
    const end = start;
    start -= sizeOf(shape) * (dtype === 'uint8' ? 1 : 4);
    return [name, { start, end }];
  });
  return Object.fromEntries(places);
}

/** The header is read twice, and so may be what lies close behind it. */
function union(ranges: ByteRange[]): ByteRange[] {
  const merged: ByteRange[] = [];
  for (const { start, end } of ranges.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

export async function openWatched({ signal }: Job, source: Source): Promise<WatchedIndex> {
  const wg = await library();
  const log: ByteRange[] = [];
  const [watched, options] = watch(source, log);
  const file = await wg.open(watched, { ...options, signal });
  const tensors = placesOf(file.tensors, file.size);
  await file.close();
  // With no cache, a search reads all that it needs, whatever was searched before.
  const index = await wg.openIndex(watched, { ...options, signal, cacheBytes: 0 });
  const takeLog = () =>
    log.splice(0).map(({ start, end }) => ({ start, end: Math.min(end, index.size) }));

  // Searches take turns, so that each read belongs to one of them.
  let turn: Promise<unknown> = Promise.resolve();
  function search(job: Job, vector: Float32Array, effort: number): Promise<IndexHits> {
    const searching = turn.then(async () => {
      takeLog();
      const { value, milliseconds } = await timedAsync(() =>
        index.search(vector, { k: MATCHES, effort, signal: job.signal }),
      );
      const hits = { value: hitsOf(value), milliseconds };
      const reads = takeLog();
      const isReadWhole = effort <= 1 && within(tensors.postings, reads).length === 0;
      return { hits, records: value.records, reads, isReadWhole };
    });
    turn = searching.catch(() => {});
    return searching;
  }

  return { index, source, tensors, readOnOpening: union(takeLog()), search };
}

/** A damaged .safetensors counts too, so that its error is shown where it was dropped. */
export async function mayBeIndex(source: File): Promise<boolean> {
  const file = await (await library()).open(source).catch(() => undefined);
  if (!file) return source.name.endsWith('.safetensors');
  await file.close();
  return file.tensors.some(({ name }) => name === 'postings');
}
