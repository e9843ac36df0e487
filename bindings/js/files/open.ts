// From whatever the user calls a file to an open one.

import { knownOptions } from '../core/options.js';
import { Scope } from '../core/tensors/upload.js';
import type { Handle } from '../core/wasm/abi.js';
import { type FileRuntime, textHandle } from './abi.js';
import { Connection } from './connection.js';
import type { LoadOptions } from './file.js';
import { httpSource } from './http/ranges.js';
import { Remote } from './http/remote.js';
import { checkReadOptions, READ_OPTIONS, type ReadOptions } from './read-options.js';
import { runJob } from './round.js';
import { type AbortOption, cancellable, until } from './sources/abort.js';
import { type Folder, folderOf, Parts } from './sources/parts.js';
import {
  type ByteSource,
  localSource,
  type PathOpener,
  type RequestOptions,
} from './sources/source.js';
import { Supplier } from './supplier.js';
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
): Promise<[ByteSource, Folder?]> {
  if (typeof source !== 'string' && !(source instanceof URL)) {
    // A view of linear memory would be detached as soon as that grows.
    const ours = ArrayBuffer.isView(source) && source.buffer === runtime.abi.memory.buffer;
    const own =
      ours && source.buffer.slice(source.byteOffset, source.byteOffset + source.byteLength);
    return [localSource(own || source)];
  }
  const open = (location: string | URL, opening: AbortSignal) =>
    openPath?.(location) ??
    until(opening, (stop) => httpSource(new Remote(location, options), stop));
  const first = await open(source, signal);
  const location = String(source);
  // These have no folder.
  if (/^(blob|data):/i.test(location)) return [first];
  const isPath = !!openPath && !/^(file:|[a-z][a-z\d+.-]+:\/\/)/i.test(location);
  return [first, folderOf(location, isPath, open)];
}

/** @internal Reads a file's header, and gives what `make` makes of the file. `call` is for messages. */
export async function openFile<T>(
  runtime: FileRuntime,
  given: unknown,
  givenOptions: unknown,
  openPath: PathOpener | undefined,
  call: string,
  make: (connection: Connection, stop: AbortSignal) => T | Promise<T>,
): Promise<T> {
  const known = knownOptions(givenOptions, [...READ_OPTIONS, 'tables', 'signal'], call);
  const options = checkReadOptions(known as OpenOptions);
  const tables = tablesAsJson(options.tables);
  return cancellable(options.signal, async (stop) => {
    const { abi } = runtime;
    const [first, folder] = await openSource(runtime, given, options, stop, openPath);
    let file: Handle = 0;
    let connection: Connection | undefined;
    // The module names other parts only if it has been told the file's own name.
    const parts = new Parts(first, (part, signal) =>
      (folder as Folder).open(runtime.text(abi.file_part(file, part)), signal),
    );
    const supplier = new Supplier(parts, options);
    const scope = new Scope(runtime);
    try {
      const name = folder ? textHandle(runtime, scope, folder.ownName) : 0;
      file = runtime.created(abi.file_new(BigInt(first.size), name));
      connection = new Connection(runtime, file, supplier);
      const job = scope.hold(abi.job_open(file), abi.job_release);
      const finish = () => runtime.created(abi.job_finish(job, 0), first.name);
      await runJob(runtime, job, (round) => supplier.header(round, stop), finish);
      await parts.each((source) => source.dropPrefetch?.());
      runtime.check(abi.file_declare(file, textHandle(runtime, scope, tables)), 'tables');
      return await make(connection, stop);
    } catch (error) {
      try {
        if (Object(error).code === 'BAD_FILE')
          await parts.each((source) => source.checkSize?.(stop));
      } finally {
        await (connection ?? supplier).close();
      }
      throw error;
    } finally {
      scope.dispose();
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
