// Builds a model from its files, and checks that they agree with each other.

import { checkFunction, knownOptions } from '../core/options.js';
import { invalid, show } from '../errors.js';
import type { LoadOptions, TensorFile } from '../files/file.js';
import type { OpenOptions } from '../files/open.js';
import { checkReadOptions, READ_OPTIONS } from '../files/read-options.js';
import type { RequestOptions } from '../files/sources/source.js';
import type { WasmGather } from '../instance.js';
import { Encoder } from './encoder.js';
import { type Library, loadLibrary } from './exact/library.js';
import { type ModelFiles, type ModelSource, openModel } from './folder.js';
import { StaticEmbedding } from './model.js';
import { StaticEmbeddingFile } from './model-file.js';
import { badFile, readSettings } from './settings.js';
import { readTokenizer } from './tokenizer.js';

export interface StaticEmbeddingOptions extends RequestOptions, LoadOptions {
  /** The module `@huggingface/tokenizers`, where it cannot be imported by that name. */
  tokenizers?: { Tokenizer: unknown } | undefined;
}

export interface OpenStaticEmbeddingOptions extends StaticEmbeddingOptions, OpenOptions {}

/** `names` are the options that `owner` takes besides those that loading and opening share. */
function checkArguments(wg: WasmGather, given: unknown, names: string[], owner: string) {
  if (typeof wg?.embeddingBag !== 'function') {
    invalid(`the first argument must be the result of await init(), not ${show(wg)}`);
  }
  const known = knownOptions(given, [...names, 'onProgress', 'signal', 'tokenizers'], owner);
  checkFunction(known.onProgress, 'onProgress');
  return checkReadOptions(known as OpenStaticEmbeddingOptions);
}

async function loadNumbers(wg: WasmGather, file: TensorFile, name: string, options: LoadOptions) {
  const stored = await file.load(name, options);
  try {
    // Looking it up as a table of one row decodes float16.
    const row = { dtype: stored.dtype, shape: [1, ...stored.shape], data: stored.data };
    return Array.from<number | bigint, number>(wg.embeddingLookup(row, 0).data, Number);
  } finally {
    stored.dispose();
  }
}

async function readEncoder(
  wg: WasmGather,
  library: Library,
  files: ModelFiles,
  signal?: AbortSignal,
) {
  const { tensors } = files;
  const shapeOf = (name: string) => tensors.tensors.find((tensor) => tensor.name === name)?.shape;
  const settings = await readSettings(files);
  const shape = shapeOf(settings.table) ?? [];
  if (shape.length !== 2) {
    badFile(`${settings.table} in model.safetensors is [${shape.join(', ')}], not a matrix`);
  }
  const [rows, width] = shape;
  const { size, tokenize } = readTokenizer(library, files.tokenizer, settings);
  // These come whole even where the table does not. They are smaller than the tokenizer, and
  // reading them by token would cost each text a second round trip.
  const [mapping, weights] = await Promise.all(
    ['mapping', 'weights'].map(async (name) => {
      const shape = shapeOf(name);
      if (!shape || settings.plainTable) return undefined;
      if (shape.length === 1 && shape[0] >= size) return loadNumbers(wg, tensors, name, { signal });
      return badFile(`${name} is [${shape.join(', ')}], but tokenizer.json has ${size} tokens`);
    }),
  );
  mapping?.forEach((row, token) => {
    if (Number.isInteger(row) && row >= 0 && row < rows) return;
    badFile(`mapping[${token}] is ${row}, but the table has ${rows} rows`);
  });
  if (!mapping && (settings.plainTable ? rows < size : rows !== size)) {
    badFile(`tokenizer.json has ${size} tokens, but model.safetensors has ${rows} rows`);
  }
  return new Encoder({
    tokenize,
    settings,
    width,
    mapping: mapping && Int32Array.from(mapping),
    weights: weights && Float32Array.from(weights),
  });
}

/** Loads a model. Its table lives in the memory of `wg` until the model's `dispose()`. */
export async function loadStaticEmbedding(
  wg: WasmGather,
  source: ModelSource,
  options?: StaticEmbeddingOptions,
): Promise<StaticEmbedding> {
  const known = checkArguments(wg, options, ['fetch', 'headers'], 'loadStaticEmbedding');
  const { onProgress, tokenizers, ...access } = known;
  const { signal } = access;
  const library = await loadLibrary(tokenizers);
  // Progress follows the download, if there is one, but only the loaded table reports completion.
  const files = await openModel(wg, source, 'whole', {
    ...access,
    onProgress: (progress) => progress.loaded < progress.total && onProgress?.(progress),
  });
  try {
    const encoder = await readEncoder(wg, library, files, signal);
    const table = await files.tensors.load(encoder.table, {
      signal,
      onProgress: (progress) =>
        (!files.remote || progress.loaded === progress.total) && onProgress?.(progress),
    });
    return new StaticEmbedding(wg, encoder, table);
  } finally {
    await files.tensors.close();
  }
}

/** Opens a model, and leaves its table where it is. */
export async function openStaticEmbedding(
  wg: WasmGather,
  source: ModelSource,
  options?: OpenStaticEmbeddingOptions,
): Promise<StaticEmbeddingFile> {
  const known = checkArguments(wg, options, [...READ_OPTIONS, 'tables'], 'openStaticEmbedding');
  const { tokenizers, ...access } = known;
  const library = await loadLibrary(tokenizers);
  const files = await openModel(wg, source, 'header', access);
  try {
    const encoder = await readEncoder(wg, library, files, access.signal);
    // Encoding no texts reads nothing, and fails now if the table's dtype cannot be pooled.
    const model = new StaticEmbeddingFile(encoder, files.tensors);
    await model.encode([], { signal: access.signal });
    return model;
  } catch (error) {
    await files.tensors.close();
    throw error;
  }
}
