// The demo's Search view. The hub is played by the tests.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { rangeReply } from '../support/range-server.mjs';
import {
  CORS,
  downloadBy,
  drop,
  eventually,
  figuresIn,
  hasError,
  hasFocus,
  hasText,
  hasTexts,
  PHONE,
  paste,
  press,
  scrollsSideways,
  startDemo,
  tablesFile,
  type,
} from './page.mjs';
import { list, matches, status } from './search-page.mjs';

const { visit, stop } = await startDemo();
after(stop);

const MODEL_FIELD = 'A model2vec model’s name on Hugging Face, or its folder’s URL';

const scores = (page) => list(page).locator('.score');
const marked = (page, name) => page.getByRole('note', { name }).locator('mark');
const storeAs = (page, name) => page.getByRole('radio', { name }).check();

async function visitSearch(t, options) {
  const page = await visit(t, '#search', options);
  await matches(page).first().waitFor();
  return page;
}

test('it searches as one types, and keeps the text through a reload', async (t) => {
  const page = await visitSearch(t);
  await hasTexts(list(page).locator('mark'), []);
  await type(page, 'Search for', 'travel by plane');
  await hasText(matches(page).first(), 'Our flight leaves the airport at seven');
  assert.deepEqual(Object.keys(await figuresIn(page, 'Time of each step')), [
    'Embed 20 lines',
    'Build the index',
    'Embed the query',
    'Find the nearest',
  ]);
  await type(page, 'Your lines', 'a cat\nan airport');
  await hasTexts(matches(page), ['an airport', 'a cat']);
  await page.reload();
  await hasTexts(matches(page), ['an airport', 'a cat']);
});

test('unknown words are marked, and a line of nothing else is left out and named', async (t) => {
  const page = await visitSearch(t);
  await type(page, 'Your lines', 'car\nbanana\nMy puppy is a dog');
  await type(page, 'Search for', 'Dogs, and soup');
  await hasTexts(marked(page, 'Unknown words'), ['soup']);
  await hasTexts(matches(page), ['My puppy is a dog', 'car']);
  await hasTexts(list(page).locator('mark'), ['puppy']);
  await hasTexts(marked(page, 'Lines left out'), ['banana']);
  await type(page, 'Search for', 'ξξξ');
  await hasText(status(page, 'Summary'), 'This model knows none of those words.');
  await type(page, 'Your lines', '');
  await hasText(status(page, 'Summary'), /^There are no lines/);
});

test('100,000 pasted lines are searched from outside the field, and too many are refused', async (t) => {
  const page = await visitSearch(t, { permissions: ['clipboard-write'] });
  const lines = Array.from(
    { length: 100_000 },
    (_, i) => `${i === 87_654 ? 'horse' : 'money'} #${i}`,
  );
  await storeAs(page, 'float32');
  await page.getByLabel('Your lines').selectText();
  await paste(page, lines.join('\n'));
  await type(page, 'Search for', 'horses');
  await hasText(status(page, 'Summary'), /^Ranked 100,000 lines/);
  await hasText(matches(page).first(), 'horse #87654');
  assert.equal(await page.getByLabel('Your lines').inputValue(), '[Pasted text: 100,000 lines]\n');

  await press(page, 'Add 100,000 made-up lines');
  await hasError(page, 'Your lines', /200,000 different lines; this page searches up to 120,000/);
  await hasTexts(matches(page), []);
});

