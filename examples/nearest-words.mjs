// Prints the nearest words of a few words in an embedding table.
//
//   npm start
//   npm start -- FILE [--tensor NAME] [WORD...]
//
// Words come from the tokenizer.json or vocab.txt beside FILE. Without one, give row numbers.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { init } from 'wasm-gather';

const SAMPLE = fileURLToPath(new URL('../sample/model.safetensors', import.meta.url));
const DEFAULT_WORDS = ['king', 'coffee', 'monday', 'guitar', 'doctor', 'red'];
const NEIGHBOURS = 5;
/** What BERT, Llama, GPT-2, T5, GGUF and model2vec call their table of words. */
const TABLE_NAME = /word_emb|embed_tokens|tok(en)?_emb|wte|^shared\.|^embeddings?(\.weight)?$/;

/**
 * The tallest matrix among those named like a table of words, or else among all.
 * @param {import('wasm-gather').ListedTensor[]} tensors
 */
function guessTable(tensors) {
  const matrices = tensors.filter(({ shape }) => shape.length === 2);
  matrices.sort((a, b) => b.shape[0] - a.shape[0]);
  const table = matrices.find(({ name }) => TABLE_NAME.test(name)) ?? matrices[0];
  if (!table) throw new Error('the file holds no tensor of rank 2');
  return table.name;
}

/**
 * The token of each id, or nothing if the folder has no vocabulary.
 * @param {string} folder
 * @returns {string[] | undefined}
 */
function readVocabulary(folder) {
  const [json, lines] = [join(folder, 'tokenizer.json'), join(folder, 'vocab.txt')];
  const text = (/** @type {string} */ path) => new TextDecoder().decode(readFileSync(path));
  if (!existsSync(json)) return existsSync(lines) ? text(lines).split(/\r?\n/) : undefined;
  try {
    const { vocab } = JSON.parse(text(json)).model;
    if (Array.isArray(vocab)) return vocab.map(([token]) => token);
    const tokens = [];
    for (const [token, id] of Object.entries(vocab)) tokens[id] = token;
    return tokens;
  } catch (cause) {
    throw new Error(`${json} holds no vocabulary: ${Object(cause).message}`);
  }
}

/**
 * The id of a word, or -1. SentencePiece and byte-level BPE mark the start of a word.
 * @param {string[]} tokens
 * @param {string} word
 */
function findWord(tokens, word) {
  const spellings = [word, word.toLowerCase()].flatMap((form) => [`▁${form}`, `Ġ${form}`, form]);
  return spellings.map((token) => tokens.indexOf(token)).find((id) => id >= 0) ?? -1;
}

/**
 * @param {string[] | undefined} tokens
 * @param {string[]} words as typed
 * @param {number} count of the ids that the table has
 */
function chooseIds(tokens, words, count) {
  if (words.length === 0) {
    const known = DEFAULT_WORDS.map((word) => findWord(tokens ?? [], word)).filter((id) => id >= 0);
    return known.length > 0 ? known : [0, 1, 2].slice(0, count);
  }
  return words.map((word) => {
    if (!tokens && /^\d+$/.test(word)) return Number(word);
    const id = findWord(tokens ?? [], word);
    if (id >= 0) return id;
    const why = tokens ? 'in the vocabulary' : 'a row number, and the file has no vocabulary by it';
    throw new Error(`${JSON.stringify(word)} is not ${why}`);
  });
}

/** Keeps a file's control characters from reaching the terminal. */
const printable = (/** @type {string} */ text) => text.replace(/\p{Cc}/gu, encodeURIComponent);

/**
 * Loads the table, and closes the file.
 * @param {import('wasm-gather').TensorFile} file
 * @param {string | undefined} given
 */
async function loadTable(file, given) {
  try {
    const name = given ?? guessTable(file.tensors);
    const stored = await file.load(name);
    // In a model2vec file with a quantised vocabulary, tokens share rows.
    const shared = name === 'embeddings' && file.tensors.some((each) => each.name === 'mapping');
    return { name, stored, mapping: shared ? await file.load('mapping') : undefined };
  } finally {
    await file.close();
  }
}

async function main() {
  const { values, positionals } = parseArgs({
    options: { tensor: { type: 'string' } },
    allowPositionals: true,
  });
  const [given = SAMPLE, ...words] = positionals;
  // npm runs scripts in the package's folder, and says in INIT_CWD where the user was.
  const path = resolve(process.env.INIT_CWD ?? '', given);

  const wg = await init();
  const { name, stored, mapping } = await loadTable(await wg.open(path), values.tensor);
  if (stored.shape.length !== 2) throw new Error(`${name} has rank ${stored.shape.length}, not 2`);
  const table = mapping ? wg.embeddingLookup(stored, mapping, { dequantize: false }) : stored;

  const tokens = readVocabulary(dirname(path));
  const ids = chooseIds(tokens, words, table.shape[0]);
  const queries = wg.quantize(wg.embeddingLookup(table, ids), { dtype: 'float32' });
  // One more than is shown, because a word finds itself.
  const found = wg.nearest(table, queries, { k: NEIGHBOURS + 1, metric: 'cosine' });

  const label = (/** @type {number} */ id) => printable(tokens?.[id] ?? `row ${id}`);
  const width = Math.max(...ids.map((id) => label(id).length));
  console.log(`${printable(name || 'table')}: ${table.dtype} [${table.shape.join(', ')}]\n`);
  ids.forEach((id, q) => {
    const scores = wg.gather(found.scores, q).data;
    const listed = [...wg.gather(found.ids, q).data]
      .flatMap((other, i) => (other === id ? [] : `${label(other)} ${scores[i].toFixed(2)}`))
      .slice(0, NEIGHBOURS);
    console.log(`${label(id).padEnd(width)}  ${listed.join(', ')}`);
  });
}

await main().catch((error) => {
  console.error(printable(error.message));
  process.exitCode = 1;
});
