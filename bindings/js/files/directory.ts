// A file's header: read by the module, with the bytes that it asks for.

import type { DType } from '../dtypes.js';
import { until } from '../sources/abort.js';
import { type Part, Parts } from '../sources/parts.js';
import { Scope } from '../tensors/upload.js';
import type { Handle } from '../wasm/abi.js';
import { type FileRuntime, ioNumbers, textHandle, WANTS_BYTES, WANTS_SIZES } from './abi.js';
import type { Read, ReadQueue } from './read-queue.js';

export interface ListedTensor {
  readonly name: string;
  /** Null for a tensor that cannot be loaded. */
  readonly dtype: DType | null;
  readonly shape: readonly number[];
  /** Only where `dtype` is null: why, as in `'type nvfp4'`. */
  readonly unsupported?: string;
}

function* wantedReads(runtime: FileRuntime, file: Handle, maxRead: number): Generator<Read> {
  for (;;) {
    const address = runtime.abi.file_next_wanted(file) >>> 0;
    if (!address) return;
    const [start, length] = ioNumbers(runtime, 2);
    const sink = (offset: number, bytes: Uint8Array): void =>
      runtime.view(Uint8Array, address + offset - start, bytes.length).set(bytes);
    for (let done = 0; done < length; done += maxRead) {
      yield { offset: start + done, length: Math.min(length - done, maxRead), sink };
    }
  }
}

function namedParts(runtime: FileRuntime, file: Handle): Part[] {
  const parts: Part[] = [];
  for (;;) {
    const name = runtime.abi.file_part(file, parts.length);
    if (!name) return parts;
    const [start, size] = ioNumbers(runtime, 2);
    parts.push({ name: runtime.text(name), start, size });
  }
}

/** @internal The handle of the parsed file, with `tables` declared, for the caller to release. */
export async function readDirectory(
  runtime: FileRuntime,
  queue: ReadQueue,
  tables: string,
  signal: AbortSignal,
): Promise<Handle> {
  const { abi } = runtime;
  const { source } = queue;
  const file = runtime.created(abi.file_new(BigInt(source.size)));
  const scope = new Scope(runtime);
  try {
    const whole = source instanceof Parts ? source : undefined;
    if (whole) abi.file_follow(file, textHandle(runtime, scope, `${whole.ownName}\0`));
    for (;;) {
      const status = abi.file_parse(file);
      if (status === WANTS_BYTES) {
        await queue.readHeader(wantedReads(runtime, file, source.maxRead), signal);
        continue;
      }
      if (status !== WANTS_SIZES) runtime.check(status, source.name);
      if (whole?.parts.length === 1) {
        const parts = namedParts(runtime, file);
        await until(signal, () => whole.join(parts, queue.options.concurrency ?? undefined));
        for (const [i, { size }] of parts.entries()) abi.file_size_part(file, i, BigInt(size));
      }
      if (status === WANTS_SIZES) continue;
      runtime.check(abi.file_declare(file, textHandle(runtime, scope, tables)), 'tables');
      return file;
    }
  } catch (error) {
    abi.file_release(file);
    if (Object(error).code === 'BAD_FILE') await source.checkSize?.(signal);
    throw error;
  } finally {
    scope.dispose();
  }
}

/** @internal */
export function listTensors(runtime: FileRuntime, file: Handle): ListedTensor[] {
  const { abi } = runtime;
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const listed: ListedTensor[] = [];
  for (let entry = abi.file_entry(file, 0); entry; entry = abi.file_entry(file, listed.length)) {
    const name = decoder.decode(
      runtime.view(Uint8Array, abi.entry_name(entry), abi.entry_name_bytes(entry)),
    );
    const lacking = abi.entry_lacking(entry);
    const tensor = runtime.created(abi.entry_describe(entry));
    const described = { name, dtype: runtime.dtypeOf(tensor), shape: runtime.shapeOf(tensor) };
    abi.tensor_release(tensor);
    listed.push(
      lacking ? { ...described, dtype: null, unsupported: runtime.text(lacking) } : described,
    );
  }
  return listed;
}
