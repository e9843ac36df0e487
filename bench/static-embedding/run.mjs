// Sentences a second beside Python's model2vec, on one thread, taking turns.
//
//   npm run bench -- static-embedding [MODEL_FOLDER]
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { init } from 'wasm-gather';
import { loadStaticEmbedding } from 'wasm-gather/static-embedding';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { die, root } from '../../scripts/lib/shell.mjs';
import { pythonTools } from '../../scripts/lib/toolchain.mjs';
import { startPython } from '../lib/python.mjs';

const ROUNDS = 11;
const TOLERANCE = 1e-5;
const ONE_THREAD = { RAYON_NUM_THREADS: '1', TOKENIZERS_PARALLELISM: 'false' };

/** @typedef {{ encode: number, tokenize: number }} Seconds */

/** @param {() => unknown} work */
function seconds(work) {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

/**
 * Times a method on a model that has seen no word, and again now that it has seen them all.
 * @param {keyof Seconds} method
 */
async function firstAndSecondPass(method) {
  const model = await loadStaticEmbedding(wg, folder);
  const passes = [seconds(() => model[method](texts)), seconds(() => model[method](texts))];
  model.dispose();
  return passes;
}

/** Ends the run unless our vectors are Python's, and says what is measured. */
async function checkVectors() {
  const model = await loadStaticEmbedding(wg, folder);
  const expected = new Float32Array(
    Uint8Array.from(readFileSync(join(folder, 'vectors.bin'))).buffer,
  );
  const { data } = model.encode(texts);
  const error = expected.reduce((worst, x, i) => Math.max(worst, Math.abs(x - data[i])), 0);
  if (!(error <= TOLERANCE)) die(`the vectors differ from Python's by ${error}`);
  const tokens = model.tokenize(texts).ids.length / texts.length;
  model.dispose();
  return (
    `${texts.length} sentences of ${tokens.toFixed(1)} tokens on average, ${model.dim} dimensions, ` +
    `median of ${ROUNDS} rounds. The vectors differ by at most ${error.toExponential(1)}.`
  );
}

/** @param {Record<string, Seconds[]>} contenders of which the first is Python */
function printTable(contenders) {
  const rates = Object.values(contenders).map((rounds) =>
    [
      rounds.map(({ tokenize }) => tokenize),
      rounds.map(({ encode, tokenize }) => encode - tokenize),
      rounds.map(({ encode }) => encode),
    ].map((times) => texts.length / times.toSorted((a, b) => a - b)[ROUNDS >> 1]),
  );
  console.log('| Sentences a second | Tokenising | Pooling | Both | Against Python |');
  console.log('| --- | ---: | ---: | ---: | ---: |');
  Object.keys(contenders).forEach((name, i) => {
    const cells = rates[i].map((rate) =>
      rate.toLocaleString('en', { maximumSignificantDigits: 3 }),
    );
    // Beside a slow tokenizer, the difference of the two times is noise.
    if (!(rates[i][1] > 0 && rates[i][1] < 10 * rates[i][2])) cells[1] = 'too brief to time';
    console.log(`| ${name} | ${cells.join(' | ')} | ${(rates[i][2] / rates[0][2]).toFixed(2)}× |`);
  });
  console.log('\nPooling is the time of `encode` less that of tokenising.');
}

const folder = scratchFolder();
const script = join(root, 'bench', 'static-embedding', 'reference.py');
const python = startPython(
  join(pythonTools('model2vec'), 'python'),
  [script, folder, ...process.argv.slice(2)],
  ONE_THREAD,
);
await python.ready;
/** @type {string[]} */
const texts = JSON.parse(readFileSync(join(folder, 'texts.json'), 'utf8'));
const wg = await init();
console.log(`${await checkVectors()}\n`);

/** @type {Seconds[][]} */
const [theirs, first, second] = [[], [], []];
for (let round = 0; round < ROUNDS; round++) {
  theirs.push(await python.ask());
  const encode = await firstAndSecondPass('encode');
  const tokenize = await firstAndSecondPass('tokenize');
  first.push({ encode: encode[0], tokenize: tokenize[0] });
  second.push({ encode: encode[1], tokenize: tokenize[1] });
}
python.stop();
printTable({
  'Python model2vec': theirs,
  'wasm-gather, model just loaded': first,
  'wasm-gather, words seen before': second,
});
