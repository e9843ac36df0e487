// Most of a tokenizer.json is the id of each token. A sorted list of the tokens, in which the id is
// the position, gzips to less than half. The model's rows are put in the same order.

export const PACKED_TOKENIZER = 'tokenizer.packed.json';

/**
 * Gives the packed file's text, and the old id of each token in the new order.
 * @param {{ model: { vocab: Record<string, number> | [string, number][] }, added_tokens?: { id: number, content: string }[] }} json
 */
export function packTokenizer(json) {
  const { vocab, ...model } = json.model;
  // A Unigram tokenizer has a list already.
  const isList = Array.isArray(vocab);
  const tokens = isList ? vocab.map(([token]) => token) : Object.keys(vocab).sort();
  const ids = tokens.map((token, position) => (isList ? position : vocab[token]));
  const added = json.added_tokens?.filter(({ content }) => !tokens.includes(content)) ?? [];
  return {
    text: JSON.stringify(isList ? json : { ...json, model, tokens }),
    oldIds: [...ids, ...added.map(({ id }) => id)],
  };
}

/**
 * Wraps `fetch`, so that it answers a request for tokenizer.json from the packed file.
 * @param {(url: string, init?: RequestInit) => Promise<Response>} fetch
 * @returns {typeof fetch}
 */
export const unpacking = (fetch) => async (url, init) => {
  if (!url.endsWith('/tokenizer.json')) return fetch(url, init);
  const response = await fetch(new URL(PACKED_TOKENIZER, url).href, init);
  if (!response.ok) return response;
  /** @type {{ model: { vocab?: object }, tokens?: string[] }} */
  const { tokens, ...json } = await response.json();
  if (tokens) json.model.vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  return Response.json(json);
};
