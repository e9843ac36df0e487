// The main entry for pages, Workers and bundlers.
import { createInstance, type InitOptions, type WasmGather } from '../instance.js';
import { embedded, unpack } from '../wasm/compile.js';

export * from '../public.js';

// It comes last, where gzip mixes the least code into the blocks of its base64.
import packed from 'packed:wasm-gather.wasm';

const libraryModule = embedded(() => unpack(packed));

/** A new instance, with its own memory. Dropping it frees all of that. */
export function init(options?: InitOptions): Promise<WasmGather> {
  return createInstance(libraryModule, options);
}
