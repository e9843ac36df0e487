// The demo's Tables view: opening files, and looking up their rows.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { concat, countingNpy, safetensorsHeader } from '../support/file-writers.mjs';
import * as onnx from '../support/onnx-writer.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';
import {
  CORS,
  downloadBy,
  drop,
  eventually,
  figuresIn,
  goTo,
  hasError,
  hasText,
  hasTexts,
  isInSight,
  PHONE,
  press,
  scrollsSideways,
  startDemo,
  tablesFile,
  type,
} from './page.mjs';

const { site, visit, stop } = await startDemo();
after(stop);

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url));
const FIXTURES = JSON.parse(read('fixtures/files.json'));
const URL_FIELD = 'Or a file’s URL';

const fileName = (page) =>
  page.getByRole('region', { name: 'File', exact: true }).getByRole('heading');
const values = (page) => page.getByRole('table', { name: 'Rows' }).locator('.value');
const pixels = (page) =>
  page
    .locator('canvas')
    .first()
    .evaluate((canvas) => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, 1).data]);

async function visitTables(t, options) {
  const page = await visit(t, '#tables', options);
  await values(page).first().waitFor();
  return page;
}

async function open(page, name, bytes) {
  await drop(page, { [name]: bytes });
  await fileName(page).getByText(name).waitFor();
}

async function openUrl(page, url) {
  await type(page, URL_FIELD, url);
  await press(page, 'Open');
}

/** A server of files that allows CORS. `answer` gives a reply, or nothing to keep the page waiting. */
const serveAcrossOrigins = (t, answer) =>
  serve(t, (request) =>
    request.method === 'OPTIONS'
      ? { status: 204, headers: { ...CORS, 'access-control-allow-headers': '*' } }
      : answer(request),
  );

test('it starts on the sample, and can go back to it', async (t) => {
  const page = await visitTables(t);
  const sample = read('../sample/model.safetensors');
  const table = new Int8Array(sample.subarray(8 + sample.readUInt32LE(0)));
  await open(page, 'other.npy', countingNpy(6, 4));
  await press(page, 'Back to the sample');
  await hasText(fileName(page), /^sample/);
  await type(page, 'Rows to look up', '900, 2000-2001');
  await hasTexts(
    values(page),
    [900, 2000, 2001].map((row) => String(table[row * 64])),
  );
});

test('a dropped file of each format shows what its real writer put there', async (t) => {
  const page = await visitTables(t);
  const chosen = {
    'version2.npy': 'array',
    'mixed.safetensors': '埋め込み🙂',
    'mixed.gguf': 'token_embd.weight',
    'constants.tflite': 'blockwise',
  };
  for (const [file, name] of Object.entries(chosen)) {
    await open(page, file, read(`fixtures/files/${file}`));
    const listed = await page
      .getByRole('group', { name: 'Tensors' })
      .locator('bdi')
      .allTextContents();
    assert.deepEqual(listed.sort(), FIXTURES[file].map((tensor) => tensor.name).sort());

    const tensor = FIXTURES[file].find((one) => one.name === name);
    await page.getByRole('radio', { name }).check();
    await page.getByRole('table', { name: `Rows of ${name}` }).waitFor();
    await type(page, 'Rows to look up', '3, 0');
    await page.getByRole('slider', { name: 'Column' }).fill('2');
    const expected = [3, 0].map((row) =>
      Number(tensor.values[row * tensor.shape[1] + 2].toPrecision(4)),
    );
    await hasTexts(values(page), expected.map(String));
  }
  assert.ok(await page.getByRole('radio', { name: /words .*unsupported/ }).isDisabled());
});

test('float8 is decoded, and a complex number’s parts are named', async (t) => {
  const page = await visitTables(t);
  const header = safetensorsHeader({
    complex: { dtype: 'C64', shape: [1, 2], data_offsets: [0, 16] },
    small: { dtype: 'F8_E4M3', shape: [2, 1], data_offsets: [16, 18] },
  });
  // A sign, four bits of exponent biased by 7, and three of fraction.
  const float8 = Uint8Array.of(0b0_0111_100, 0b1_1000_000);
  await open(page, 'kinds.safetensors', concat(header, Float32Array.of(1, 2, 3, 4), float8));
  await hasTexts(values(page), ['1.5', '-2']);
  await page.getByRole('radio', { name: 'complex' }).check();
  await hasTexts(values(page), ['1']);
  await page.getByRole('slider', { name: 'Column' }).fill('3');
  await hasTexts(page.getByRole('columnheader'), ['row', 'col 1 imag']);
  await hasTexts(values(page), ['4']);
});

