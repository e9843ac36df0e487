// From whatever the user calls a file to an open one.
import { httpSource } from '../http/ranges.js';
import { Remote } from '../http/remote.js';
import { knownOptions } from '../options.js';
import { type AbortOption, cancellable, until } from '../sources/abort.js';
import { Parts } from '../sources/parts.js';
import {
  type ByteSource,
  localSource,
  type PathOpener,
  type RequestOptions,
} from '../sources/source.js';
import type { FileRuntime } from './abi.js';
import { readDirectory } from './directory.js';
import { type LoadOptions, TensorFile } from './file.js';
import { checkReadOptions, READ_OPTIONS, type ReadOptions } from './read-options.js';
import { ReadQueue } from './read-queue.js';
import { type TableDeclaration, tablesAsJson } from './tables.js';

export interface OpenOptions extends ReadOptions, AbortOption {
  /** How stored tensors are to be read, by name: with scales beside them, or as another dtype. */
  tables?: Readonly<Record<string, TableDeclaration>> | undefined;
}

async function openSource(
  runtime: FileRuntime,
  source: unknown,
  options: ReadOptions,
  signal: AbortSignal,
  openPath: PathOpener | undefined,
): Promise<ByteSource> {
  if (typeof source !== 'string' && !(source instanceof URL)) {
    // A view of linear memory would be detached as soon as that grows.
    const ours = ArrayBuffer.isView(source) && source.buffer === runtime.abi.memory.buffer;
    return localSource(
      ours ? source.buffer.slice(source.byteOffset, source.byteOffset + source.byteLength) : source,
    );
  }
  const open = (location: string | URL, opening: AbortSignal) =>
    openPath?.(location) ??
    until(opening, (stop) => httpSource(new Remote(location, options), stop));
  const first = await open(source, signal);
  const location = String(source);
  // These have no folder.
  if (/^(blob|data):/i.test(location)) return first;
  return new Parts(
    first,
    location,
    !!openPath && !/^(file:|[a-z][a-z\d+.-]+:\/\/)/i.test(location),
    open,
  );
}

/** @internal */
export async function openFile(
  runtime: FileRuntime,
  given: unknown,
  givenOptions: unknown,
  openPath?: PathOpener,
): Promise<TensorFile> {
  const known = knownOptions(givenOptions, [...READ_OPTIONS, 'tables', 'signal'], 'open');
  const options = checkReadOptions(known as OpenOptions);
  const tables = tablesAsJson(options.tables);
  return cancellable(options.signal, async (stop) => {
    const source = await openSource(runtime, given, options, stop, openPath);
    let handle = 0;
    try {
      const queue = new ReadQueue(source, options);
      handle = await readDirectory(runtime, queue, tables, stop);
      return new TensorFile(runtime, handle, queue);
    } catch (error) {
      runtime.abi.file_release(handle);
      await source.close?.();
      throw error;
    }
  });
}

/** @internal All of a file at a path or URL. A missing one is a `MissingFileError`. */
export function readWhole(
  location: string | URL,
  options: RequestOptions & LoadOptions,
  openPath?: PathOpener,
): Promise<Uint8Array> {
  return cancellable(options.signal, async (stop) => {
    const source = await openPath?.(location);
    if (!source)
      return until(stop, (signal) =>
        new Remote(location, options).download(signal, options.onProgress),
      );
    try {
      const whole = new Uint8Array(source.size);
      await source.read(0, source.size, (offset, bytes) => whole.set(bytes, offset), stop);
      return whole;
    } finally {
      await source.close?.();
    }
  });
}
