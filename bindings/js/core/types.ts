// The types of arguments and results.
import type { DataOf, DType, DTypeOfArray, FloatLike, OwnedData } from './dtypes.js';

/** A stored value q decodes to `(q - zeroPoint) * scale + bias`. */
export interface Quant {
  /** One number for the tensor, or an array: one for each position on `axis`, or for each block. */
  scale: number | Float32Array;
  zeroPoint?: number | Int32Array;
  bias?: number | Float32Array;
  axis?: number;
  blockSize?: number;
  /** `min` and `max` are only carried along. */
  min?: number;
  max?: number;
}

/** A row-major tensor in JavaScript's own memory. */
export interface Tensor<D extends DType = DType, Data = DataOf<D>> {
  dtype: D;
  shape: number[];
  data: Data;
  quant?: Quant;
}

/** A tensor without its data. */
export interface Descriptor {
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly quant?: Quant | undefined;
}

/** A result: its buffer is its own, and can be transferred. */
export type OwnedTensor<D extends DType> = Tensor<D, OwnedData<D>>;

/** A tensor as an argument. `type` and `dims` are ONNX Runtime's names for `dtype` and `shape`. */
export interface TensorFields {
  readonly dtype?: DType;
  readonly type?: string;
  readonly shape?: readonly number[];
  readonly dims?: readonly number[];
  readonly data: ArrayLike<unknown>;
  readonly quant?: Quant | undefined;
}

type TypedArray = ArrayBufferView & ArrayLike<number | bigint>;

/** A plain tensor, a resident one, or a bare typed array, which is 1-D. */
export type TensorLike = TensorFields | TypedArray;

/** Equally long rows. Typed arrays of one kind keep their dtype, and numbers become float32. */
export type Rows = readonly (readonly number[] | TypedArray)[];

export type Table = TensorLike | Rows;

export type NestedNumbers = number | bigint | TypedArray | readonly NestedNumbers[];
export type Indices = TensorLike | NestedNumbers;

type Known<D> = [D] extends [never] ? DType : D;

type DTypeOfRow<Row> = Row extends readonly number[] ? 'float32' : Known<DTypeOfArray<Row>>;

/** The dtype of an argument, as far as its type tells. */
export type DTypeOf<T> = T extends readonly (infer Row)[]
  ? DTypeOfRow<Row>
  : T extends { dtype: infer D extends DType }
    ? D
    : T extends { type: infer D }
      ? Known<string extends D ? never : Extract<D, DType>>
      : 'dtype' extends keyof T
        ? DType
        : Known<DTypeOfArray<T extends { data: infer A } ? A : T>>;

/** What a copy of tensor `T` is sure to have. */
export type QuantOf<T> = T extends { quant: Quant } ? { readonly quant: Quant } : unknown;

type Decoded<T> = T extends { quant: Quant }
  ? 'float32'
  : DTypeOf<T> extends FloatLike
    ? 'float32'
    : 'quant' extends keyof T
      ? 'float32' | DTypeOf<T>
      : DTypeOf<T>;

/** The dtype of a lookup in table `T` with options `O`. */
export type LookupDType<T, O> = O extends { dequantize: false }
  ? DTypeOf<T>
  : O extends { dequantize: true }
    ? Decoded<T>
    : O extends { dequantize: boolean }
      ? Decoded<T> | DTypeOf<T>
      : Decoded<T>;

export interface IndexPolicy {
  /** Adds the axis length to a negative index, once. */
  wrapNegative?: boolean;
  /** What an index that is still outside its axis gives. The default is `'error'`. */
  outOfBounds?: 'error' | 'clamp' | 'zero';
}

export interface GatherOptions extends IndexPolicy {
  axis?: number;
  batchDims?: number;
}

export interface GatherNDOptions extends IndexPolicy {
  batchDims?: number;
}

export interface GatherElementsOptions extends IndexPolicy {
  axis?: number;
}

export interface StablehloGatherOptions {
  sliceSizes: readonly number[];
  /** The default is 0, and that of each list below is `[]`, as in StableHLO's text. */
  indexVectorDim?: number;
  offsetDims?: readonly number[];
  collapsedSliceDims?: readonly number[];
  startIndexMap?: readonly number[];
  operandBatchingDims?: readonly number[];
  startIndicesBatchingDims?: readonly number[];
  /** A hint that changes nothing here. */
  indicesAreSorted?: boolean;
}

export interface NnapiGatherOptions {
  axis?: number;
}

export interface EmbeddingLookupOptions extends IndexPolicy {
  /** Gives quantised, float16 and bfloat16 rows as float32. The default is true. */
  dequantize?: boolean;
}

/** What a bag takes besides its ids. */
export interface BagInputs {
  /** Where each bag starts in 1-D ids. Without it, ids are `[bags, length]` or ragged arrays. */
  offsets?: Indices;
  /** A factor for each id, with mode `'sum'`. */
  weights?: TensorLike | NestedNumbers;
}

export interface EmbeddingBagOptions extends IndexPolicy, BagInputs {
  /** The offsets end with the number of ids. */
  includeLastOffset?: boolean;
  /** The default is `'mean'`. */
  mode?: 'mean' | 'sum' | 'max';
  /** A row that bags leave out. A negative one counts from the end. */
  paddingIndex?: number;
  /** Scales each result row to unit L2 length. */
  normalize?: boolean;
}

export interface OperationOptions {
  gather: GatherOptions;
  gatherND: GatherNDOptions;
  gatherElements: GatherElementsOptions;
  stablehloGather: StablehloGatherOptions;
  nnapiGather: NnapiGatherOptions;
  embeddingLookup: EmbeddingLookupOptions;
  embeddingBag: EmbeddingBagOptions;
}

export type OperationName = keyof OperationOptions;

export interface OutOption {
  /** A tensor of exactly the result's dtype and shape, to fill and return. */
  out?: TensorLike;
}

/** `out` if options `O` have one, else a new plain tensor. */
export type Result<D extends DType, O> = O extends { out: infer Out } ? Out : OwnedTensor<D>;