test('the heat map is blue below zero and orange above, and loses no outlier', async (t) => {
  const page = await visitTables(t);
  const file = {
    name: 'signs',
    mimeType: 'application/octet-stream',
    buffer: tablesFile({ t: [[-2, 0, 2]] }),
  };
  await page.locator('input[type=file]').setInputFiles(file);
  await hasTexts(values(page), ['-2']);
  await eventually(() => pixels(page), [59, 110, 240, 255, 0, 0, 0, 0, 240, 110, 40, 255]);

  await open(page, 'spike', tablesFile({ t: [Array(4096).fill(0).with(1234, 5)] }));
  await eventually(async () => (await pixels(page)).filter(Boolean), [240, 110, 40, 255]);
  assert.ok(await page.locator('canvas').evaluate((canvas) => canvas.width < canvas.clientWidth));
});

test('the chosen tensor is in sight, however far down a long list it is', async (t) => {
  const page = await visitTables(t, { viewport: { width: 1280, height: 1000 } });
  const short = Array.from({ length: 300 }, (_, i) => [`layer.${i}`, [[i]]]);
  await open(page, 'many', tablesFile({ ...Object.fromEntries(short), tall: [[1], [2]] }));
  await hasTexts(values(page), ['1', '2']);
  assert.ok(await isInSight(page.getByRole('radio', { name: 'tall', checked: true })));
});

test('a bad file or a bad row gets a message, and the open file stays usable', async (t) => {
  const page = await visitTables(t);
  await open(page, 'good.npy', countingNpy(100, 4));
  const faults = [
    ['100', /no row 100: .* numbered 0 to 99/],
    ['1, two', /“two” is neither/],
    ['0-99999999999', /up to 64 rows/],
  ];
  for (const [text, message] of faults) {
    await type(page, 'Rows to look up', text);
    await hasError(page, 'Rows to look up', message);
    await hasTexts(values(page), []);
  }
  await type(page, 'Rows to look up', '1');
  await hasTexts(values(page), ['4']);

  await drop(page, { 'cut.npy': countingNpy(6, 4).subarray(0, 150) });
  await hasText(page.getByRole('alert'), /^cut\.npy was not opened: .*cut off/);
  await type(page, 'Rows to look up', '5');
  await hasTexts(values(page), ['20']);
});

test('every dropped file is tried, and so are those in a dropped folder', async (t) => {
  const page = await visitTables(t);
  const notes = Buffer.from('These are not tensors at all.');
  await drop(page, { 'notes.txt': notes, 'a.npy': countingNpy(2, 3), 'b.npy': countingNpy(2, 7) });
  await hasText(page.getByRole('alert'), /^notes\.txt was not opened: the file is not /);
  await hasTexts(values(page), ['0', '3']);
  await press(page, 'b.npy');
  await hasTexts(values(page), ['0', '7']);

  const devtools = await page.context().newCDPSession(page);
  async function dropFolder(path) {
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
      await devtools.send('Input.dispatchDragEvent', { type, x: 100, y: 100, data });
    }
  }
  const folder = join(scratchFolder(), 'model');
  mkdirSync(folder);
  writeFileSync(join(folder, 'notes.txt'), notes);
  await dropFolder(folder);
  await hasText(page.getByRole('alert'), /^model was not opened: it is a folder with no /);
  writeFileSync(join(folder, 'inside.npy'), countingNpy(2, 9));
  await dropFolder(folder);
  await hasTexts(values(page), ['0', '9']);
});

test('a URL is read by ranges, and the page counts the bytes that the server sent', async (t) => {
  const file = countingNpy(50_000, 100);
  let sent = 0;
  const server = await serveAcrossOrigins(t, (request) => {
    if (request.url !== '/big.npy') return { status: 404, headers: CORS };
    const reply = rangeReply(request, file, CORS);
    sent += reply.body.length;
    return reply;
  });
  const page = await visitTables(t, { expected: /404/ });
  await openUrl(page, `${server.url}/absent.npy`);
  await hasError(page, URL_FIELD, /absent\.npy.*HTTP 404/);

  await openUrl(page, ` ${server.url.replace('http://', '')}/big.npy `);
  await hasText(values(page).first(), '2500000');
  await type(page, 'Rows to look up', '49999, 30000');
  await hasTexts(values(page), ['4999900', '3000000']);
  assert.ok(sent < 100_000);
  const counted = `Read ${Number((sent / 1000).toPrecision(3))} kB of 20 MB`;
  await hasText(page.getByRole('status', { name: 'Bytes read' }), new RegExp(`^${counted}`));
});

