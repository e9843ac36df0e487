// An open index.

import { knownOptions } from '../core/options.js';
import { ASYNC_DISPOSE } from '../core/tensors/resident.js';
import type { Indices, NestedNumbers, TensorLike } from '../core/types.js';
import type { Address, Handle } from '../core/wasm/abi.js';
import { invalid, show } from '../errors.js';
import { ioNumbers } from '../files/abi.js';
import type { Connection } from '../files/connection.js';
import { readMetadata } from '../files/metadata.js';
import { type Round, runJob } from '../files/round.js';
import type { AbortOption } from '../files/sources/abort.js';
import { readSearch } from '../search/nearest.js';
import type { Nearest } from '../search/types.js';
import { INDEX_METRICS, type IndexMetric } from './metrics.js';
import { readRecords } from './records.js';

export interface IndexSearchOptions extends AbortOption {
  /** How many rows to find. The default is 10. */
  k?: number | undefined;
  /** Scales how much is read. The default is 1, and `Infinity` scores every row. */
  effort?: number | undefined;
  /** The only rows that may be found. */
  ids?: Indices | undefined;
}

export interface IndexHits extends Nearest {
  /** Those of the hits, if the index has records. */
  records?: string[];
}

/** What `wg.openIndex` gives. Searches may overlap. */
export class VectorIndex {
  readonly rows: number;
  readonly width: number;
  readonly metric: IndexMetric;
  readonly metadata: Record<string, string>;
  /** In bytes. */
  readonly size: number;
  readonly #connection: Connection;
  readonly #handle: Handle;
  readonly #hasRecords: boolean;

  /** @internal */
  static async open(connection: Connection, stop: AbortSignal): Promise<VectorIndex> {
    const { runtime, supplier, file } = connection;
    const { abi } = runtime;
    const job = runtime.created(abi.job_open_index(file), supplier.name);
    connection.hold(job, abi.job_release);
    const finish = () => runtime.created(abi.job_finish(job, 0), supplier.name);
    const index = await runJob(runtime, job, (round) => supplier.header(round, stop), finish);
    return new VectorIndex(connection, index);
  }

  private constructor(connection: Connection, handle: Handle) {
    const { runtime } = connection;
    runtime.abi.index_describe(handle);
    const [rows, width, metric, hasRecords] = ioNumbers(runtime, 4);
    this.rows = rows;
    this.width = width;
    this.metric = INDEX_METRICS[metric];
    this.metadata = readMetadata(runtime, connection.file);
    this.size = connection.size;
    this.#connection = connection;
    this.#handle = handle;
    this.#hasRecords = hasRecords !== 0;
  }

  /** How many bytes have come from the source so far, those of opening included. */
  get bytesRead(): number {
    return this.#connection.supplier.queue.bytesRead;
  }

  /** Finds rows near one vector. It reads only a part of the index, and so may miss some. */
  async search(query: TensorLike | NestedNumbers, given?: IndexSearchOptions): Promise<IndexHits> {
    const { runtime, supplier } = this.#connection;
    const { abi } = runtime;
    const options = knownOptions(given, ['k', 'effort', 'ids', 'signal'], 'search');
    const { k, ids, query: vector } = readSearch(runtime, query, options);
    const effort = options.effort ?? 1;
    if (typeof effort !== 'number') invalid(`effort must be a number, not ${show(effort)}`);
    const scansAll = effort === Infinity && !ids;
    const leading = vector.shape.slice(0, -1);
    return this.#connection.run(options.signal, (scope, stop) => {
      const job = scope.hold(
        abi.job_search_index(
          this.#handle,
          scope.handle(vector),
          scope.handle(ids),
          BigInt(k),
          effort,
          supplier.slabBytes(true),
        ),
        abi.job_release,
      );
      let left = supplier.maxRequests;
      const supply = (round: Round): Promise<void> => {
        const reads = left && Number(abi.index_round_reads(job, BigInt(left)));
        if (left && reads) left = Math.max(left - reads, 1);
        return scansAll
          ? supplier.stream(round, stop, undefined, reads)
          : supplier.rows(round, stop, reads);
      };
      const finish = () =>
        this.#hits(runtime.created(abi.job_finish(job, 0), supplier.name), leading);
      return runJob(runtime, job, supply, finish);
    });
  }

  /** Fails the searches under way, and frees the index. */
  close(): Promise<void> {
    return this.#connection.close();
  }

  declare [Symbol.asyncDispose]: () => Promise<void>;

  #hits(found: Address, leading: number[]): IndexHits {
    const { runtime } = this.#connection;
    const [count, ids, scores, ends, text] = [0, 1, 2, 3, 4].map((field) =>
      runtime.int64At(found + 8 * field),
    );
    const hits: IndexHits = {
      ids: {
        dtype: 'int32',
        shape: [...leading, count],
        data: runtime.view(Int32Array, ids, count).slice(),
      },
      scores: {
        dtype: 'float32',
        shape: [...leading, count],
        data: runtime.view(Float32Array, scores, count).slice(),
      },
    };
    if (this.#hasRecords)
      hits.records = readRecords(runtime, text, runtime.view(Int32Array, ends, count));
    return hits;
  }
}

VectorIndex.prototype[ASYNC_DISPOSE] = VectorIndex.prototype.close;
