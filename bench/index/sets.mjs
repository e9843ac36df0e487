// The embeddings that are searched, and the Python programs that prepare them.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { init } from 'wasm-gather';
import { cached } from '../../scripts/lib/cache.mjs';
import { debianInstall, pythonTools } from '../../scripts/lib/toolchain.mjs';

const WORDNET = '/usr/share/wordnet';

/** The start of each set's file names, by its name in the tables. */
const MODELS = { static: 'static', MiniLM: 'minilm' };

/**
 * @typedef {object} VectorSet
 * @property {string} name
 * @property {string} rowsPath a .npy of float32 rows of unit length
 * @property {string} queriesPath likewise
 * @property {Float32Array[]} queries
 * @property {string[]} texts of the rows
 * @property {number[][]} best the rows that count as each query's best
 */

export const pythonPath = () => join(pythonTools('index'), 'python');

/**
 * Runs a program of this folder, and gives what it prints.
 * @param {string} script
 * @param {string[]} args
 */
export function python(script, ...args) {
  return execFileSync(pythonPath(), [join(import.meta.dirname, script), ...args], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 2 ** 28,
  });
}

/**
 * The folder of WordNet's embeddings, which are made once.
 * @param {string} [model] a model2vec folder
 */
export function embedWordNet(model) {
  const recipe = `${model}\n${readFileSync(join(import.meta.dirname, 'embed.py'))}`;
  return cached('wordnet-embeddings', recipe, (folder) => {
    if (!existsSync(join(WORDNET, 'data.noun'))) debianInstall(['wordnet-base']);
    python('embed.py', WORDNET, folder, ...(model ? ['--model', model] : []));
  });
}

/** @param {string} path of a float32 .npy */
export async function readTable(path) {
  const file = await (await init()).open(path);
  const table = (await file.load()).toPlain();
  await file.close();
  return /** @type {import('wasm-gather').Tensor<'float32'>} */ (table);
}

/**
 * @param {string} rowsPath
 * @param {string} queriesPath
 * @returns {number[][]}
 */
export const exactBest = (rowsPath, queriesPath) =>
  JSON.parse(python('exact.py', rowsPath, queriesPath));

/**
 * @param {string} folder with the files that embed.py writes
 * @returns {Promise<VectorSet[]>}
 */
export function readSets(folder) {
  const texts = JSON.parse(readFileSync(join(folder, 'texts.json'), 'utf8')).rows;
  return Promise.all(
    Object.entries(MODELS).map(async ([name, start]) => {
      const rowsPath = join(folder, `${start}-rows.npy`);
      const queriesPath = join(folder, `${start}-queries.npy`);
      const { shape, data } = await readTable(queriesPath);
      const [count, width] = shape;
      const queries = Array.from({ length: count }, (_, i) =>
        data.subarray(i * width, (i + 1) * width),
      );
      return {
        name,
        rowsPath,
        queriesPath,
        queries,
        texts,
        best: exactBest(rowsPath, queriesPath),
      };
    }),
  );
}