test('a file’s page on the hub stands for the file, and a lack of CORS is named', async (t) => {
  const page = await visitTables(t, { expected: /CORS|ERR_FAILED/ });
  await page
    .context()
    .route('https://huggingface.co/acme/tiny/resolve/main/t.npy', (route) =>
      route.fulfill(rangeReply({ headers: route.request().headers() }, countingNpy(2, 5), CORS)),
    );
  await openUrl(page, 'huggingface.co/acme/tiny/blob/main/t.npy');
  await hasTexts(values(page), ['0', '5']);
  await openUrl(page, 'https://huggingface.co/acme/tiny');
  await hasError(page, URL_FIELD, /one of its files/);

  // Playwright answers for CORS itself while it routes requests.
  await page.context().unrouteAll();
  const closed = await serve(t, (request) => rangeReply(request, countingNpy(2, 5)));
  await openUrl(page, `${closed.url}/t.npy`);
  await hasError(page, URL_FIELD, /Access-Control-Allow-Origin/);
});

test('a stalled lookup blocks nothing and can be cancelled, and a failed one tried again', async (t) => {
  const file = tablesFile({ first: Array(9000).fill(Array(50).fill(1)), second: [[7]] });
  let reply = (request) => rangeReply(request, file, CORS);
  const working = reply;
  const server = await serveAcrossOrigins(t, (request) => reply(request));
  const page = await visitTables(t, { expected: /400/ });
  await openUrl(page, `${server.url}/two.safetensors`);
  await hasText(values(page).first(), '1');

  reply = () => undefined;
  await page.getByRole('radio', { name: 'second' }).check();
  await page.getByRole('progressbar').waitFor();
  await hasTexts(values(page), []);
  await press(page, 'Cancel');
  reply = () => ({ status: 400, headers: CORS });
  await press(page, 'Try again');
  await hasText(page.getByRole('alert'), /HTTP 400/);
  reply = working;
  await press(page, 'Try again');
  await hasTexts(values(page), ['7']);

  reply = () => undefined;
  await page.getByRole('radio', { name: 'first' }).check();
  await type(page, 'Rows to look up', '8000');
  await page.getByRole('progressbar').waitFor();
  reply = working;
  await type(page, 'Rows to look up', '7000, 7001');
  await hasTexts(values(page), ['1', '1']);
});

test('a row’s nearest rows are listed by their cosines', async (t) => {
  const page = await visitTables(t);
  await open(
    page,
    'arrows',
    tablesFile({
      t: [
        [-1, 0],
        [3, 4],
        [2, 0],
        [0, 5],
        [8, 6],
      ],
    }),
  );
  await type(page, 'Nearest to row', '5');
  await hasError(page, 'Nearest to row', /no row 5/);
  await type(page, 'Nearest to row', '2');
  await press(page, 'Find');
  await hasTexts(page.getByRole('list', { name: 'Nearest rows' }).getByRole('listitem'), [
    'row 40.80',
    'row 10.60',
    'row 30.00',
    'row 0-1.00',
  ]);
});

test('a table is quantised, with its size and error, into a file that opens', async (t) => {
  const page = await visitTables(t);
  // int4's scales are 1 and 2, so only 2.25 and 5.5 change: by 0.25 and 0.5.
  const rows = [
    [7, 2.25, -3, 0],
    [5.5, 14, 0, -2],
  ];
  await open(page, 'small.safetensors', tablesFile({ t: rows }));
  await page.getByLabel('Store as').selectOption('int4');
  await press(page, 'Quantise');
  const relative = (100 * Math.hypot(0.25, 0.5)) / Math.hypot(...rows.flat());
  await eventually(() => figuresIn(page, 'Size and error'), {
    'Size before': '32 B',
    'Size after': '12 B',
    'Relative error': `${relative.toPrecision(3)}%`,
    'Largest error': '0.5',
  });
  const { name, bytes } = await downloadBy(page.getByRole('button', { name: 'Download' }));
  assert.equal(name, 'small.int4.safetensors');

  await page.getByLabel('Store as').selectOption('q8_0');
  await eventually(() => figuresIn(page, 'Size and error'), {});
  await press(page, 'Quantise');
  await hasText(page.getByRole('alert'), /blocks of 32/);
  await open(page, name, bytes);
  await hasTexts(values(page), ['7', '6']);
});

