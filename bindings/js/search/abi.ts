// The exports of src/abi/search, as docs/abi.md describes them.
import type { CoreAbi, Handle, Status } from '../core/wasm/abi.js';

export interface SearchAbi extends CoreAbi {
  search_new(table: Handle, query: Handle, ids: Handle, metric: number, k: bigint): Handle;
  job_search(search: Handle, table: Handle, slabBytes: bigint): Handle;
  search_progress(search: Handle): Status;
  search_run(search: Handle, table: Handle): Status;
  search_ids(search: Handle): Handle;
  search_scores(search: Handle): Handle;
  search_release(search: Handle): void;
  quantize(table: Handle, dtype: number, blockSize: bigint): Handle;
}

/** By their numbers in the ABI. */
export const METRICS = ['cosine', 'dot', 'l2', 'hamming'];
