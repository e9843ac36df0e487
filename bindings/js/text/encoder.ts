// All of a model but its table: it turns each text into one bag of the table's rows.

import type { EmbeddingBagOptions, OutOption, Tensor } from '../core/types.js';
import { allocated, invalid, show } from '../errors.js';
import type { Settings } from './settings.js';
import type { TokenBags } from './tokenizer.js';

interface Parts {
  tokenize(texts: string[]): TokenBags;
  settings: Settings;
  /** The table's width. */
  width: number;
  /** The row of each token, where tokens share rows. */
  mapping: Int32Array | undefined;
  weights: Float32Array | undefined;
}

/** @internal */
export function textList(given: unknown): string[] {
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

/** @internal */
export class Encoder {
  readonly dim: number;
  /** The table's name in model.safetensors. */
  readonly table: string;
  readonly tokenize: Parts['tokenize'];
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.dim = Math.min(parts.width, parts.settings.maxDim);
    this.table = parts.settings.table;
    this.tokenize = parts.tokenize;
    this.#parts = parts;
  }

  /** Gives zeros in the shape of the texts' vectors. */
  newResult(texts: unknown): Tensor<'float32'> {
    const { dim } = this;
    const { length } = textList(texts);
    const shape = typeof texts === 'string' ? [dim] : [length, dim];
    return { dtype: 'float32', shape, data: allocated(Float32Array, length * dim) };
  }

  /** Gives the arguments of the `embeddingBag` for these texts. `finish` then completes `vectors`. */
  bags(texts: string[], vectors: Float32Array) {
    const { settings, width, mapping, weights } = this.#parts;
    const { dim } = this;
    const count = texts.length;
    const tokens = this.tokenize(texts);
    const pooled = width === dim ? vectors : allocated(Float32Array, count * width);
    const options: EmbeddingBagOptions & OutOption = {
      ...(weights ? { mode: 'sum', weights: meanFactors(weights, tokens) } : { mode: 'mean' }),
      offsets: tokens.offsets,
      includeLastOffset: true,
      normalize: settings.normalize,
      out: { shape: [count, width], data: pooled },
    };
    const finish = (): void => {
      if (pooled === vectors) return;
      for (let i = 0; i < count; i++) {
        vectors.set(pooled.subarray(i * width, i * width + dim), i * dim);
      }
    };
    return { ids: mapping ? tokens.ids.map((id) => mapping[id]) : tokens.ids, options, finish };
  }
}
