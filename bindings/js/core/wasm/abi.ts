// The exports of the wasm modules, as docs/abi.md describes them. Addresses above 2 GiB arrive
// negative: they can be passed back as they are, but need `>>> 0` to index memory.

export type Address = number;
export type Handle = number;
export type Status = number;

/** What the library and the folding module both export. */
export interface TensorAbi {
  memory: WebAssembly.Memory;
  _initialize(): void;
  memory_used(): number;
  error_status(): Status;
  error_message(): Address;
  dtype_name(dtype: number): Address;
  shape_buffer(): Address;
  bytes_needed(dtype: number, rank: number): bigint;
  tensor_new(dtype: number, rank: number): Handle;
  tensor_outline(dtype: number, rank: number): Handle;
  tensor_quantize(
    tensor: Handle,
    form: number,
    axis: number,
    blockSize: bigint,
    extras: number,
  ): Status;
  tensor_reshape(tensor: Handle, rank: number): Status;
  tensor_retain(tensor: Handle): void;
  tensor_release(tensor: Handle): void;
  tensor_dtype(tensor: Handle): number;
  tensor_rank(tensor: Handle): number;
  tensor_shape(tensor: Handle): Address;
  tensor_data(tensor: Handle): Address;
  tensor_bytes(tensor: Handle): number;
  tensor_quant_form(tensor: Handle): number;
  tensor_quant_axis(tensor: Handle): number;
  tensor_block_size(tensor: Handle): bigint;
  tensor_scale_count(tensor: Handle): number;
  tensor_scales(tensor: Handle): Address;
  tensor_zero_points(tensor: Handle): Address;
  tensor_biases(tensor: Handle): Address;
}

export interface CoreAbi extends TensorAbi {
  plan_gather(
    params: Handle,
    indices: Handle,
    flags: number,
    axis: number,
    batchDims: number,
  ): Handle;
  plan_gather_nd(params: Handle, indices: Handle, flags: number, batchDims: number): Handle;
  plan_gather_elements(params: Handle, indices: Handle, flags: number, axis: number): Handle;
  plan_nnapi_gather(params: Handle, indices: Handle, axis: number): Handle;
  plan_stablehlo_gather(
    params: Handle,
    indices: Handle,
    indexVectorDim: number,
    ...lists: Handle[]
  ): Handle;
  plan_embedding_lookup(table: Handle, ids: Handle, flags: number): Handle;
  plan_embedding_bag(
    table: Handle,
    ids: Handle,
    flags: number,
    mode: number,
    paddingIndex: bigint,
    offsets: Handle,
    weights: Handle,
  ): Handle;
  plan_output(plan: Handle): Handle;
  plan_min_api_level(plan: Handle): number;
  plan_prefers_bypass(plan: Handle): number;
  plan_new_result(plan: Handle): Handle;
  plan_check(plan: Handle, indices: Handle, offsets: Handle): Status;
  plan_run(plan: Handle, out: Handle, indices: Handle, offsets: Handle, weights: Handle): Status;
  plan_release(plan: Handle): void;
  job_lookup(plan: Handle, indices: Handle, offsets: Handle, weights: Handle): Handle;
  job_bypass(job: Handle): number;
  job_next(job: Handle): Address;
  job_supply(job: Handle, first: number, count: number): Status;
  job_finish(job: Handle, out: Handle): Handle;
  job_release(job: Handle): void;
}

export const MAX_RANK = 8;
export const MAX_BYTES = 2 ** 31 - 1;

/** By status, from 1. */
export const ERROR_CODES = [
  'INDEX_OUT_OF_BOUNDS',
  'INVALID_ARGUMENT',
  'UNSUPPORTED_TYPE',
  'OUT_OF_MEMORY',
  'BAD_FILE',
  'IO_ERROR',
] as const;

export const QUANT_PER_TENSOR = 1;
export const QUANT_PER_AXIS = 2;
export const QUANT_BLOCKED = 3;

/** The arrays that may stand beside a tensor's scales. */
export const ZERO_POINTS = 1;
export const BIASES = 2;

export const OUT_OF_BOUNDS_POLICIES = ['error', 'clamp', 'zero'];
export const BAG_MODES = ['mean', 'sum', 'max'];

export const WRAP_NEGATIVE = 1 << 2;
export const RAW_ROWS = 1 << 3;
export const INCLUDE_LAST_OFFSET = 1 << 4;
export const NORMALIZE = 1 << 5;
export const HAS_PADDING = 1 << 6;
