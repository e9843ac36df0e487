// A model whose table is in memory.

import { DISPOSE, type ResidentTensor } from '../core/tensors/resident.js';
import type { Tensor } from '../core/types.js';
import { invalid } from '../errors.js';
import type { WasmGather } from '../instance.js';
import { type Encoder, textList } from './encoder.js';
import type { TokenBags } from './tokenizer.js';

/** Linear memory never shrinks, so it holds the vectors of only this many texts at a time. */
const BATCH_SIZE = 256;

/** What `loadStaticEmbedding` gives. */
export class StaticEmbedding {
  /** The length of a vector. */
  readonly dim: number;
  readonly #wg: WasmGather;
  readonly #table: ResidentTensor;
  #encoder: Encoder | undefined;

  /** @internal Takes over the table. */
  constructor(wg: WasmGather, encoder: Encoder, table: ResidentTensor) {
    this.dim = encoder.dim;
    this.#wg = wg;
    this.#table = table;
    this.#encoder = encoder;
  }

  /** Gives `[texts.length, dim]` for an array, and `[dim]` for one string. */
  encode(texts: string | readonly string[]): Tensor<'float32'> {
    const encoder = this.#loaded();
    const { dim } = this;
    const list = textList(texts);
    const result = encoder.newResult(texts);
    for (let first = 0; first < list.length; first += BATCH_SIZE) {
      const batch = list.slice(first, first + BATCH_SIZE);
      const vectors = result.data.subarray(first * dim, (first + batch.length) * dim);
      const { ids, options, finish } = encoder.bags(batch, vectors);
      this.#wg.embeddingBag(this.#table, ids, options);
      finish();
    }
    return result;
  }

  /** Gives the token ids whose rows `encode` averages. */
  tokenize(texts: string | readonly string[]): TokenBags {
    return this.#loaded().tokenize(textList(texts));
  }

  /** Frees the table. A second call does nothing. */
  dispose(): void {
    this.#table.dispose();
    this.#encoder = undefined;
  }

  declare [Symbol.dispose]: () => void;

  #loaded(): Encoder {
    return this.#encoder ?? invalid('this model has been disposed');
  }
}

StaticEmbedding.prototype[DISPOSE] = StaticEmbedding.prototype.dispose;
