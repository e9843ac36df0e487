// Bytes of a remote file that are kept between visits, in the user's Web Cache.
import { settled, until } from '../sources/abort.js';
import type { ByteSource } from '../sources/source.js';
import type { WebCache } from './read-options.js';

/** A cache that takes longer is not waited for. */
const PATIENCE_MS = 2000;

/** For one call. Each entry costs the browser about as much as a request on a quick link. */
const MAX_ENTRIES = 8192;

/** The name of the query parameter that holds an entry's key, and of the header with its stamp. */
const NAME = 'wasm-gather';

export interface Entry {
  /** The same on every visit, for the same bytes of a file. */
  readonly key: string;
  readonly length: number;
}

/**
 * An entry is stamped with the file's version, and counts only while that is current; a newer one
 * takes its place. Nothing here fails: what is not found is read from the source.
 */
export class Store {
  readonly #cache: WebCache;
  readonly #source: ByteSource;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(cache: WebCache, source: ByteSource) {
    this.#cache = cache;
    this.#source = source;
  }

  /** The bytes of each entry, where they are kept. */
  async get(entries: readonly Entry[], signal: AbortSignal): Promise<(Uint8Array | undefined)[]> {
    const found: Uint8Array[] = [];
    const finding = this.#each(entries, async (url, stamp, { length }, position) => {
      const response = await this.#cache.match(url);
      if (response?.headers.get(NAME) !== stamp) return;
      const bytes = new Uint8Array(await response.arrayBuffer());
      if (bytes.length === length) found[position] = bytes;
    });
    await until(signal, () => settled(finding, PATIENCE_MS));
    return found;
  }

  /** Copies the bytes at once, and writes them in the background. */
  put<E extends Entry>(entries: readonly E[], bytesOf: (entry: E) => Uint8Array): void {
    const writing = this.#each(entries, (url, stamp, entry) =>
      this.#cache.put(url, new Response(bytesOf(entry).slice(), { headers: { [NAME]: stamp } })),
    );
    this.#writing = this.#writing.then(() => writing).then(() => {});
  }

  flush(): Promise<unknown> {
    return settled(this.#writing, PATIENCE_MS);
  }

  #each<E extends Entry>(
    entries: readonly E[],
    work: (url: string, stamp: string, entry: E, position: number) => Promise<unknown>,
  ): Promise<unknown> {
    const { url, version } = this.#source;
    return Promise.allSettled(
      entries.slice(0, version ? MAX_ENTRIES : 0).map(async (entry, position) => {
        const address = new URL(url as string);
        address.searchParams.append(NAME, entry.key);
        await work(address.href, `${entry.key} ${version}`, entry, position);
      }),
    );
  }
}
