// The seam to @huggingface/tokenizers: a text's ids, exactly as Python's tokenizers gives them.
// Every correction to the library is in this folder, and only this file is imported from outside.
import { stepsOf, type TokenizerJson } from '../tokenizer-json.js';
import { addedTokenSplitter } from './added-tokens.js';
import { Library, type Model } from './library.js';
import { type Normalize, normalizerOf } from './normalizers.js';
import { type PreTokenize, preTokenizerOf } from './pre-tokenizers.js';
import { JOINED_SPACE } from './precompiled.js';
import { type UnigramModel, useExactSearch } from './unigram.js';

export { Library };

/** The id of what is unknown to a tokenizer that has no unknown token. */
const NO_ID = -1;

const byteToken = (byte: number): string =>
  `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;

function modelOf({ model: json }: TokenizerJson, library: Library): Model {
  if (!json) throw new Error('it has no model');
  if (json.merges && json.continuing_subword_prefix) {
    throw new Error('BPE with a continuing_subword_prefix is not supported');
  }
  const model = library.model(json);
  if ('trie' in model) useExactSearch(model as unknown as UnigramModel);
  return model;
}

export class ExactTokenizer {
  readonly normalize: Normalize;
  /** The id of the unknown token. */
  readonly unknown: number;
  readonly #model: Model;
  readonly #added: [content: string, id: number][];
  readonly #splitRaw: ReturnType<typeof addedTokenSplitter>;
  readonly #splitNormalized: ReturnType<typeof addedTokenSplitter>;
  readonly #preTokenize: PreTokenize;
  readonly #byteFallback: boolean;
  readonly #readsGraphemes: boolean;

  constructor(library: Library, json: TokenizerJson) {
    const added = json.added_tokens ?? [];
    this.#model = modelOf(json, library);
    this.normalize = normalizerOf(json, library);
    this.unknown = this.#model.unk_token_id ?? NO_ID;
    this.#added = added.map(({ content, id }) => [content, id]);
    this.#splitRaw = addedTokenSplitter(added.filter((token) => !token.normalized));
    this.#splitNormalized = addedTokenSplitter(
      added
        .filter((token) => token.normalized)
        .map((token) => ({ ...token, content: this.normalize(token.content) })),
    );
    this.#preTokenize = preTokenizerOf(json, library);
    this.#byteFallback = json.model.byte_fallback ?? false;
    this.#readsGraphemes = stepsOf(json.normalizer).some(({ type }) => type === 'Precompiled');
  }

  /** Whether a space in this text may be normalised together with what follows it. */
  joinsSpace(text: string): boolean {
    return this.#readsGraphemes && JOINED_SPACE.test(text);
  }

  /** The id of every token, added ones included. */
  vocabulary(): Map<string, number> {
    return new Map([...this.#model.tokens_to_ids, ...this.#added]);
  }

  /** Adds no special tokens. */
  encode(text: string): number[] {
    return this.#splitRaw(text)
      .flatMap((part) =>
        typeof part === 'string' ? this.#splitNormalized(this.normalize(part)) : part,
      )
      .flatMap((part, i) => {
        if (typeof part === 'number') return part;
        return part ? this.encodePieces(this.#preTokenize(part, i === 0)) : [];
      });
  }

  idOf(token: string): number | undefined {
    return this.#model.tokens_to_ids.get(token);
  }

  /** The last step of `encode`. */
  encodePieces(pieces: string[]): number[] {
    const ids = this.#model.tokens_to_ids;
    const found: number[] = [];
    for (const token of this.#model(pieces)) {
      const id = ids.get(token);
      if (id !== undefined) found.push(id);
      else for (const byte of this.#spell(token)) found.push(byte);
    }
    return found;
  }

  /** The library leaves Unigram's byte fallback undone. */
  #spell(unknown: string): number[] {
    if (!this.#byteFallback) return [this.unknown];
    const bytes = [...new TextEncoder().encode(unknown)];
    const ids = bytes.map((byte) => this.#model.tokens_to_ids.get(byteToken(byte)));
    return ids.every((id) => id !== undefined) ? ids : [this.unknown];
  }
}
