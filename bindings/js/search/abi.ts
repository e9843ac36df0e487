// The exports of src/abi/search.c and quantize.c, as docs/abi.md describes them.
import type { Handle, PlanAbi, Status } from '../wasm/abi.js';

export interface SearchAbi extends PlanAbi {
  search_new(table: Handle, query: Handle, ids: Handle, metric: number, k: bigint): Handle;
  search_rows(search: Handle): Handle;
  search_run(search: Handle, table: Handle): Status;
  search_ids(search: Handle): Handle;
  search_scores(search: Handle): Handle;
  search_release(search: Handle): void;
  quantize(table: Handle, dtype: number, blockSize: bigint): Handle;
}

/** By their numbers in the ABI. */
export const METRICS = ['cosine', 'dot', 'l2', 'hamming'];
