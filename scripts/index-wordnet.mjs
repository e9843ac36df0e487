// Writes the demo's large sample: an index of WordNet's definitions, embedded by the sample model.
//
//   node scripts/index-wordnet.mjs WORDNET_FOLDER OUT_FOLDER
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { init } from 'wasm-gather';
import { loadStaticEmbedding } from 'wasm-gather/static-embedding';
import { root } from './lib/shell.mjs';

/** A sense's line has four numbers and letters, its first word, and after a bar its definition. */
const SENSE = /^\d+ \d+ \w \w+ ([^\s(]+).*? \| (.*?)(?:[;:] ".*)?\s*$/gm;

const [wordnet, out] = process.argv.slice(2);
const texts = ['noun', 'verb', 'adj', 'adv'].map((part) =>
  readFileSync(join(wordnet, `data.${part}`), 'utf8'),
);
const entries = texts.flatMap((text) =>
  Array.from(text.matchAll(SENSE), ([, word, gloss]) => `${word.replaceAll('_', ' ')}: ${gloss}`),
);
// Each file starts with the licence, in numbered lines.
const licence = Array.from(texts[0].matchAll(/^ {2}\d+ (.*\n)/gm), ([, line]) => line).join('');

const wg = await init();
const model = await loadStaticEmbedding(wg, join(root, 'sample'));
const { offsets } = model.tokenize(entries);
// With no known word, an entry's vector would be zeros.
const records = entries.filter((_, i) => offsets[i + 1] > offsets[i]);
const metadata = { model: 'wasm-gather sample' };
const index = await wg.buildIndex(model.encode(records), { records, metadata });
mkdirSync(out, { recursive: true });
writeFileSync(join(out, 'wordnet.safetensors'), index);
writeFileSync(join(out, 'wordnet-licence.txt'), licence);
