// Compiling the wasm that an entry embeds.
import { GatherError } from '../errors.js';
import { mergeStreams } from './streams.js';

/** Gives a compiled module. */
export type ModuleSource = () => WebAssembly.Module | Promise<WebAssembly.Module>;

function unsupported(message: string, cause?: unknown): GatherError {
  return new GatherError('UNSUPPORTED_RUNTIME', message, { cause });
}

function lacking(feature: string): GatherError {
  return unsupported(`this runtime has no ${feature}; for Jest with jsdom, see docs/runtimes.md`);
}

/** Test environments that imitate a page leave out some of what every real one has. */
export function requireGlobals(...names: string[]): void {
  const missing = names.filter((name) => !Reflect.get(globalThis, name));
  if (missing.length > 0) throw lacking(missing.join(' or '));
}

/** For a failure to compile or instantiate a module that is known to be valid. */
export function forbidden(cause: unknown): GatherError {
  const advice =
    "allow 'wasm-unsafe-eval' in the Content Security Policy, or pass init({ module })";
  return unsupported(`this runtime forbids compiling WebAssembly: ${advice}`, cause);
}

/** A module sorted into streams, and gzipped before it is made text: base64 compresses badly. */
export interface Packed {
  bounds: number[];
  base64: string;
}

/** A loop that has not been optimised yet takes milliseconds, so the engine does it if it can. */
function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  if (Object(Uint8Array).fromBase64) return Object(Uint8Array).fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export async function unpack({ bounds, base64 }: Packed): Promise<BufferSource> {
  requireGlobals('DecompressionStream', 'Response');
  const stream = new Response(fromBase64(base64)).body?.pipeThrough(
    new DecompressionStream('gzip'),
  );
  if (!stream) throw lacking('body stream in its Response');
  return mergeStreams(new Uint8Array(await new Response(stream).arrayBuffer()), bounds);
}

type Bytes = () => BufferSource | Promise<BufferSource>;

async function compile(read: Bytes): Promise<WebAssembly.Module> {
  if (typeof WebAssembly === 'undefined') throw unsupported('this engine has no WebAssembly');
  const bytes = await read();
  try {
    return await WebAssembly.compile(bytes);
  } catch (cause) {
    if (WebAssembly.validate(bytes)) throw forbidden(cause);
    throw unsupported('this engine lacks WebAssembly SIMD', cause);
  }
}

/** Compiles on first use, and only once. */
export function embedded(read: Bytes): ModuleSource {
  let module: WebAssembly.Module | undefined;
  return async () => (module ??= await compile(read));
}
