// Tables at a path or in plain arrays, in Node. With --write it also puts its table in
// docs/performance.md.
//
//   npm run bench -- local [--write]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { importInNode, nodeName } from '../lib/hosts.mjs';
import { ratio, table, time, writePage } from '../lib/markdown.mjs';

const { values } = parseArgs({ options: { write: { type: 'boolean' } } });

/** @type {typeof import('./contest.js')} */
const { contest } = await importInNode('bench/local/contest.ts');
const outcomes = await contest(join(scratchFolder(), 'table.safetensors'));
const rows = outcomes.map(({ work, beside, own, baseline }) => ({
  work,
  µs: time(own),
  baseline: beside,
  'baseline, µs': time(baseline),
  'work ÷ baseline': ratio(own / baseline),
}));
console.log(`${nodeName}.\n\n${table(rows)}`);
if (values.write) writePage('docs/performance.md', { local: table(rows) });