/** A model that gathers rows of `words`, a table of [100, 8] that counts up, and adds a bias. */
function embeddingModel() {
  const { bytes, number, initializer, raw } = onnx;
  const node = (operator, inputs, output) =>
    bytes(1, ...inputs.map((input) => bytes(1, input)), bytes(2, output), bytes(4, operator));
  const value = (field, name, type, shape) => {
    const dimensions = shape.map((length) => bytes(1, number(1, length)));
    return bytes(
      field,
      bytes(1, name),
      bytes(2, bytes(1, number(1, type), bytes(2, ...dimensions))),
    );
  };
  const graph = onnx.model([
    node('Gather', ['words', 'ids'], 'rows'),
    node('Add', ['rows', 'bias'], 'sums'),
    initializer('words', 1, [100, 8], raw(new Float32Array(800).map((_, i) => i))),
    initializer('bias', 1, [25, 8], raw(new Float32Array(200))),
    value(11, 'ids', 7, [25]),
    value(12, 'sums', 1, [25, 8]),
  ]);
  return concat(graph, bytes(8, number(2, 17)));
}

test('an ONNX model is split, by code that is fetched only then', async (t) => {
  const scripts = [];
  const before = (page) => page.context().on('request', (request) => scripts.push(request.url()));
  const page = await visitTables(t, { before });
  const original = embeddingModel();
  const server = await serveAcrossOrigins(t, (request) => rangeReply(request, original, CORS));
  await openUrl(page, `${server.url}/tiny.onnx`);
  await hasText(values(page).first(), '400');
  const splitters = () =>
    scripts
      .filter((url) => url.endsWith('.js'))
      .filter((url) => readFileSync(join(site, '..', new URL(url).pathname)).includes('minBytes'));
  assert.deepEqual(splitters(), []);

  await press(page, 'Find the embedding tables');
  const card = page.getByRole('region', { name: 'Split the model' });
  const share = ((100 * 3200) / original.length).toPrecision(3);
  await hasText(card.getByRole('status'), new RegExp(`^${share}% of this file .* 3.2 kB of`));
  await hasText(card.getByRole('listitem'), /^words is taken out. Look up ids in it/);
  assert.notDeepEqual(splitters(), []);

  const model = await downloadBy(card.getByRole('button', { name: 'tiny.split.onnx' }));
  const tables = await downloadBy(card.getByRole('button', { name: 'tiny.tables.safetensors' }));
  await open(page, tables.name, tables.bytes);
  await hasText(values(page).first(), '400');
  await open(page, model.name, model.bytes);
  await hasTexts(page.getByRole('group', { name: 'Tensors' }).locator('bdi'), ['bias']);
  await press(page, 'Find the embedding tables');
  await hasText(card.getByRole('status'), /^This model has no embedding table/);
});

test('names stay text, and long ones fit a phone', async (t) => {
  const page = await visitTables(t, PHONE);
  const markup = `<img src=x onerror=alert(1)> ${'w'.repeat(200)}`;
  await open(page, markup, tablesFile({ [markup]: [[7]] }));
  await hasTexts(page.getByRole('group', { name: 'Tensors' }).locator('bdi'), [markup]);
  await press(page, 'Quantise');
  await page.getByRole('button', { name: 'Download' }).waitFor();
  assert.equal(await page.locator('main img').count(), 0);
  assert.equal(await scrollsSideways(page), false);
});

test('the sample works from a host that ignores Range', async (t) => {
  const host = await serve(t, ({ url }) => {
    const type = {
      js: 'text/javascript',
      css: 'text/css',
      html: 'text/html',
      svg: 'image/svg+xml',
    }[url.split('.').pop()];
    return {
      status: 200,
      headers: type && { 'content-type': type },
      body: readFileSync(site + url),
    };
  });
  const page = await visit(t, '');
  await page.goto(`${host.url}/index.html#tables`);
  await eventually(() => values(page).count(), 10);
  await goTo(page, 'Search');
  await page.getByText('Ranked 20 lines').waitFor();
});
