// The demo's Search view on indexes: building, opening, and drawing what is read.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { init } from 'wasm-gather';
import { loadStaticEmbedding } from 'wasm-gather/static-embedding';
import { rangeReply } from '../support/range-server.mjs';
import {
  CORS,
  downloadBy,
  drop,
  eventually,
  hasError,
  hasText,
  hasTexts,
  openUrl,
  PHONE,
  press,
  scrollsSideways,
  serveAcrossOrigins,
  startDemo,
  tablesFile,
  type,
  URL_FIELD,
} from './page.mjs';
import { matches, status } from './search-page.mjs';

const { site, visit, stop } = await startDemo();
after(stop);

const wg = await init();
const model = await loadStaticEmbedding(wg, join(site, 'sample'));
const DICTIONARY = readFileSync(join(site, 'sample/wordnet.safetensors'));

const setEffort = (page, step) => page.getByRole('slider', { name: 'Effort' }).fill(String(step));
const kilobytes = (bytes) => `${Number((bytes / 1000).toPrecision(3))} kB`;

/** The byte ranges of the marks that a selector finds in the drawing. */
async function drawn(page, selector, size) {
  const paths = await page
    .locator(`.file-map ${selector}`)
    .evaluateAll((all) => all.map((one) => one.getAttribute('d')));
  const marks = [...paths.join('').matchAll(/M(\S+) 0H(\S+?)V/g)];
  return marks.map(([, ...ends]) => ends.map((end) => Math.round(end * size))).sort(byStart);
}

const byStart = ([a], [b]) => a - b;

test('one click searches a dictionary, and less effort reads less and misses more', async (t) => {
  const page = await visit(t, '#search', PHONE);
  await press(page, 'A whole dictionary');
  await type(page, 'Search for', 'travel across the ocean');
  await hasText(matches(page).first(), 'traversal: travel across');
  await hasText(status(page, 'Bytes read'), /^The query read 2\d\d kB of 26\.1 MB/);
  assert.equal(await scrollsSideways(page), false);

  const best = await matches(page).allTextContents();
  await setEffort(page, 0);
  await hasText(status(page, 'Bytes read'), /^The query read \d\d(\.\d)? kB/);
  const kept = (await matches(page).allTextContents()).filter((line) => best.includes(line));
  assert.ok(kept.length < 8);
  await hasText(
    status(page, 'Summary'),
    new RegExp(`finds ${kept.length} of the 8 that effort 1 does`),
  );
  await type(page, 'Search for', 'travel across the ocean ');
  await hasText(status(page, 'Summary'), /cosine similarity\.$/);
  await setEffort(page, 5);
  await hasText(
    status(page, 'Summary'),
    new RegExp(`finds ${8 - kept.length} that effort 0.03 missed`),
  );
  await hasTexts(page.getByRole('alert'), []);
  const licence = readFileSync(join(site, 'sample/wordnet-licence.txt'), 'utf8');
  assert.match(licence, /Copyright 2011 by Princeton University/);
});

test('the drawing of a URL shows just the ranges that its server sent', async (t) => {
  let sent = [];
  const server = await serveAcrossOrigins(t, (request) => {
    if (request.url === '/table') return rangeReply(request, tablesFile({ t: [[1]] }), CORS);
    const [first, last] = request.headers.range.match(/\d+/g).map(Number);
    sent.push([first, last + 1]);
    return rangeReply(request, DICTIONARY, CORS);
  });
  const page = await visit(t, '#search');
  await press(page, 'An index file');
  await openUrl(page, `${server.url}/table`);
  await hasError(page, URL_FIELD, /not an index/);
  await openUrl(page, `${server.url}/words.safetensors`);
  await hasText(matches(page).first(), /^shad: /);

  sent = [];
  await type(page, 'Search for', 'music for a wedding');
  await hasText(matches(page).first(), 'hymeneal: a wedding hymn');
  const size = DICTIONARY.length;
  assert.deepEqual(await drawn(page, '.read:not(.opening)', size), sent.sort(byStart));
  const total = sent.reduce((sum, [start, end]) => sum + end - start, 0);
  await hasText(
    status(page, 'Bytes read'),
    new RegExp(`^The query read ${kilobytes(total)} .* ${sent.length} ranges`),
  );

  const dataStart = 8 + DICTIONARY.readUInt32LE(0);
  const header = JSON.parse(DICTIONARY.subarray(8, dataStart));
  for (const name of ['postings', 'rows', 'records']) {
    const place = header[name].data_offsets.map((offset) => dataStart + offset);
    assert.deepEqual(await drawn(page, `.part.${name}`, size), [place]);
  }
  await page.reload();
  await hasText(matches(page).first(), 'hymeneal: a wedding hymn');
});

test('the index of one’s lines downloads, and opens in the library and on the page', async (t) => {
  const page = await visit(t, '#search');
  const words = Object.keys(
    JSON.parse(readFileSync(join(site, 'sample/tokenizer.json'))).model.vocab,
  );
  const lines = words.slice(100).map((word) => `the ${word}`);
  await type(page, 'Your lines', '');
  await drop(page, { 'words.txt': lines.join('\n') });
  await type(page, 'Search for', 'the doctor');
  await hasText(status(page, 'Summary'), /^Searched 3,687 lines .* that float32 does/);
  await hasText(matches(page).first(), 'the doctor');
  const shown = await matches(page).allTextContents();

  const { name, bytes } = await downloadBy(page.getByRole('button', { name: 'Download index' }));
  const index = await wg.openIndex(bytes);
  assert.deepEqual((await index.search(model.encode('the doctor'), { k: 8 })).records, shown);
  await drop(page, { [name]: bytes });
  await hasText(status(page, 'Index'), 'index.safetensors 3,687 rows of 64 numbers');
  await hasTexts(matches(page), shown);
  await hasTexts(page.getByRole('alert'), []);
});

test('an index of another model’s vectors is refused, or doubted', async (t) => {
  const page = await visit(t, '#search');
  await matches(page).first().waitFor();
  const metadata = { model: '<b>other</b>' };
  await drop(page, { narrow: await wg.buildIndex([[1, 2]], { metadata }) });
  await hasText(
    page.getByRole('alert'),
    /vectors of 2 numbers, .* 64\. It was made with “<b>other<\/b>”/,
  );
  await hasTexts(matches(page), []);

  await drop(page, { bare: await wg.buildIndex(model.encode(['car', 'fish']), { metric: 'l2' }) });
  await hasTexts(matches(page), ['row 1', 'row 0']);
  await hasText(page.getByRole('alert'), /mean nothing unless the index was made with the model/);
  await drop(page, { 'cut.safetensors': DICTIONARY.subarray(0, 100_000) });
  await hasText(page.getByRole('region', { name: 'Open an index' }).getByRole('alert'), /cut off/);
  await drop(page, { 'table.safetensors': tablesFile({ t: [[1]] }) });
  await eventually(() => page.title(), 'Tables · wasm-gather');
});
