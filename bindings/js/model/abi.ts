// The folding module's exports (see src/abi/model), and how values go into it and come out.

import { typedArrayName } from '../core/dtypes.js';
import { describe } from '../core/tensors/describe.js';
import { upload } from '../core/tensors/upload.js';
import type { Address, Handle, Status, TensorAbi } from '../core/wasm/abi.js';
import type { Runtime } from '../core/wasm/runtime.js';
import { allocated, invalid, show } from '../errors.js';

export interface FoldAbi extends TensorAbi {
  fold_pin(name: Handle, value: Handle, untyped: number): Status;
  fold(model: Handle, allowGrowth: number): Status;
  fold_model(): Address;
  fold_model_bytes(): number;
  fold_entry_count(): number;
  fold_entry_subgraph(index: number): number;
  fold_entry_position(index: number): number;
  fold_entry_kind(index: number): Address;
  fold_entry_result(index: number): Address;
  fold_entry_reason(index: number): Address;
  split_choose(name: Handle): Status;
  split(model: Handle, minBytes: bigint, onlyChosen: number): Status;
  split_model(): Address;
  split_model_bytes(): number;
  split_next_table(previous: Handle): Handle;
  split_table_name(table: Handle): Address;
  split_table_reason(table: Handle): Address;
  split_table_tensor(table: Handle): Handle;
  split_table_min_max(table: Handle): Address;
  split_next_input(table: Handle, previous: Handle): Handle;
  split_input_ids(input: Handle): Address;
  split_input_name(input: Handle): Address;
}

/** `kinds` completes "the bytes of". */
export function modelBytes(model: unknown, kinds: string): Uint8Array {
  // A detached buffer has no bytes, and cannot be viewed.
  if (show(model) === 'ArrayBuffer') {
    return new Uint8Array((model as ArrayBuffer).byteLength ? (model as ArrayBuffer) : []);
  }
  if (typedArrayName(model) === 'Uint8Array') return model as Uint8Array;
  return invalid(`the model must be the bytes of ${kinds} file, not ${show(model)}`);
}

export function put(runtime: Runtime, tensor: unknown, subject: string): Handle {
  return upload(runtime, describe(runtime, tensor, subject)).handle;
}

export function putName(runtime: Runtime, name: string): Handle {
  return put(runtime, new TextEncoder().encode(`${name}\0`), show(name));
}

export function copyOut(runtime: Runtime, at: Address, length: number): Uint8Array<ArrayBuffer> {
  return allocated(Uint8Array, runtime.view(Uint8Array, at, length));
}
