// A model whose table stays in its file.

import { knownOptions } from '../core/options.js';
import { ASYNC_DISPOSE } from '../core/tensors/resident.js';
import type { Tensor } from '../core/types.js';
import { invalid } from '../errors.js';
import type { TensorFile } from '../files/file.js';
import type { AbortOption } from '../files/sources/abort.js';
import { type Encoder, textList } from './encoder.js';
import type { TokenBags } from './tokenizer.js';

/** What `openStaticEmbedding` gives. Calls may overlap. */
export class StaticEmbeddingFile {
  /** The length of a vector. */
  readonly dim: number;
  /** The metadata of model.safetensors. */
  readonly metadata: TensorFile['metadata'];
  readonly #file: TensorFile;
  #encoder: Encoder | undefined;

  /** @internal Takes over the file. */
  constructor(encoder: Encoder, file: TensorFile) {
    this.dim = encoder.dim;
    this.metadata = file.metadata;
    this.#file = file;
    this.#encoder = encoder;
  }

  /** Gives `[texts.length, dim]` for an array, and `[dim]` for one string. It reads only their tokens' rows. */
  async encode(
    texts: string | readonly string[],
    options?: AbortOption,
  ): Promise<Tensor<'float32'>> {
    const { signal } = knownOptions(options, ['signal'], 'encode') as AbortOption;
    const encoder = this.#opened();
    const result = encoder.newResult(texts);
    // One call takes all the texts, so that it reads each row once and keeps to `maxRequests`.
    const bags = encoder.bags(textList(texts), result.data);
    await this.#file.embeddingBag(encoder.table, bags.ids, { ...bags.options, signal });
    bags.finish();
    return result;
  }

  /** Gives the token ids whose rows `encode` averages. */
  tokenize(texts: string | readonly string[]): TokenBags {
    return this.#opened().tokenize(textList(texts));
  }

  /** Fails the calls under way, and closes the file. */
  close(): Promise<void> {
    this.#encoder = undefined;
    return this.#file.close();
  }

  declare [Symbol.asyncDispose]: () => Promise<void>;

  #opened(): Encoder {
    return this.#encoder ?? invalid('this model is closed');
  }
}

StaticEmbeddingFile.prototype[ASYNC_DISPOSE] = StaticEmbeddingFile.prototype.close;
