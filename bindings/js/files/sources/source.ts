// Where a file's bytes come from.
import { GatherError, invalid, show } from '../../errors.js';
import { BufferGuard } from './buffer-guard.js';

/** Your own storage, such as an R2 or S3 client, or OPFS. */
export interface RangeReader {
  /** In bytes. */
  readonly size: number;
  /** Gives exactly `length` bytes. Reads that are under way together need buffers of their own. */
  read(offset: number, length: number): Bytes | PromiseLike<Bytes>;
}

type Bytes = ArrayBufferLike | ArrayBufferView;

/** A string is a URL, or on Node a path unless it starts like a URL. */
export type FileSource = string | URL | Blob | Bytes | RangeReader;

export interface RequestOptions {
  /** Used for every request, in place of the global one. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Sent with every request to the URL's own origin, and to no other. */
  headers?: RequestInit['headers'];
}

/** In bytes of the file. */
export interface Progress {
  loaded: number;
  total: number;
}

/** Takes the bytes at `offset`, which it does not keep. */
export type Sink = (offset: number, bytes: Uint8Array) => void;

/** One request to a source. */
export interface Read {
  part: number;
  offset: number;
  length: number;
  sink: Sink;
  /** If all its bytes belong in one place, gives that, for a source to fill in place of `sink`. */
  target?: (() => Uint8Array) | undefined;
}

export interface ByteSource {
  /** For messages, if it has one. */
  readonly name?: string;
  readonly size: number;
  /** The longest range worth asking for at once. */
  readonly maxRead: number;
  /** Only of a file on a server. */
  readonly url?: string | undefined;
  /** Is defined only while the server's replies can prove the file at `url` unchanged. */
  readonly version?: string | undefined;
  /** Gives all of a range to `sink`, in order. */
  read(offset: number, length: number, sink: Sink, signal: AbortSignal): Promise<void>;
  /** Only of bytes that may be in memory. Does a read at once, or gives false to leave it to `read`. */
  readSync?(read: Read): boolean;
  /** Gives a promise if `readSync` has held up the event loop for long enough. */
  pause?(): Promise<void> | undefined;
  /** Fails if the file is no longer the one that was opened, where reading cannot tell. */
  checkUnchanged?(): Promise<void> | undefined;
  /** Fails if `size` was hearsay and is wrong. For a file that seems to be damaged. */
  checkSize?(signal: AbortSignal): Promise<void>;
  /** Says that no header will be read, so bytes that came with opening must not count as new. */
  dropPrefetch?(): void;
  close?(): Promise<void>;
}

/** Opens a path, or gives nothing for a location that is not one. Only Node has such a function. */
export type PathOpener = (location: string | URL) => Promise<ByteSource> | undefined;

/** Passes on an error of ours, and makes any other the cause of an `IO_ERROR`. */
export function readFailure(what: string, cause: unknown): GatherError {
  if (cause instanceof GatherError) return cause;
  // Node's fetch says only "fetch failed", and keeps the reason one level down.
  const { message = cause, cause: reason } = Object(cause);
  const text = `${message}${reason?.message ? ` (${reason.message})` : ''}`;
  // A cause may quote a URL with its query or password, and is then not kept: logs print causes.
  const safe = text.replace(/\?\S+|(\/\/)[^/?\s]*@/g, '$1');
  return new GatherError(
    'IO_ERROR',
    `cannot read ${what}: ${safe}`,
    safe === text ? { cause } : {},
  );
}

/** A few reads of this size are all that a load holds outside linear memory. */
export const BUFFERED_READ_BYTES = 1 << 20;

function viewOf(value: unknown): Uint8Array | undefined {
  try {
    if (ArrayBuffer.isView(value))
      return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    return /^(Shared)?ArrayBuffer$/.test(show(value))
      ? new Uint8Array(value as ArrayBuffer)
      : undefined;
  } catch {
    invalid('the source is detached');
  }
}

/** `what` names storage of ours, where a long range is taken in pieces. The user's gets it whole. */
export function bufferedSource(storage: RangeReader, what?: string): ByteSource {
  const size = typeof storage.size === 'bigint' ? Number(storage.size) : storage.size;
  if (!Number.isSafeInteger(size) || size < 0) {
    invalid(`the source's size is ${size}, not a count of bytes`);
  }
  const guard = what ? undefined : new BufferGuard();
  async function readPiece(offset: number, length: number, sink: Sink): Promise<void> {
    const checked = (given: unknown): Uint8Array => {
      const bytes = viewOf(given);
      if (bytes?.length === length) return bytes;
      throw new Error(`read(${offset}, ${length}) gave ${bytes?.length ?? 'no'} bytes`);
    };
    try {
      const given = storage.read(offset, length);
      // Bytes that come at once are taken before any other read can fill their buffer again.
      if (typeof Object(given).then !== 'function') return sink(offset, checked(given));
      const reading = Promise.resolve(given).then(checked);
      if (guard) await guard.watch(offset, reading, (bytes) => sink(offset, bytes));
      else sink(offset, await reading);
    } catch (cause) {
      throw readFailure(what ?? 'the source', cause);
    }
  }
  return {
    size,
    maxRead: BUFFERED_READ_BYTES,
    async read(offset, length, sink) {
      const step = what ? BUFFERED_READ_BYTES : length;
      for (let done = 0; done < length; done += step) {
        await readPiece(offset + done, Math.min(step, length - done), sink);
      }
    },
  };
}

/** Any source but a path or URL. */
export function localSource(source: unknown): ByteSource {
  const bytes = viewOf(source);
  if (bytes) {
    const read = (offset: number, length: number) => {
      if (bytes.length === 0) invalid('the source is detached');
      return bytes.subarray(offset, offset + length);
    };
    const readSync = ({ offset, length, sink }: Read): boolean => {
      const range = read(offset, length);
      if (range.length === length) sink(offset, range);
      return range.length === length;
    };
    return { ...bufferedSource({ size: bytes.length, read }), readSync };
  }
  const object = Object(source);
  if (typeof object.read === 'function') return bufferedSource(object);
  if (typeof object.slice === 'function' && typeof object.arrayBuffer === 'function') {
    const read = (offset: number, length: number) =>
      object.slice(offset, offset + length).arrayBuffer();
    return bufferedSource({ size: object.size, read }, 'the Blob');
  }
  invalid('the source must be a path, a URL, a Blob, bytes, or { size, read(offset, length) }');
}
