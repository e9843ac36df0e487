// Paths as sources. Only the entry for Node imports this.
import { fstatSync, readSync, type Stats } from 'node:fs';
import { constants, type FileHandle, open } from 'node:fs/promises';
import { GatherError, MissingFileError } from '../../errors.js';
import { Backoff, pause } from './blocking.js';
import {
  BUFFERED_READ_BYTES,
  type ByteSource,
  bufferedSource,
  type PathOpener,
  readFailure,
} from './source.js';

/** A scheme of one letter is a Windows drive. */
const URL_START = /^([a-z][a-z\d+.-]+:\/\/|blob:|data:)/i;

/** For a blocking read of several pieces. No two overlap in time, so all files share it. */
let scratch: Uint8Array | undefined;

async function sourceOf(handle: FileHandle, name: string): Promise<ByteSource> {
  const opened = await handle.stat();
  if (!opened.isFile()) throw new Error(`it is ${opened.isDirectory() ? 'a folder' : 'no file'}`);
  const changed = () => new GatherError('IO_ERROR', `${name} changed while it was open`);
  const backoff = new Backoff();

  async function read(offset: number, length: number): Promise<Uint8Array> {
    const bytes = Buffer.allocUnsafe(length);
    for (let done = 0; done < length; ) {
      const { bytesRead } = await handle.read(bytes, done, length - done, offset + done);
      if (bytesRead === 0) throw changed();
      done += bytesRead;
    }
    return bytes;
  }

  function fill(bytes: Uint8Array, offset: number): void {
    const start = performance.now();
    try {
      for (let done = 0; done < bytes.length; ) {
        const bytesRead = readSync(handle.fd, bytes, done, bytes.length - done, offset + done);
        if (bytesRead === 0) throw changed();
        done += bytesRead;
      }
    } catch (cause) {
      throw readFailure(name, cause);
    }
    backoff.note(start, bytes.length);
  }

  function compare({ size, mtimeMs }: Stats): undefined {
    if (size !== opened.size || mtimeMs !== opened.mtimeMs) throw changed();
  }

  return {
    ...bufferedSource({ size: opened.size, read }, name),
    name,
    readSync({ offset, length, sink, target }) {
      if (length > BUFFERED_READ_BYTES || backoff.active) return false;
      scratch ??= new Uint8Array(BUFFERED_READ_BYTES);
      const bytes = target?.() ?? scratch.subarray(0, length);
      fill(bytes, offset);
      if (!target) sink(offset, bytes);
      return true;
    },
    pause,
    checkUnchanged: () =>
      backoff.active ? handle.stat().then(compare) : compare(fstatSync(handle.fd)),
    close: () => handle.close(),
  };
}

async function openFile(path: string | URL): Promise<ByteSource> {
  let handle: FileHandle | undefined;
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    handle = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return await sourceOf(handle, String(path));
  } catch (cause) {
    await handle?.close();
    if (!['ENOENT', 'ENOTDIR'].includes(Object(cause).code)) throw readFailure(String(path), cause);
    throw new MissingFileError(`cannot read ${path}: there is no such file`, { cause });
  }
}

export const openPath: PathOpener = (location) => {
  const text = String(location);
  if (/^file:/i.test(text) && URL.canParse(text)) return openFile(new URL(text));
  return URL_START.test(text) ? undefined : openFile(text);
};
