// npm run bench [-- [--only chromium|node] [--write] WORKLOAD...]: prints the tables of
// bench/results.md. With --write it also puts them there, and updates docs/performance.md and its
// chart.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { cmakeBuild } from '../../scripts/lib/cmake.mjs';
import { die, root, run } from '../../scripts/lib/shell.mjs';
import { built, bundleForNode, importInNode, nodeName, openChromium } from '../lib/hosts.mjs';
import { writePage } from '../lib/markdown.mjs';
import { chart } from './chart.mjs';
import { condensedSections, sections } from './report.mjs';

/** @typedef {import('./report.mjs').Host} Host */

const { values, positionals } = parseArgs({
  options: { only: { type: 'string' }, write: { type: 'boolean' } },
  allowPositionals: true,
});
if (values.write && (values.only || positionals.length > 0)) die('--write takes a whole run.');

const withoutSimd = join(cmakeBuild('scalar'), 'wasm-gather.wasm');

/** @type {typeof import('./contest.js')} */
const { WORKLOADS } = await importInNode('bench/gathers/contest.ts');
/** @type {typeof import('../../workloads/measure.js')} */
const { median } = await importInNode('workloads/measure.ts');
const chosen = Object.entries(WORKLOADS)
  .flatMap(([group, list]) => list.map(({ name, summary }) => ({ group, name, summary })))
  .filter(({ name }) => positionals.length === 0 || positionals.includes(name));
if (chosen.length < positionals.length) die(`Not all of ${positionals.join(', ')} are workloads.`);

/** @param {(name: string) => Promise<Record<string, number>>} contest */
async function outcomesOf(contest) {
  const outcomes = [];
  for (const workload of chosen)
    outcomes.push({ ...workload, times: await contest(workload.name) });
  return outcomes;
}

/** @param {Awaited<ReturnType<typeof openChromium>>} chromium */
async function startUpTimes({ evaluate }) {
  /** @type {(library: string, url: string) => Promise<number>} */
  const startup = (library, url) =>
    evaluate(`(await import('./startup.js')).startup('${library}', '${url}')`);
  const peerUrl = '/bench/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs';
  const [own, core, peer] = /** @type {number[][]} */ ([[], [], []]);
  for (let round = 0; round < 9; round++) {
    own.push(await startup('own', '/dist/index.js'));
    core.push(await startup('own', '/dist/core.js'));
    peer.push(await startup('onnxruntime', peerUrl));
  }
  return { own: median(own), core: median(core), onnxruntime: median(peer) };
}

/** @returns {Promise<Host>} */
async function inChromium() {
  const chromium = await openChromium(['bench/gathers/contest.ts', 'bench/gathers/startup.ts']);
  const scalar = "await (await fetch('/build/scalar/wasm-gather.wasm')).arrayBuffer()";
  const outcomes = await outcomesOf((name) =>
    chromium.evaluate(
      `(await import('./contest.js')).contest('${name}', '/bench/node_modules', ${scalar})`,
    ),
  );
  const startUp = positionals.length === 0 ? await startUpTimes(chromium) : undefined;
  await chromium.close();
  return { name: chromium.name, outcomes, startUp };
}

/** @returns {Promise<Host>} */
async function inNode() {
  const script = await bundleForNode('bench/gathers/in-node.ts');
  const result = join(built, 'result.json');
  const outcomes = await outcomesOf(async (name) => {
    const assets = join(root, 'bench', 'node_modules');
    run(process.execPath, [script, name, assets, withoutSimd, result], { quiet: true });
    return JSON.parse(readFileSync(result, 'utf8'));
  });
  return { name: nodeName, outcomes };
}

mkdirSync(built, { recursive: true });
const hosts = [];
if (values.only !== 'node') hosts.push(await inChromium());
if (values.only !== 'chromium') hosts.push(await inNode());
writeFileSync(join(built, 'results.json'), JSON.stringify(hosts));

const texts = sections(hosts, cpus()[0].model);
for (const [name, text] of Object.entries(texts)) console.log(`## ${name}\n\n${text}\n`);
if (values.write) {
  writePage('bench/results.md', texts);
  writePage('docs/performance.md', { ...texts, ...condensedSections(hosts) });
  const headline = hosts[0].outcomes.filter(({ group }) => group === 'headline');
  writeFileSync(join(root, 'docs', 'performance.svg'), chart(headline));
}
