import type { Indices, OwnedTensor, Quant } from '../core/types.js';

export interface NearestOptions {
  /** How many rows to find for each query. The default is 10. */
  k?: number | undefined;
  /**
   * `'l2'` is the squared distance; `'hamming'` is for packed bits. The default is `'cosine'`, but a
   * uint8 query without `quant` has no default.
   */
  metric?: 'cosine' | 'dot' | 'l2' | 'hamming' | undefined;
  /** The only rows to score, as a list. */
  ids?: Indices | undefined;
}

/** Both are `[k]` for one query and `[queries, k]` for several, best first. */
export interface Nearest {
  ids: OwnedTensor<'int32'>;
  scores: OwnedTensor<'float32'>;
}

type Blocks = 'q8_0' | `q${4 | 5}_${0 | 1}`;
export type QuantizeDType =
  'int8' | 'int4' | Blocks | `rowwise${4 | 8}` | 'float32' | 'float16' | 'bfloat16' | 'bits';

export interface QuantizeOptions<D extends QuantizeDType = QuantizeDType> {
  /** `'bits'` gives uint8, with a bit for each value above 0. */
  dtype: D;
  /** For int8 and int4: how many columns share a scale. By default a whole row does. */
  blockSize?: number | undefined;
}

export type Quantized<D extends QuantizeDType> = D extends 'int8' | 'int4'
  ? OwnedTensor<D> & { quant: Quant }
  : OwnedTensor<D extends 'bits' ? 'uint8' : D>;