test('a long paste can be viewed, undone, replaced and removed, and outlasts a reload', async (t) => {
  const page = await visitSearch(t, { permissions: ['clipboard-write'] });
  const field = page.getByRole('textbox', { name: 'Your lines' });
  const many = (word, count) => Array.from({ length: count }, (_, i) => `${word} #${i}`).join('\n');
  const searches = (count) => hasText(status(page, 'Summary'), new RegExp(`^Searched ${count} `));
  await field.selectText();
  await paste(page, many('dog', 1100));
  await searches('1,100');
  await page.keyboard.press('ControlOrMeta+Z');
  await searches('20');
  await page.keyboard.press('ControlOrMeta+Shift+Z');
  await searches('1,100');
  await page.keyboard.press('ControlOrMeta+A');
  await paste(page, many('cat', 1200));
  await searches('1,200');
  await paste(page, many('car', 1200));
  await searches('2,400');

  await page.reload();
  await searches('2,400');
  await page.getByRole('button', { name: 'View' }).last().click();
  assert.match(await page.getByLabel('Its start').inputValue(), /^car #0\ncar #1\n/);
  await page.getByRole('button', { name: 'Remove' }).first().dblclick();
  await searches('1,200');
  await page.reload();
  await page.getByRole('button', { name: 'Put back' }).last().click();
  await searches('2,400');
});

test('a paste that cannot outlast a reload says so before and after', async (t) => {
  const page = await visitSearch(t, { permissions: ['clipboard-write'] });
  await page.getByLabel('Your lines').click();
  await paste(page, 'a dog\n'.repeat(400_000));
  await page.getByText('no room to keep this').waitFor();
  await hasText(page.getByRole('note', { name: 'Repeated lines' }), /399,999 lines/);
  const asked = page.waitForEvent('dialog').then((dialog) => dialog.accept());
  await Promise.all([asked, page.reload()]);
  await page.getByText('did not outlast the reload').waitFor();
  await hasText(status(page, 'Summary'), /^Searched 2[01] lines/);
});

test('a line or a query that the model reads only in part is named', async (t) => {
  const page = await visitSearch(t);
  await type(page, 'Your lines', `${'a cat '.repeat(100)}\n${'a dog '.repeat(600)} airport`);
  const note = page.getByRole('note', { name: 'Lines cut short' });
  await hasTexts(note.locator('bdi'), [`${'a dog '.repeat(7).slice(0, 40)}…`]);
  await type(page, 'Search for', 'dog '.repeat(900));
  await hasText(status(page, 'Summary'), /query is longer than the model reads/);
});

test('a dropped text file adds its lines, which stay text and fit a phone', async (t) => {
  const page = await visitSearch(t, PHONE);
  const markup = `<img src=x onerror=alert(1)> doctor ${'w'.repeat(200)}`;
  await type(page, 'Your lines', '');
  const wide = Buffer.from(`\ufeff${markup}\r\n`, 'utf16le');
  await drop(page, { 'old.txt': Buffer.from('dog\ncafé', 'latin1'), [markup]: wide, empty: ' ' });
  await hasText(
    page.getByRole('alert'),
    'old.txt was not added: line 2 is not UTF-8, or has a “\ufffd”.\nempty was not added: it is empty.',
  );
  await hasTexts(matches(page), [markup]);
  assert.equal(await page.locator('main img').count(), 0);
  assert.equal(await scrollsSideways(page), false);
  await press(page, 'Remove');
  await hasTexts(matches(page), []);
});

/** The sample's tokenizer, with a table in which four words have a direction and the rest none. */
function hubFiles() {
  const tokenizer = readFileSync(new URL('../../sample/tokenizer.json', import.meta.url));
  const { vocab } = JSON.parse(tokenizer).model;
  const rows = Object.keys(vocab).map(() => Array(16).fill(0));
  const directions = { red: [1, 0], dog: [3, 4], blue: [-1, 0], cat: [5, -12] };
  for (const [word, direction] of Object.entries(directions))
    rows[vocab[word]].splice(0, 2, ...direction);
  return {
    'config.json': Buffer.from('{}'),
    'tokenizer.json': tokenizer,
    'model.safetensors': tablesFile({ embeddings: rows }),
  };
}

function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/**
 * Serves `acme/tiny`, holding back its table until the function that this gives is called. As the
 * hub does, it answers 401 for a model that does not exist, and 404 for a file that does not.
 */
async function playHub(page) {
  const files = hubFiles();
  const { open, opened } = gate();
  await page.context().route('https://huggingface.co/**', async (route) => {
    const name = route.request().url().split('/acme/tiny/resolve/main/')[1];
    const refuse = (status, why) => route.fulfill({ status, headers: { ...CORS, ...why } });
    if (!name) return refuse(401, { 'x-error-message': 'Invalid username or password.' });
    if (!files[name]) return refuse(404, { 'x-error-code': 'EntryNotFound' });
    if (name === 'model.safetensors') await opened;
    return route.fulfill(rangeReply({ headers: route.request().headers() }, files[name], CORS));
  });
  return open;
}

async function load(page, name) {
  await type(page, MODEL_FIELD, name);
  await press(page, 'Load');
}

test('a model is loaded by its address, behind a progress bar, and then ranks the lines', async (t) => {
  const page = await visitSearch(t);
  const release = await playHub(page);
  await load(page, 'https://huggingface.co/acme/tiny/tree/main');
  await page.getByRole('progressbar').waitFor();
  await type(page, 'Your lines', 'blue\r\n\n  dog \nred\nred');
  await type(page, 'Search for', 'red');
  await eventually(() => matches(page).count(), 3);
  release();
  await hasText(status(page, 'Model in use'), 'Using acme/tiny.');
  await hasTexts(scores(page), ['1.00', '0.60', '-1.00']);
  await hasTexts(matches(page), ['red', 'dog', 'blue']);
  await storeAs(page, 'int8');
  await page.reload();
  await hasText(status(page, 'Model in use'), 'Using acme/tiny.');
  assert.ok(await page.getByRole('radio', { name: 'int8' }).isChecked());
  await press(page, 'Back to the sample');
  await hasTexts(matches(page), ['red', 'blue', 'dog']);
  assert.ok(await hasFocus(page.getByRole('form', { name: 'Model' })));
});

test('each format shows its size and how the ranking changes, and can be downloaded', async (t) => {
  const page = await visitSearch(t);
  (await playHub(page))();
  await load(page, 'acme/tiny');
  await type(page, 'Your lines', 'dog\ncat');
  await type(page, 'Search for', 'red');
  await hasTexts(scores(page), ['0.60', '0.38']);
  // Two rows of 16 values; the integers have a float32 scale for each row.
  const sizes = async () => (await page.locator('.formats b').allTextContents()).slice(1);
  await eventually(sizes, ['128 B', '40 B', '24 B', '4 B']);

  // As int4, dog is (5, 7) and cat is (3, -7).
  await storeAs(page, 'int4');
  await hasTexts(scores(page), ['0.58', '0.39']);
  await storeAs(page, 'bits');
  await hasTexts(list(page).getByRole('listitem'), ['catup 10', 'dogdown 11']);
  await hasText(status(page, 'Summary'), /finds 2 of the 2 that float32 does, with 0 in the same/);

  const table = await downloadBy(page.getByRole('button', { name: 'Download the table' }));
  assert.equal(table.name, 'vectors.bits.safetensors');
  assert.deepEqual([...table.bytes.subarray(-4)], [0b1100_0000, 0, 0b1000_0000, 0]);
  const lines = await downloadBy(page.getByRole('button', { name: 'Download its lines' }));
  assert.equal(String(lines.bytes), 'dog\ncat\n');
});

test('a wrong name or Cancel leaves the sample, even before that has arrived', async (t) => {
  const sample = gate();
  const before = (page) =>
    page
      .context()
      .route('**/sample/tokenizer.json', (route) => sample.opened.then(() => route.continue()));
  const page = await visit(t, '#search', { before, expected: /40[14]/ });
  await playHub(page);
  await load(page, 'acme/absent');
  await hasError(page, MODEL_FIELD, /acme\/absent.*name/);
  await load(page, 'acme/tiny');
  await press(page.getByRole('form', { name: 'Model' }), 'Cancel');
  sample.open();
  await type(page, 'Search for', 'live music');
  await hasText(matches(page).first(), 'The band played guitar and piano all night');
  await hasTexts(page.getByRole('alert'), []);
});

test('a folder on the page’s own host is loaded, by the address that Try again finds', async (t) => {
  const page = await visitSearch(t, { expected: /404/ });
  await load(page, '/models/mine/');
  await hasError(page, MODEL_FIELD, /models\/mine/);
  await type(page, MODEL_FIELD, '/demo/sample/?token=secret');
  await press(page, 'Try again');
  await hasText(status(page, 'Model in use'), /^Using http:.*\/demo\/sample\/\.$/);
});
