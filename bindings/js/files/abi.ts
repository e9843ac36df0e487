// The exports for files, their jobs and saving, as docs/abi.md describes them.

import { describe } from '../core/tensors/describe.js';
import type { Scope } from '../core/tensors/upload.js';
import type { Address, Handle, Status } from '../core/wasm/abi.js';
import type { Runtime } from '../core/wasm/runtime.js';
import type { IndexAbi } from '../index/abi.js';
import type { SearchAbi } from '../search/abi.js';

export interface FileAbi extends SearchAbi, IndexAbi {
  io_buffer(): Address;
  file_new(size: bigint, name: Handle): Handle;
  file_declare(file: Handle, json: Handle): Status;
  file_format(file: Handle): Address;
  file_size(file: Handle): bigint;
  file_part(file: Handle, part: number): Address;
  file_metadata(file: Handle): Address;
  file_tensor_count(file: Handle): number;
  file_tensor(file: Handle, position: number): Handle;
  file_find(file: Handle, name: Handle): Handle;
  file_release(file: Handle): void;
  tensor_name(descriptor: Handle): Address;
  tensor_name_bytes(descriptor: Handle): number;
  tensor_unsupported(descriptor: Handle): Address;
  tensor_min(descriptor: Handle): number;
  tensor_max(descriptor: Handle): number;
  job_open(file: Handle): Handle;
  job_load(descriptor: Handle): Handle;
  job_defer(job: Handle, first: number, count: number): Status;
  job_reads(job: Handle, maxBytes: bigint, maxReads: bigint): Address;
  save_new(count: number): Handle;
  save_add(
    layout: Handle,
    name: Handle,
    tensor: Handle,
    extras: number,
    min: number,
    max: number,
  ): Status;
  save_metadata(layout: Handle, json: Handle): Status;
  save_header(layout: Handle, format: Handle): Address;
  save_places(layout: Handle, position: number): Status;
  save_release(layout: Handle): void;
}

export type FileRuntime = Runtime<FileAbi>;

/** The int64 values that the latest call left in the I/O buffer. */
export function ioNumbers(runtime: FileRuntime, count: number): number[] {
  return Array.from(runtime.view(BigInt64Array, runtime.abi.io_buffer(), count), Number);
}

/** Text as the exports take it: a uint8 tensor of UTF-8. */
export function textHandle(runtime: FileRuntime, scope: Scope, text: string): Handle {
  return scope.handle(describe(runtime, new TextEncoder().encode(text), 'name'));
}
