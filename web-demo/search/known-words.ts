// Which words of a text a model knows. It leaves the others out of the text's vector.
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
