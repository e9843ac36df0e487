// Makes a small model2vec model out of any static embedding model.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadStaticEmbedding } from 'wasm-gather/static-embedding';
import { PACKED_TOKENIZER, packTokenizer } from './packed-tokenizer.mjs';

/**
 * Gives the float32 row of each token, with any `mapping` and `weights` applied.
 * @param {import('wasm-gather').WasmGather} wg
 * @param {string} folder
 * @param {number[]} tokens
 */
async function readRows(wg, folder, tokens) {
  const file = await wg.open(join(folder, 'model.safetensors'));
  /** @param {string} name */
  const has = (name) => file.tensors.some((tensor) => tensor.name === name);
  /** @param {string} name */
  const perToken = async (name) => {
    if (!has(name)) return undefined;
    const { data } = wg.quantize(await file.load(name), { dtype: 'float32' });
    return tokens.map((token) => data[token]);
  };
  const [mapping, weights] = [await perToken('mapping'), await perToken('weights')];
  // Where a file has the tables of both, only model2vec has a config.json.
  const tables = ['embeddings', 'embedding.weight'].filter(has);
  const table = tables.at(existsSync(join(folder, 'config.json')) ? 0 : -1);
  const bagsOfOne = (mapping ?? tokens).map((row) => [row]);
  return file.embeddingBag(table, bagsOfOne, { mode: 'sum', weights }).finally(() => file.close());
}

/**
 * Gives the new model's files, and a name that changes whenever they do.
 * @param {import('wasm-gather').WasmGather} wg
 * @param {string} folder
 * @param {number} dimensions how many to keep. These models put the most telling ones first
 */
export async function shrinkModel(wg, folder, dimensions) {
  // Loading the model names whatever is wrong with it.
  const original = await loadStaticEmbedding(wg, folder);
  original.dispose();
  const from = existsSync(join(folder, 'model.safetensors'))
    ? folder
    : join(folder, '0_StaticEmbedding');

  const json = new TextDecoder().decode(readFileSync(join(from, 'tokenizer.json')));
  const tokenizer = packTokenizer(JSON.parse(json));
  const rows = await readRows(wg, from, tokenizer.oldIds);
  const columns = [...Array(Math.min(dimensions, original.dim)).keys()];
  // These dtypes keep no scales apart from the rows, so a token costs one request.
  const dtype = columns.length % 32 === 0 ? 'q8_0' : 'float16';
  const embeddings = wg.quantize(wg.gather(rows, columns, { axis: 1 }), { dtype });

  const hash = createHash('sha256').update(tokenizer.text).update(embeddings.data);
  const name = `model-${hash.digest('hex').slice(0, 12)}`;
  /** @type {Record<string, string | Uint8Array<ArrayBuffer>>} */
  const files = {
    'config.json': '{ "model_type": "model2vec", "normalize": true }',
    [PACKED_TOKENIZER]: tokenizer.text,
    'model.safetensors': wg.save({ embeddings }, { metadata: { model: name } }),
  };
  return { name, files };
}
