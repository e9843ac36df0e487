// The exports for files, transfers and saving, as docs/abi.md describes them.
import type { SearchAbi } from '../search/abi.js';
import { describe } from '../tensors/describe.js';
import type { Scope } from '../tensors/upload.js';
import type { Address, Handle, Status } from '../wasm/abi.js';
import type { Runtime } from '../wasm/runtime.js';

export interface FileAbi extends SearchAbi {
  io_buffer(): Address;
  file_new(size: bigint): Handle;
  file_parse(file: Handle): Status | typeof WANTS_BYTES | typeof WANTS_SIZES;
  file_follow(file: Handle, ownName: Handle): void;
  file_part(file: Handle, position: number): Address;
  file_size_part(file: Handle, position: number, size: bigint): void;
  file_declare(file: Handle, json: Handle): Status;
  file_next_wanted(file: Handle): Address;
  file_format(file: Handle): Address;
  file_entry(file: Handle, position: number): Handle;
  file_find(file: Handle, name: Handle): Handle;
  file_release(file: Handle): void;
  entry_name(entry: Handle): Address;
  entry_name_bytes(entry: Handle): number;
  entry_lacking(entry: Handle): Address;
  entry_min_max(entry: Handle): Address;
  entry_describe(entry: Handle): Handle;
  save_new(count: number): Handle;
  save_add(
    layout: Handle,
    name: Handle,
    tensor: Handle,
    extras: number,
    min: number,
    max: number,
  ): void;
  save_header(layout: Handle, format: Handle): Address;
  save_places(layout: Handle, position: number): void;
  save_release(layout: Handle): void;
  transfer_new(entry: Handle, plan: Handle, ids: Handle): Handle;
  transfer_slab(entry: Handle, search: Handle, first: bigint, maxBytes: bigint): Handle;
  search_add(search: Handle, transfer: Handle): void;
  search_finish(search: Handle): Status;
  transfer_table(transfer: Handle): Handle;
  transfer_ids(transfer: Handle): Handle;
  transfer_part(transfer: Handle, position: number): number;
  transfer_replan(transfer: Handle, asked: Handle, offsets: Handle, weights: Handle): Handle;
  transfer_plan_reads(transfer: Handle, maxReads: bigint): Status;
  transfer_next(transfer: Handle, maxBytes: number): number;
  transfer_put(transfer: Handle, offset: bigint, length: number): void;
  transfer_finish(transfer: Handle): Status;
  transfer_release(transfer: Handle): void;
}

export type FileRuntime = Runtime<FileAbi>;

export const WANTS_BYTES = -1;
export const WANTS_SIZES = -2;
export const IO_BYTES = 16 << 10;

/** The int64 values that the latest call left in the I/O buffer. */
export function ioNumbers(runtime: FileRuntime, count: number): number[] {
  return Array.from(runtime.view(BigInt64Array, runtime.abi.io_buffer(), count), Number);
}

/** Text as the exports take it: a uint8 tensor of UTF-8. */
export function textHandle(runtime: FileRuntime, scope: Scope, text: string): Handle {
  return scope.handle(describe(runtime, new TextEncoder().encode(text), 'name'));
}
