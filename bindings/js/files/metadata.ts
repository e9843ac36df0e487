// The strings that a .safetensors holds by name, on their way to and from the module.
import type { Handle } from '../core/wasm/abi.js';
import { invalid, show } from '../errors.js';
import type { FileRuntime } from './abi.js';
import { isEncodable, namedEntries } from './tables.js';

/** Strings by name. */
export type Metadata = Readonly<Record<string, string>> | ReadonlyMap<string, string>;

/** @internal */
export function checkEncodable(text: string, name: string): void {
  if (!isEncodable(text)) invalid(`${name} has half a surrogate pair, which a file cannot hold`);
}

/** @internal As `save_metadata` takes it. */
export function metadataAsJson(given: unknown): string {
  const entries = namedEntries(given ?? {}, 'metadata');
  for (const [key, value] of entries) {
    // JSON would drop some of these values, and turn others into strings.
    if (typeof value !== 'string')
      invalid(`metadata[${show(key)}] must be a string, not ${show(value)}`);
    checkEncodable(value, `metadata[${show(key)}]`);
  }
  return JSON.stringify(Object.fromEntries(entries));
}

/** @internal */
export function readMetadata(runtime: FileRuntime, file: Handle): Record<string, string> {
  return JSON.parse(runtime.text(runtime.abi.file_metadata(file)));
}
