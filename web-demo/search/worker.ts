// Holds one model and the lines that it has embedded.
import * as tokenizers from '@huggingface/tokenizers';
import { init, type WasmGather } from 'wasm-gather';
import {
  loadStaticEmbedding,
  type ModelSource,
  type StaticEmbedding,
} from 'wasm-gather/static-embedding';
import { BITS_METADATA, bytesOf } from '../common/bytes.js';
import { shortened } from '../common/format.js';
import { type Job, pause, serve } from '../common/job.js';
import { type Hit, hitsOf } from '../common/ranking.js';
import { buildCorpus, type Corpus } from './corpus.js';
import { MATCHES, MAX_SHOWN_CHARACTERS, TABLE_FORMATS, type TableFormat } from './formats.js';
import { cutTexts, markWords, type Piece } from './known-words.js';
import { type Timed, timed, timedAsync } from './timed.js';

const LINES_NAMED = 3;
const MAX_NAMED_CHARACTERS = 40;

/** Lines that something befell, and the start of the first few. */
export interface SomeLines {
  count: number;
  first: Piece[][];
}

export interface Embedded extends Pick<Corpus, 'repeats' | 'embedMilliseconds'> {
  lines: number;
  /** The bytes of each. */
  tables: Record<TableFormat, Timed<number>>;
  leftOut: SomeLines;
  cut: SomeLines;
}

export interface Query {
  /** Nothing if the model knows none of its tokens. */
  vector: Float32Array | undefined;
  pieces: Piece[];
  isCut: boolean;
  milliseconds: number;
}

// The page loads a model before it asks for anything else, and has it embed lines before it uses them.
let wg: WasmGather;
let model: StaticEmbedding;
let corpus: Corpus;

const shown = (line: string, length = MAX_SHOWN_CHARACTERS): Piece[] =>
  markWords(model, shortened(line, length));

const named = (lines: string[]): SomeLines => ({
  count: lines.length,
  first: lines.slice(0, LINES_NAMED).map((line) => shown(line, MAX_NAMED_CHARACTERS)),
});

const service = {
  /** Gives the length of the model's vectors. */
  async load(job: Job, source: ModelSource): Promise<number> {
    wg = await init();
    model = await loadStaticEmbedding(wg, source, { ...job, tokenizers });
    return model.dim;
  },

  async embedQuery(job: Job, text: string): Promise<Query> {
    // Queries that were typed over while this one waited end here.
    await pause(job);
    const { value, milliseconds } = timed(() => model.encode(text).data);
    const vector = value.some(Boolean) ? value : undefined;
    return { vector, pieces: shown(text), isCut: cutTexts(model, [text]).length > 0, milliseconds };
  },

  async embedLines(job: Job, text: string): Promise<Embedded> {
    const built = await buildCorpus(job, wg, model, text);
    for (const { value } of Object.values(corpus?.tables ?? {})) value.dispose();
    corpus = built;
    const { lines, leftOut, cut, repeats, embedMilliseconds } = corpus;
    const tables = TABLE_FORMATS.map((format) => {
      const { value, milliseconds } = corpus.tables[format];
      return [format, { value: bytesOf(value), milliseconds }];
    });
    return {
      lines: lines.length,
      repeats,
      embedMilliseconds,
      tables: Object.fromEntries(tables),
      leftOut: named(leftOut),
      cut: named(cut),
    };
  },

  /** The index holds the lines too, and names the model that a query needs. */
  buildIndex: (job: Job, modelName: string): Promise<Timed<File>> =>
    timedAsync(async () => {
      const options = { records: corpus.lines, metadata: { model: modelName }, ...job };
      const bytes = await wg.buildIndex(corpus.tables.float32.value, options);
      return new File([bytes], 'index.safetensors');
    }),

  nearest(format: TableFormat, vector: Float32Array): Timed<Hit[]> {
    const [query, metric] =
      format === 'bits'
        ? [wg.quantize(vector, { dtype: 'bits' }), 'hamming' as const]
        : [vector, 'cosine' as const];
    const table = corpus.tables[format].value;
    return timed(() => hitsOf(wg.nearest(table, query, { k: MATCHES, metric })));
  },

  markLines: (ids: number[]): Piece[][] => ids.map((id) => shown(corpus.lines[id])),

  saveTable(format: TableFormat): File {
    const metadata = format === 'bits' ? BITS_METADATA : undefined;
    const bytes = wg.save({ vectors: corpus.tables[format].value }, { metadata });
    return new File([bytes], `vectors.${format}.safetensors`);
  },

  /** In the order of a table's rows. */
  saveLines: (): File => new File([`${corpus.lines.join('\n')}\n`], 'lines.txt'),
};

export type SearchService = typeof service;
serve(service);
