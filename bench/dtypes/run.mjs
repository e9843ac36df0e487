// A search and a bag on every dtype, over float32's time.
//
//   npm run bench -- dtypes [--only chromium|node] [--width N]... [--rows N] [DTYPE...]
//   npm run bench -- dtypes --write
//
// With --write it also puts every figure in bench/results.md, and the worst in docs/performance.md.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { die, root } from '../../scripts/lib/shell.mjs';
import { importInNode, nodeName, openChromium } from '../lib/hosts.mjs';
import { joined, table, writePage } from '../lib/markdown.mjs';

/** @typedef {import('./variants.js').Variant} Variant */
/** @typedef {Record<number, Record<string, import('./contest.js').Ratios>>} Results by width and name */

const WORKS = /** @type {const} */ (['search', 'bag']);

/** The rows of the short table. The last two take the dtypes that no other names. */
const GROUPS = [
  'int8, int4',
  'uint8, uint4, rowwise8, rowwise4',
  'bfloat16, q4_1',
  'float16, q5_0, q5_1, q4_k, q5_k, q6_k',
  'the others under 32 bits',
  'those of 32 and 64 bits',
];

const { values, positionals } = parseArgs({
  options: {
    only: { type: 'string' },
    width: { type: 'string', multiple: true, default: ['512', '301'] },
    rows: { type: 'string', default: '100000' },
    write: { type: 'boolean' },
  },
  allowPositionals: true,
});
if (values.write && process.argv.length > 3) die('--write takes a whole run.');
if (values.only && !['chromium', 'node'].includes(values.only))
  die('--only takes chromium or node.');
const rows = Number(values.rows);
const widths = values.width.map(Number);

/**
 * A dtype that cannot have the width takes the next below it, unless its blocks are so long that
 * this would be another workload. 0 stands for none.
 * @type {(variant: Variant, width: number) => number}
 */
const fitted = ({ multiple }, width) =>
  width % multiple && multiple > 32 ? 0 : width - (width % multiple);

/**
 * Tables that are no smaller than float32 would otherwise take most of the run's time and memory.
 * @param {Variant} variant
 */
const rowCountOf = ({ bits }) => (bits < 32 ? rows : Math.ceil(rows / 10));

/** @type {typeof import('./variants.js')} */
const { variantsOf } = await importInNode('bench/dtypes/variants.ts');
const all = variantsOf(readFileSync(join(root, 'src', 'tensor', 'dtypes.def'), 'utf8'));
for (const name of positionals)
  if (!all.some(({ dtype }) => dtype === name))
    die(`${name} is not a dtype to set beside float32.`);
const variants = all
  .filter(({ dtype }) => positionals.length === 0 || positionals.includes(dtype))
  .filter((variant) => widths.some((width) => fitted(variant, width)));
if (variants.length === 0) die('None of these dtypes can have that width.');

/** @param {typeof import('./contest.js').contest} contest */
async function resultsOf(contest) {
  /** @type {Results} */
  const results = {};
  /** @type {(variant: Variant) => number[]} */
  const widthsOf = (variant) => widths.map((width) => fitted(variant, width)).filter(Boolean);
  for (const width of new Set(variants.flatMap(widthsOf))) {
    for (const count of new Set(variants.map(rowCountOf))) {
      const some = variants.filter(
        (each) => widthsOf(each).includes(width) && rowCountOf(each) === count,
      );
      if (some.length > 0)
        results[width] = { ...results[width], ...(await contest(some, count, width)) };
    }
  }
  return results;
}

/** @type {Record<string, Results>} */
const hosts = {};
if (values.only !== 'node') {
  const chromium = await openChromium(['bench/dtypes/contest.ts']);
  hosts[chromium.name] = await resultsOf((...args) =>
    chromium.evaluate(`(await import('./contest.js')).contest(...${JSON.stringify(args)})`),
  );
  await chromium.close();
}
if (values.only !== 'chromium')
  hosts[nodeName] = await resultsOf((await importInNode('bench/dtypes/contest.ts')).contest);

/**
 * One ratio for each host, or none if the dtype cannot have the width.
 * @type {(variant: Variant, width: number, work: (typeof WORKS)[number]) => number[]}
 */
const ratiosOf = (variant, width, work) =>
  Object.values(hosts).flatMap(
    (results) => results[fitted(variant, width)]?.[variant.name][work] ?? [],
  );

const full = variants.map((variant) => {
  const cells = WORKS.flatMap((work) =>
    widths.map((width) => [`${work}, width ${width}`, joined(ratiosOf(variant, width, work))]),
  );
  return { table: variant.name, ...Object.fromEntries(cells) };
});

/** @param {Variant} variant */
const groupOf = ({ dtype, bits }) =>
  GROUPS.find((group) => group.split(', ').includes(dtype)) ?? GROUPS.at(bits < 32 ? -2 : -1);

const worst = GROUPS.flatMap((group) => {
  const members = variants.filter((variant) => groupOf(variant) === group);
  if (members.length === 0) return [];
  const cells = WORKS.flatMap((work) => {
    const cases = members.flatMap((variant) =>
      widths.map((width) => ({ name: variant.name, ratios: ratiosOf(variant, width, work) })),
    );
    const onEachHost = Object.keys(hosts).map((_, host) =>
      Math.max(...cases.map(({ ratios }) => ratios[host] ?? 0)),
    );
    const [slowest] = cases.filter(({ ratios }) => ratios.includes(Math.max(...onEachHost)));
    return [
      [work, joined(onEachHost)],
      [`slowest ${work}`, slowest.name],
    ];
  });
  return { dtypes: group, ...Object.fromEntries(cells) };
});

const heading = `Time over float32's on ${rows.toLocaleString('en')} rows (a tenth as many for 32 and 64 bits), in ${Object.keys(hosts).join(' / ')}.`;
console.log([heading, table(full), table(worst)].join('\n\n'));
if (values.write) {
  writePage('bench/results.md', { dtypes: `${heading}\n\n${table(full)}` });
  writePage('docs/performance.md', { dtypes: table(worst) });
}
