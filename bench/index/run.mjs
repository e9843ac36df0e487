// Indexes of real embeddings: WordNet's definitions, searched with its example sentences. With --write
// it also puts its tables in docs/performance.md.
//
//   npm run bench -- index [--model FOLDER | --vectors FOLDER] [--write] [traffic] [speed] [scale] [dtypes]
//
// --model is a model2vec folder, in place of the one that embed.py distils. --vectors is a folder of
// embeddings that are ready: texts.json, which is { "rows": [...] }, and float32 vectors of unit length
// in {static,minilm}-{rows,queries}.npy.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { die } from '../../scripts/lib/shell.mjs';
import { table, writePage } from '../lib/markdown.mjs';
import { dtypes } from './dtypes.mjs';
import { scale } from './scale.mjs';
import { embedWordNet, readSets } from './sets.mjs';
import { speed } from './speed.mjs';
import { traffic } from './traffic.mjs';

/**
 * Each gives the rows of its tables.
 * @type {Record<string, (sets: import('./sets.mjs').VectorSet[]) => Promise<Record<string, string>[][]>>}
 */
const MEASURES = { traffic, speed, scale, dtypes };

const { values, positionals } = parseArgs({
  options: { model: { type: 'string' }, vectors: { type: 'string' }, write: { type: 'boolean' } },
  allowPositionals: true,
});
const names = Object.keys(MEASURES);
const chosen = positionals.length > 0 ? positionals : names;
if (!chosen.every((name) => names.includes(name))) die(`It measures ${names.join(', ')}.`);
if (values.model && values.vectors) die('Give --model or --vectors, not both.');

/** npm runs this in the project's root. @param {string} [path] */
const fromCaller = (path) => path && resolve(process.env.INIT_CWD ?? '', path);
const sets = await readSets(fromCaller(values.vectors) || embedWordNet(fromCaller(values.model)));
console.log(`${sets[0].texts.length} rows and ${sets[0].queries.length} queries.`);
for (const name of chosen) {
  const text = (await MEASURES[name](sets)).map(table).join('\n\n');
  console.log(`\n${text}\n`);
  if (values.write) writePage('docs/performance.md', { [`index-${name}`]: text });
}
