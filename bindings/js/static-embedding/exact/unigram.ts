// Unigram's search for the best tokens, with ties broken as Python's tokenizers break them.
//
// model2vec scores a token by its length, so many words have two best spellings, and rounding picks
// one. The library adds the same scores but compares them a step later, and at times picks the other.

/** The fields of the library's Unigram model that are used. */
export interface UnigramModel {
  trie: { common_prefix_search(characters: string[], start: number): Iterable<string> };
  tokens_to_ids: Map<string, number>;
  scores: number[];
  unk_score: number;
  fuse_unk: boolean;
  encode(pieces: string[]): string[];
}

/** For each end of a token, where the last token of the best path to it starts. */
function bestStarts(model: UnigramModel, characters: string[]): number[] {
  const best = new Array<number>(characters.length + 1).fill(-Infinity);
  const starts = new Array<number>(characters.length + 1).fill(0);
  const offer = (start: number, end: number, score: number): void => {
    if (best[start] + score <= best[end]) return;
    best[end] = best[start] + score;
    starts[end] = start;
  };
  best[0] = 0;
  for (let start = 0; start < characters.length; start++) {
    let end = start;
    let units = 0;
    for (const token of model.trie.common_prefix_search(characters, start)) {
      while (units < token.length) units += characters[end++].length;
      offer(start, end, model.scores[model.tokens_to_ids.get(token) as number]);
    }
    if (!model.tokens_to_ids.has(characters[start])) offer(start, start + 1, model.unk_score);
  }
  return starts;
}

function bestTokens(model: UnigramModel, piece: string): string[] {
  const characters = [...piece];
  const starts = bestStarts(model, characters);
  const tokens: string[] = [];
  let beforeUnknown = false;
  for (let end = characters.length; end > 0; end = starts[end]) {
    const token = characters.slice(starts[end], end).join('');
    const unknown = !model.tokens_to_ids.has(token);
    // A run of unknown characters is one token.
    tokens.push(unknown && beforeUnknown ? token + tokens.pop() : token);
    beforeUnknown = unknown;
  }
  return tokens.reverse();
}

export function useExactSearch(model: UnigramModel): void {
  model.fuse_unk = false;
  model.encode = (pieces) => pieces.flatMap((piece) => bestTokens(model, piece));
}
