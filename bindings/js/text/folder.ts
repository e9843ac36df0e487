// Finds the files of a model, in a folder on disk, on a server or on the hub.

import { knownOptions } from '../core/options.js';
import { GatherError, invalid, MissingFileError, show } from '../errors.js';
import type { LoadOptions, TensorFile } from '../files/file.js';
import type { OpenOptions } from '../files/open.js';
import type { WasmGather } from '../instance.js';

/** A model on the Hugging Face Hub. */
export interface HubModel {
  /** As in `'minishlab/potion-base-8M'`. */
  hub: string;
  /** A branch, tag or commit. The default is `'main'`. */
  revision?: string | undefined;
}

/** A folder's path or URL, or a model on the hub. */
export type ModelSource = string | URL | HubModel;

export interface ModelFiles {
  layout: (typeof LAYOUTS)[number];
  config: Record<string, unknown>;
  tokenizer: Record<string, unknown>;
  /** The caller closes it. */
  tensors: TensorFile;
  /** Whether the folder is on a server. */
  remote: boolean;
  /** Parses another file of the folder. */
  readJson(name: string): Promise<unknown>;
}

type Access = OpenOptions & LoadOptions;

const HUB = 'https://huggingface.co/';

export const SENTENCE_TRANSFORMERS_CONFIG = 'config_sentence_transformers.json';

/** model2vec tries them in this order. `path` leads to the tokenizer and the tensors. */
const LAYOUTS = [
  { config: 'config.json', path: '' },
  { config: SENTENCE_TRANSFORMERS_CONFIG, path: '' },
  { config: SENTENCE_TRANSFORMERS_CONFIG, path: '0_StaticEmbedding/' },
];

function hubFolder(source: object): string {
  const { hub, revision = 'main' } = knownOptions(source, ['hub', 'revision'], 'a hub source');
  if (typeof hub !== 'string' || !/^\w[\w.-]*(\/\w[\w.-]*)?$/.test(hub)) {
    invalid(`hub must be a model's name, as in "owner/model", not ${show(hub)}`);
  }
  if (typeof revision !== 'string' || /^\.*$/.test(revision)) {
    invalid(`revision must be a branch, tag or commit, not ${show(revision)}`);
  }
  return `${HUB}${hub}/resolve/${encodeURIComponent(revision)}`;
}

function folderOf(source: unknown): string {
  if (source instanceof URL || (typeof source === 'string' && source)) return String(source);
  if (typeof source === 'object' && source !== null && 'hub' in source) return hubFolder(source);
  return invalid(`the source must be a folder's path or URL, or { hub }, not ${show(source)}`);
}

/** A URL keeps its query, which may hold a signature. In a path, `?` and `#` are not special. */
function fileIn(folder: string, name: string): string {
  const [, base = folder, query = ''] = /^(\w\w+:\/\/[^?#]*)(.*)/.exec(folder) ?? [];
  return `${base.replace(/\/$/, '')}/${name}${query}`;
}

/** modules.json holds an array, and every other file holds an object. */
function parseJson(bytes: Uint8Array, name: string): Record<string, unknown> {
  const kind = name === 'modules.json' ? 'Array' : 'Object';
  try {
    const value = JSON.parse(new TextDecoder().decode(bytes));
    if (value?.constructor?.name === kind) return value;
    throw new Error(`it holds ${show(value)}`);
  } catch (cause) {
    const message = `${name} is not a JSON ${kind.toLowerCase()}: ${Object(cause).message}`;
    throw new GatherError('BAD_FILE', message, { cause });
  }
}

/** Outside a page or a Worker, a location with no scheme is a path. */
const isPath = (folder: string): boolean =>
  /^file:/i.test(folder) || !(/^\w\w+:/.test(folder) || globalThis.location);

/** JSON cannot start with `<`. A .safetensors file can, but its eighth byte is zero. */
const isPage = (bytes: Uint8Array): boolean =>
  /^\s*<[^\0]{7}/.test(new TextDecoder().decode(bytes.subarray(0, 1024)));

/** Throws a server's refusal again, with what it may mean. For a missing file, S3 answers 403. */
function explain(url: string, cause: GatherError & { status?: number }): never {
  // The hub answers 401 both for a private model and for one that does not exist.
  if (url.startsWith(HUB) && cause instanceof GatherError && cause.status === 401) {
    cause.message +=
      "; the model's name may be wrong, or a private or gated model may need a valid token in headers: { Authorization }";
  }
  if (cause?.status !== 403) throw cause;
  const message = `${cause.message}, so the file is missing or private`;
  throw Object.assign(new MissingFileError(message, { cause }), { status: 403 });
}

/**
 * Fetches a whole file by a plain GET, which a browser can answer from its cache. For a missing
 * file, the host of a single-page app sends its HTML.
 */
async function download(wg: WasmGather, url: string, access: Access): Promise<Uint8Array> {
  const bytes = await wg.readWhole(url, access).catch((cause) => explain(url, cause));
  if (!isPage(bytes)) return bytes;
  const name = url.replace(/[?#].*/s, '');
  throw new MissingFileError(`cannot read ${name}: the server sent a web page in its place`);
}

const ignore = (): void => {};

/**
 * Opens the first layout whose three files exist. `extent` says how much of model.safetensors a server
 * sends. `onProgress` follows the largest download: that file if it comes whole, or else the tokenizer.
 */
export async function openModel(
  wg: WasmGather,
  from: unknown,
  extent: 'whole' | 'header',
  given: Access,
): Promise<ModelFiles> {
  const { onProgress, ...access } = given;
  const folder = folderOf(from);
  const remote = !isPath(folder);
  // Two layouts share a tokenizer, which is fetched once.
  const parsed: Record<string, Promise<Record<string, unknown>>> = {};
  const readJson = (name: string, options: Access = access) => {
    const file = fileIn(folder, name);
    parsed[name] ??= (remote ? download(wg, file, options) : wg.readWhole(file, options)).then(
      (bytes) => parseJson(bytes, name),
    );
    return parsed[name];
  };
  const openTensors = async (file: string) =>
    remote && extent === 'whole'
      ? wg.open(await download(wg, file, given), access)
      : wg.open(file, access).catch((cause) => explain(file, cause));

  // The layout with the most files is the one that was meant, so its missing file is reported.
  let closest: { found: number; error: MissingFileError } | undefined;
  for (const layout of LAYOUTS) {
    const tokenizerName = `${layout.path}tokenizer.json`;
    const file = fileIn(folder, `${layout.path}model.safetensors`);
    // A header is small, so it is worth requesting all three files in one round trip.
    const opening = extent === 'header' ? openTensors(file) : undefined;
    const early = opening && Promise.allSettled([opening, readJson(tokenizerName, given)]);
    let found = 0;
    try {
      const config = await readJson(layout.config);
      found++;
      const tokenizer = await readJson(tokenizerName);
      found++;
      const tensors = await (opening ?? openTensors(file));
      return { layout, config, tokenizer, tensors, remote, readJson };
    } catch (error) {
      await early;
      await opening?.then((tensors) => tensors.close(), ignore);
      if (!(error instanceof MissingFileError)) throw error;
      if (!closest || found > closest.found) closest = { found, error };
    }
  }
  const { found, error } = closest as NonNullable<typeof closest>;
  error.message += "; a model's folder holds config.json, tokenizer.json and model.safetensors";
  if (found === 0 && /^\w[\w.-]*\/[\w.-]+$/.test(folder)) {
    error.message += `. For a model on the hub, pass { hub: '${folder}' }`;
  }
  throw error;
}
