// Holds one model and the lines that it has embedded, and ranks them against a query.
import { init, type WasmGather } from 'wasm-gather';
import {
  loadStaticEmbedding,
  type ModelSource,
  type StaticEmbedding,
} from 'wasm-gather/static-embedding';
import { bytesOf } from '../common/bytes.js';
import { type Job, pause, serve } from '../common/job.js';
import { type Hit, hitsOf } from '../common/ranking.js';
import { buildCorpus, type Corpus, timed } from './corpus.js';
import { FORMAT_NAMES, type Format } from './formats.js';
import { markWords, type Piece } from './known-words.js';

const MATCHES = 8;
const LEFT_OUT_NAMED = 5;
const MAX_SHOWN_CHARACTERS = 300;

export interface Indexed {
  lines: number;
  dim: number;
  embedMilliseconds: number;
  indexes: Record<Format, { bytes: number; milliseconds: number }>;
  leftOut: { count: number; first: Piece[][] };
}

export interface Match extends Hit {
  line: Piece[];
  /** Its place by float32 vectors, from 0. Nothing if it is not among their matches. */
  exactRank: number | undefined;
}

export interface Ranking {
  format: Format;
  query: Piece[];
  /** None if the model knows no token of the query. */
  matches: Match[];
  embedMilliseconds: number;
  searchMilliseconds: number;
}

// The page loads a model, and then has it embed some lines, before it asks for anything else.
let wg: WasmGather;
let model: StaticEmbedding;
let corpus: Corpus;

const shown = (line: string): Piece[] =>
  markWords(
    model,
    line.length > MAX_SHOWN_CHARACTERS ? `${line.slice(0, MAX_SHOWN_CHARACTERS)}…` : line,
  );

function nearest(format: Format, query: Float32Array): Hit[] {
  const index = corpus.indexes[format].value;
  return hitsOf(
    format === 'bits'
      ? wg.nearest(index, wg.quantize(query, { dtype: 'bits' }), { k: MATCHES, metric: 'hamming' })
      : wg.nearest(index, query, { k: MATCHES }),
  );
}

const service = {
  async load(job: Job, source: ModelSource): Promise<void> {
    wg = await init();
    model = await loadStaticEmbedding(wg, source, { ...job });
  },

  async index(job: Job, text: string): Promise<Indexed> {
    const built = await buildCorpus(job, wg, model, text);
    for (const { value } of Object.values(corpus?.indexes ?? {})) value.dispose();
    corpus = built;
    const { lines, leftOut, embedMilliseconds } = corpus;
    const indexes = FORMAT_NAMES.map((format) => {
      const { value, milliseconds } = corpus.indexes[format];
      return [format, { bytes: bytesOf(value), milliseconds }];
    });
    return {
      lines: lines.length,
      dim: model.dim,
      embedMilliseconds,
      indexes: Object.fromEntries(indexes),
      leftOut: { count: leftOut.length, first: leftOut.slice(0, LEFT_OUT_NAMED).map(shown) },
    };
  },

  async search(job: Job, format: Format, query: string): Promise<Ranking> {
    // Queries that were typed over while this one waited end here.
    await pause(job);
    const vector = timed(() => model.encode(query).data);
    const hits = timed(() => (vector.value.some(Boolean) ? nearest(format, vector.value) : []));
    const isExact = format === 'float32' || hits.value.length === 0;
    const exact = isExact ? hits.value : nearest('float32', vector.value);
    const exactRanks = new Map(exact.map(({ id }, rank) => [id, rank]));
    return {
      format,
      query: shown(query),
      matches: hits.value.map((hit) => ({
        ...hit,
        line: shown(corpus.lines[hit.id]),
        exactRank: exactRanks.get(hit.id),
      })),
      embedMilliseconds: vector.milliseconds,
      searchMilliseconds: hits.milliseconds,
    };
  },

  saveIndex(format: Format): File {
    const bytes = wg.save({ vectors: corpus.indexes[format].value }, { format: 'safetensors' });
    return new File([bytes], `index.${format}.safetensors`);
  },

  /** In the order of the index's rows. */
  saveLines: (): File => new File([`${corpus.lines.join('\n')}\n`], 'lines.txt'),
};

export type SearchService = typeof service;
serve(service);
