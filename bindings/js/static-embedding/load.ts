// From a model's files to a model, by the rules of Python's model2vec.
import { GatherError, invalid, show } from '../errors.js';
import type { LoadOptions, TensorFile } from '../files/file.js';
import type { WasmGather } from '../instance.js';
import { checkFunction, knownOptions } from '../options.js';
import type { AbortOption } from '../sources/abort.js';
import type { RequestOptions } from '../sources/source.js';
import { Library } from './exact/tokenizer.js';
import { type ModelFiles, type ModelSource, openModel } from './folder.js';
import { StaticEmbedding } from './model.js';
import { TextTokenizer } from './tokenizer.js';

export interface StaticEmbeddingOptions extends RequestOptions, LoadOptions {
  /** The module `@huggingface/tokenizers`, where it cannot be imported by that name. */
  tokenizers?: { Tokenizer: unknown } | undefined;
}

const DEFAULT_MAX_LENGTH = 512;
/** model2vec's name, and sentence-transformers'. */
const TABLE_NAMES = ['embeddings', 'embedding.weight'];

function badFile(message: string): never {
  throw new GatherError('BAD_FILE', message);
}

function readSettings(config: ModelFiles['config']): { normalize: boolean; maxLength: number } {
  const { normalize = false, max_length: limit = DEFAULT_MAX_LENGTH } = config;
  if (normalize !== null && typeof normalize !== 'boolean') {
    badFile(`the config's normalize must be true or false, not ${show(normalize)}`);
  }
  if (limit !== null && !(Number.isInteger(limit) && Number(limit) >= 0)) {
    badFile(`the config's max_length must be a count of tokens or null, not ${show(limit)}`);
  }
  return { normalize: normalize ?? false, maxLength: Number(limit ?? Infinity) };
}

function findTable({ tensors: file, config }: ModelFiles): { name: string; rows: number } {
  const table = file.tensors.find(({ name }) => TABLE_NAMES.includes(name));
  if (!table) {
    const sparse = file.tensors.some(({ name }) => name === 'embeddings.indices');
    const type = sparse ? 'sparse' : config.model_type;
    const kind = type && type !== 'model2vec' ? `a ${show(type)} model, ` : '';
    badFile(
      `this is ${kind}not a dense static embedding model: ` +
        `model.safetensors has no tensor ${TABLE_NAMES.map(show).join(' or ')}`,
    );
  }
  if (table.shape.length !== 2) {
    badFile(`${table.name} in model.safetensors is [${table.shape.join(', ')}], not a matrix`);
  }
  return { name: table.name, rows: table.shape[0] };
}

/** An optional tensor that has a number for each token. */
async function loadPerToken(
  wg: WasmGather,
  file: TensorFile,
  name: string,
  tokens: number,
  { signal }: AbortOption,
): Promise<number[] | undefined> {
  const shape = file.tensors.find((tensor) => tensor.name === name)?.shape;
  if (!shape) return undefined;
  if (shape.length !== 1 || shape[0] < tokens) {
    badFile(`${name} is [${shape.join(', ')}], but tokenizer.json has ${tokens} tokens`);
  }
  const stored = await file.load(name, { signal });
  try {
    // Looking it up as a table of one row decodes float16.
    const row = { dtype: stored.dtype, shape: [1, shape[0]], data: stored.data };
    return Array.from<number | bigint, number>(wg.embeddingLookup(row, 0).data, Number);
  } finally {
    stored.dispose();
  }
}

function checkRows(rows: number, tokens: number, mapping: number[] | undefined): void {
  if (!mapping && rows !== tokens) {
    badFile(`tokenizer.json has ${tokens} tokens, but model.safetensors has ${rows} rows`);
  }
  mapping?.forEach((row, token) => {
    if (Number.isInteger(row) && row >= 0 && row < rows) return;
    badFile(`mapping[${token}] is ${row}, but the table has ${rows} rows`);
  });
}

/** Loads a model2vec model. Its table lives in the memory of `wg` until the model's `dispose()`. */
export async function loadStaticEmbedding(
  wg: WasmGather,
  source: ModelSource,
  options?: StaticEmbeddingOptions,
): Promise<StaticEmbedding> {
  if (typeof wg?.embeddingBag !== 'function') {
    invalid(`the first argument must be the result of await init(), not ${show(wg)}`);
  }
  const { onProgress, tokenizers, ...access } = knownOptions(
    options,
    ['fetch', 'headers', 'onProgress', 'signal', 'tokenizers'],
    'loadStaticEmbedding',
  ) as StaticEmbeddingOptions;
  checkFunction(access.fetch, 'fetch');
  checkFunction(onProgress, 'onProgress');
  const library = await Library.load(tokenizers);
  // A download is reported up to its end, and the last report is that of the loaded table.
  const files = await openModel(wg, source, {
    ...access,
    onProgress: (progress) => progress.loaded < progress.total && onProgress?.(progress),
  });
  try {
    const { name, rows } = findTable(files);
    const { normalize, maxLength } = readSettings(files.config);
    const tokenizer = new TextTokenizer(library, files.tokenizer, maxLength);
    const mapping = await loadPerToken(wg, files.tensors, 'mapping', tokenizer.size, access);
    const weights = await loadPerToken(wg, files.tensors, 'weights', tokenizer.size, access);
    checkRows(rows, tokenizer.size, mapping);
    const table = await files.tensors.load(name, {
      signal: access.signal,
      onProgress: (progress) =>
        (!files.downloaded || progress.loaded === progress.total) && onProgress?.(progress),
    });
    return new StaticEmbedding(wg, {
      tokenizer,
      table,
      normalize,
      mapping: mapping && Int32Array.from(mapping),
      weights: weights && Float32Array.from(weights),
    });
  } finally {
    await files.tensors.close();
  }
}
