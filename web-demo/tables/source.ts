// Where a file of tables comes from.
import type { FileSource } from 'wasm-gather';
import { downloadSample } from '../common/sample.js';

export const SAMPLE = 'sample';

/** A file, a whole URL, or `SAMPLE`. */
export type Source = File | string;

export function nameOf(source: Source): string {
  if (source === SAMPLE) return 'sample/model.safetensors';
  return typeof source === 'string'
    ? source.replace(/[?#].*/s, '').replace(/.*\/(?=.)/s, '')
    : source.name;
}

/** A name for a file that is made from `source`: `model.onnx` and `int8.gguf` give `model.int8.gguf`. */
export const derivedName = (source: Source, ending: string): string =>
  `${nameOf(source).replace(/^.*\/|\.[^.]*$/g, '')}.${ending}`;

/** What to give `wg.open`, in a Worker. */
export const resolve = async (source: Source): Promise<FileSource> =>
  source === SAMPLE ? downloadSample('model.safetensors') : source;
