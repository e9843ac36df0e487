// A loaded model: each text is one bag of token ids.

import { DISPOSE, type ResidentTensor } from '../core/tensors/resident.js';
import type { Tensor } from '../core/types.js';
import { allocated, invalid, show } from '../errors.js';
import type { WasmGather } from '../instance.js';
import type { Settings } from './settings.js';
import type { TokenBags } from './tokenizer.js';

interface Parts {
  tokenize(texts: string[]): TokenBags;
  table: ResidentTensor;
  settings: Settings;
  /** The row of each token, where tokens share rows. */
  mapping: Int32Array | undefined;
  weights: Float32Array | undefined;
}

/** Linear memory never shrinks, so it holds the vectors of only this many texts at a time. */
const BATCH_SIZE = 256;

function textList(given: unknown): string[] {
  if (typeof given === 'string') return [given];
  if (!Array.isArray(given)) invalid(`texts must be a string or an array, not ${show(given)}`);
  const wrong = given.findIndex((text) => typeof text !== 'string');
  return wrong < 0 ? given : invalid(`texts[${wrong}] is ${show(given[wrong])}, not a string`);
}

/** A weighted mean divides by the count of tokens, not by the sum of their weights. */
function meanFactors(weights: Float32Array, { ids, offsets }: TokenBags): Float32Array {
  const factors = new Float32Array(ids.length);
  for (let bag = 1; bag < offsets.length; bag++) {
    const count = offsets[bag] - offsets[bag - 1];
    for (let i = offsets[bag - 1]; i < offsets[bag]; i++) factors[i] = weights[ids[i]] / count;
  }
  return factors;
}

const zeros = (length: number) => allocated(Float32Array, length);

/** What `loadStaticEmbedding` gives. */
export class StaticEmbedding {
  /** The length of a vector. */
  readonly dim: number;
  readonly #wg: WasmGather;
  #parts: Parts | undefined;

  /** @internal Takes over the table. */
  constructor(wg: WasmGather, parts: Parts) {
    this.dim = Math.min(parts.table.shape[1], parts.settings.maxDim);
    this.#wg = wg;
    this.#parts = parts;
  }

  /** Gives `[texts.length, dim]` for an array, and `[dim]` for one string. */
  encode(texts: string | readonly string[]): Tensor<'float32'> {
    const { tokenize } = this.#loaded();
    const { dim } = this;
    const list = textList(texts);
    const data = zeros(list.length * dim);
    for (let first = 0; first < list.length; first += BATCH_SIZE) {
      const batch = list.slice(first, first + BATCH_SIZE);
      this.#pool(tokenize(batch), data.subarray(first * dim, (first + batch.length) * dim));
    }
    return { dtype: 'float32', shape: list === texts ? [list.length, dim] : [dim], data };
  }

  /** Gives the token ids whose rows `encode` averages. */
  tokenize(texts: string | readonly string[]): TokenBags {
    return this.#loaded().tokenize(textList(texts));
  }

  /** Frees the table. A second call does nothing. */
  dispose(): void {
    this.#parts?.table.dispose();
    this.#parts = undefined;
  }

  declare [Symbol.dispose]: () => void;

  #loaded(): Parts {
    return this.#parts ?? invalid('this model has been disposed');
  }

  #pool(bags: TokenBags, data: Float32Array): void {
    const { table, settings, mapping, weights } = this.#loaded();
    const { ids, offsets } = bags;
    const { dim } = this;
    const [count, width] = [offsets.length - 1, table.shape[1]];
    const whole = width === dim ? data : zeros(count * width);
    this.#wg.embeddingBag(table, mapping ? ids.map((id) => mapping[id]) : ids, {
      ...(weights ? { mode: 'sum', weights: meanFactors(weights, bags) } : { mode: 'mean' }),
      offsets,
      includeLastOffset: true,
      normalize: settings.normalize,
      out: { shape: [count, width], data: whole },
    });
    if (whole === data) return;
    for (let i = 0; i < count; i++) data.set(whole.subarray(i * width, i * width + dim), i * dim);
  }
}

StaticEmbedding.prototype[DISPOSE] = StaticEmbedding.prototype.dispose;
