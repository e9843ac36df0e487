// The exports of src/abi/search/index.c, as docs/abi.md describes them.
import type { Address, Handle, Status } from '../core/wasm/abi.js';

export interface IndexAbi {
  job_build_index(
    table: Handle,
    metric: number,
    text: Handle,
    ends: Handle,
    metadata: Handle,
  ): Handle;
  build_writes(job: Handle): Address;
  build_file_bytes(job: Handle): bigint;
  build_progress(job: Handle): number;
  job_open_index(file: Handle): Handle;
  index_describe(index: Handle): Status;
  job_search_index(
    index: Handle,
    query: Handle,
    ids: Handle,
    k: bigint,
    effort: number,
    roundBytes: bigint,
  ): Handle;
  index_round_reads(job: Handle, reads: bigint): bigint;
}
