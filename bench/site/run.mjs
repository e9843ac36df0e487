// npm run bench -- site MODEL
//
// What a visitor to Python's documentation downloads and waits for, with examples/site-search and with
// Pagefind, and what reading less costs in results. MODEL is the folder of a static embedding model.
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { init } from 'wasm-gather';
import { loadStaticEmbedding } from 'wasm-gather/static-embedding';
import { readSite } from '../../examples/site-search/pages.mjs';
import { textToEncode } from '../../examples/site-search/passages.mjs';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { die, root, run } from '../../scripts/lib/shell.mjs';
import { debianInstall, npmInstall } from '../../scripts/lib/toolchain.mjs';
import { table } from '../lib/markdown.mjs';
import { host } from './host.mjs';

const DOCS = '/usr/share/doc/python3-doc/html';
const HERE = join(root, 'bench', 'site');
/** The options of each build. The first has the defaults. */
const BUILDS = [[], ['--effort=0.5'], ['--effort=0.25', '--dimensions=192']];
const LINKS = {
  loopback: { roundTripMs: 0, megabits: Infinity },
  '50 ms, 20 Mbit/s': { roundTripMs: 50, megabits: 20 },
};
/** Pagefind needs words that the pages have. Each query is first in one visit, and next in another. */
const KEYWORDS = [
  'read json file',
  'sort a list',
  'regular expression',
  'thread lock',
  'format date',
];
/** A language model wrote these, each with the page of the library's reference that answers it. */
const QUESTIONS = Object.entries(JSON.parse(readFileSync(join(HERE, 'queries.json'), 'utf8')));

/** @param {number[]} values */
const mean = (values) => values.reduce((a, b) => a + b) / values.length;

/**
 * Visits a search page with an empty cache, and gives the means for the first query and the next.
 * @param {string} folder
 * @param {string} protocol
 * @param {import('./host.mjs').Link} link
 */
async function visit(folder, protocol, link) {
  const server = await host(site, protocol, link);
  /** @type {{ bytes: number, requests: number, ms: number }[][]} */
  const [first, next] = [[], []];
  for (const [i, query] of KEYWORDS.entries()) {
    const page = await browser.newPage({ ignoreHTTPSErrors: true });
    const hitsAfter = async (start = 0) => {
      const shown = "document.querySelector('li') && performance.now()";
      const end = await (await page.waitForFunction(shown, null, { polling: 4 })).jsonValue();
      return { ms: Number(end) - start, ...server.traffic() };
    };
    await page.goto(`${server.origin}/${folder}/?q=${query}`, { waitUntil: 'commit' });
    first.push(await hitsAfter());
    const start = await page.evaluate(
      (text) => {
        document.forms[0].getElementsByTagName('input')[0].value = text;
        document.forms[0].requestSubmit();
        return performance.now();
      },
      KEYWORDS[(i + 1) % KEYWORDS.length],
    );
    next.push(await hitsAfter(start));
    await page.close();
  }
  await server.close();
  return [first, next].map((costs) => ({
    kb: (mean(costs.map(({ bytes }) => bytes)) / 1000).toFixed(0),
    requests: mean(costs.map(({ requests }) => requests)).toFixed(0),
    ms: mean(costs.map(({ ms }) => ms)).toFixed(0),
  }));
}

/**
 * Types each question into a search page, and gives the texts and files of its hits.
 * @param {string} folder
 */
async function ask(folder) {
  const server = await host(site, 'HTTP/2', LINKS.loopback);
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  await page.goto(`${server.origin}/${folder}/`);
  const answers = [];
  for (const [question] of QUESTIONS) {
    await page.fill('input', question);
    await page.press('input', 'Enter');
    await page.waitForSelector('li');
    answers.push(
      await page.$$eval('li', (hits) =>
        hits.map((hit) => ({
          file: new URL(hit.querySelector('a')?.href ?? '').pathname.slice(1),
          text: hit.querySelector('p')?.textContent,
        })),
      ),
    );
  }
  await page.close();
  await server.close();
  return answers;
}

/** @param {{ file: string, text: unknown }[][]} answers */
function quality(answers) {
  const recalls = exact.flatMap((best, i) =>
    best.map(({ file, text }) => +answers[i].some((hit) => hit.file === file && hit.text === text)),
  );
  const found = QUESTIONS.filter(([, page], i) =>
    answers[i].some(({ file }) => file === `library/${page}.html`),
  );
  return { 'recall at 10': mean(recalls).toFixed(2), 'page found': String(found.length) };
}

const [given] = process.argv.slice(2);
if (!given) die('usage: npm run bench -- site MODEL');
const modelFolder = resolve(process.env.INIT_CWD ?? '', given);
if (!existsSync(DOCS)) debianInstall(['python3-doc']);
npmInstall(HERE);

const site = scratchFolder();
const passages = readSite(DOCS);
// Both index the same pages, and only their main text.
for (const file of new Set(passages.map(({ file }) => file)))
  cpSync(join(DOCS, file), join(site, file));
run(join(HERE, 'node_modules/.bin/pagefind'), ['--site', site, '--root-selector', '[role=main]'], {
  quiet: true,
});
for (const [i, options] of BUILDS.entries()) {
  const args = [site, modelFolder, ...options, `--out=search-${i}`];
  run(process.execPath, ['examples/site-search/build-index.mjs', ...args], { quiet: true });
}
cpSync(join(HERE, 'pagefind.html'), join(site, 'pagefind/index.html'));

const wg = await init();
const model = await loadStaticEmbedding(wg, modelFolder);
const vectors = wg.tensor(model.encode(passages.map(textToEncode)));
const exact = QUESTIONS.map(([question]) =>
  Array.from(wg.nearest(vectors, model.encode(question)).ids.data, (id) => passages[id]),
);

const browser = await launchChromium();
const costs = [];
for (const [name, folder] of [
  ['this example', 'search-0'],
  ['Pagefind', 'pagefind'],
]) {
  for (const [network, link] of Object.entries(LINKS)) {
    for (const protocol of ['HTTP/1.1', 'HTTP/2']) {
      const [first, next] = await visit(folder, protocol, link);
      costs.push({
        search: name,
        network: `${protocol}, ${network}`,
        'first: KB': first.kb,
        requests: first.requests,
        ms: first.ms,
        'next: KB': next.kb,
        'requests ': next.requests,
        'ms ': next.ms,
      });
    }
  }
}
const sizes = [{ options: 'exact search', 'first: KB': '', 'next: KB': '', ...quality(exact) }];
for (const [i, options] of BUILDS.entries()) {
  const [first, next] = await visit(`search-${i}`, 'HTTP/2', LINKS.loopback);
  const scores = quality(await ask(`search-${i}`));
  sizes.push({
    options: options.join(' ') || 'none',
    'first: KB': first.kb,
    'next: KB': next.kb,
    ...scores,
  });
}
console.log(
  `${passages.length} passages, ${QUESTIONS.length} questions, Chromium ${browser.version()}`,
);
console.log(`\n${table(costs)}\n\n${table(sizes)}`);
await browser.close();
