// What a model leaves out of a text's vector: unknown words, and all that is past its length.
import type { StaticEmbedding } from 'wasm-gather/static-embedding';

/** A private character. Of an unknown word, some tokenizers keep the mark that starts a word. */
const NO_WORD = '\u{F0000}';

export interface Piece {
  text: string;
  unknown: boolean;
}

/** The text in pieces, of which every second one is a word. */
export function markWords(model: StaticEmbedding, text: string): Piece[] {
  const pieces = text.split(/([\p{L}\p{N}\p{M}]+|\p{Extended_Pictographic})/u);
  const { ids, offsets } = model.tokenize([...pieces, NO_WORD]);
  const tokensOf = (i: number) => ids.subarray(offsets[i], offsets[i + 1]).join();
  const unknown = ['', tokensOf(pieces.length)];
  return pieces.map((piece, i) => ({
    text: piece,
    unknown: i % 2 === 1 && unknown.includes(tokensOf(i)),
  }));
}

/** No model stops reading sooner, so shorter texts need no test. */
const MIN_CUT_CHARACTERS = 64;

/** The texts of which a model ignores a part: it takes no more tokens of one that is said twice. */
export function cutTexts(model: StaticEmbedding, texts: string[]): string[] {
  const long = texts.filter((text) => text.length >= MIN_CUT_CHARACTERS);
  const once = model.tokenize(long).offsets;
  const twice = model.tokenize(long.map((text) => `${text} ${text}`)).offsets;
  return long.filter((_, i) => {
    const tokens = once[i + 1] - once[i];
    return tokens > 0 && tokens === twice[i + 1] - twice[i];
  });
}
