// The demo's Tables view: opening files, and looking up their rows.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { concat, countingNpy, safetensorsHeader } from '../support/file-writers.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';
import {
  CORS,
  drop,
  eventually,
  goTo,
  hasError,
  hasFocus,
  hasText,
  hasTexts,
  isInSight,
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
import { fileName, open, read, tablesVisitor, values } from './tables-page.mjs';

const { site, visit, stop } = await startDemo();
after(stop);
const visitTables = tablesVisitor(visit);

const FIXTURES = JSON.parse(read('fixtures/files.json'));

const pixels = (page) =>
  page
    .locator('canvas')
    .first()
    .evaluate((canvas) => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, 1).data]);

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

test('JSON rows open as a table, and metadata is shown', async (t) => {
  const page = await visitTables(t);
  await open(page, 'rows.json', '[\n [1.5, 2],\n [3, 4]\n]');
  await hasTexts(values(page), ['1.5', '3']);
  await open(page, 'rows.jsonl', Buffer.from('\ufeff[5, 6]\r\n\r\n[7, 8]\r\n', 'utf16le'));
  await hasTexts(values(page), ['5', '7']);
  await open(page, 'reply.json', '{"data": [{"embedding": [9, 1]}, {"embedding": [8, 1]}]}');
  await hasTexts(values(page), ['9', '8']);
  const faults = [
    ['[1, 2]\n[3,', /line 2 is not JSON/],
    ['[1, 2]\n[3]', /row 1/],
    ['{"vocab": {}}', /must be lists of numbers/],
  ];
  for (const [text, message] of faults) {
    await drop(page, { 'bad.jsonl': text });
    await hasText(page.getByRole('alert'), message);
  }

  const t1 = { dtype: 'F32', shape: [1, 1], data_offsets: [0, 4] };
  const header = safetensorsHeader({ __metadata__: { model: '<b>mine</b>' }, t1 });
  await open(page, 'named', concat(header, Float32Array.of(1)));
  await hasTexts(page.locator('.metadata').locator('dt, dd'), ['model', '<b>mine</b>']);
  await open(page, 'archive.npz', read('fixtures/files/archive.npz'));
  await hasText(fileName(page), /npz, 1 tensor/);
  await values(page).first().waitFor();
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
    if (request.url !== '/big%20one.npy') return { status: 404, headers: CORS };
    const reply = rangeReply(request, file, CORS);
    sent += reply.body.length;
    return reply;
  });
  const page = await visitTables(t, { expected: /404/ });
  await openUrl(page, `${server.url}/absent.npy`);
  await hasError(page, URL_FIELD, /absent\.npy.*HTTP 404/);

  await type(page, URL_FIELD, ` ${server.url.replace('http://', '')}/big one.npy `);
  await press(page, 'Try again');
  await hasText(fileName(page), /^big one\.npy/);
  await hasText(values(page).first(), '2500000');
  await type(page, 'Rows to look up', '30,521');
  await hasError(page, 'Rows to look up', /one row or several. Write “30521” or “30, 521”/);
  await type(page, 'Rows to look up', '49999, 30000');
  await hasTexts(values(page), ['4999900', '3000000']);
  assert.ok(sent < 100_000);
  const counted = `Read ${Number((sent / 1000).toPrecision(3))} kB of 20 MB`;
  await hasText(page.getByRole('status', { name: 'Bytes read' }), new RegExp(`^${counted}`));

  await page.reload();
  await hasText(fileName(page), /^big one\.npy/);
  await press(page, 'Back to the sample');
  await page.reload();
  await hasText(fileName(page), /^sample/);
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

  const card = page.getByRole('region', { name: 'Look up rows' });
  reply = () => undefined;
  await page.getByRole('radio', { name: 'second' }).check();
  await card.getByRole('progressbar').waitFor();
  await hasTexts(values(page), []);
  await press(card, 'Cancel');
  assert.ok(await hasFocus(card.getByRole('button', { name: 'Try again' })));
  reply = () => ({ status: 400, headers: CORS });
  await press(card, 'Try again');
  await hasText(card.getByRole('alert'), /HTTP 400/);
  reply = working;
  await press(card, 'Try again');
  await hasTexts(values(page), ['7']);

  reply = () => undefined;
  await page.getByRole('radio', { name: 'first' }).check();
  await type(page, 'Rows to look up', '8000');
  await card.getByRole('progressbar').waitFor();
  reply = working;
  await type(page, 'Rows to look up', '7000, 7001');
  await hasTexts(values(page), ['1', '1']);
});

test('names stay text, and long ones fit a phone', async (t) => {
  const page = await visitTables(t, PHONE);
  const markup = `<img src=x onerror=alert(1)> ${'w'.repeat(200)}`;
  await open(page, markup, tablesFile({ [markup]: [[7, 7]] }));
  await hasTexts(page.getByRole('group', { name: 'Tensors' }).locator('bdi'), [markup]);
  await press(page, 'Quantise');
  await page.getByRole('button', { name: 'Download' }).waitFor();
  assert.equal(await page.locator('main img').count(), 0);
  assert.equal(await scrollsSideways(page), false);
});

test('the samples work from a host that ignores Range', async (t) => {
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
  await page.getByText('Searched 20 lines').waitFor();
  await press(page, 'A whole dictionary');
  await page.getByText('This host does not serve ranges').waitFor();
  await page.getByText('Searched 116,').waitFor();
});
