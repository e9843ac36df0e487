// The demo's Tables view: searching, quantising and splitting what is open.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { init } from 'wasm-gather';
import { concat, safetensorsHeader } from '../support/file-writers.mjs';
import * as onnx from '../support/onnx-writer.mjs';
import { rangeReply } from '../support/range-server.mjs';
import {
  CORS,
  downloadBy,
  eventually,
  figuresIn,
  hasError,
  hasText,
  hasTexts,
  openUrl,
  press,
  serveAcrossOrigins,
  startDemo,
  tablesFile,
  type,
} from './page.mjs';
import { open, read, tablesVisitor, values } from './tables-page.mjs';

const { site, visit, stop } = await startDemo();
after(stop);
const visitTables = tablesVisitor(visit);

const neighbours = (page) => page.getByRole('list', { name: 'Nearest rows' }).getByRole('listitem');

async function find(page, row) {
  await type(page, 'Nearest to row', row);
  await press(page, 'Find');
}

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

test('a row with no direction has no neighbours, and Try again takes the field’s row', async (t) => {
  const page = await visitTables(t);
  const rows = [[1, 0], [0, 0], [1, 1], [2, NaN], ...Array(1000).fill([-1, 0])];
  await open(page, 'odd', tablesFile({ t: rows }));
  await find(page, '0');
  await eventually(
    async () => (await neighbours(page).allTextContents()).slice(0, 2),
    ['row 20.71', 'row 4-1.00'],
  );
  await find(page, '1');
  await hasText(page.getByRole('alert'), /^Row 1 is all zeros/);
  await find(page, '3');
  await hasText(page.getByRole('alert'), /^Row 3 has NaN in column 1/);
  await type(page, 'Nearest to row', '1,003');
  await press(page, 'Try again');
  await page.getByText('Nearest to row 1003:').waitFor();
});

test('packed bits are ranked by how many differ, and unknown bytes are asked about', async (t) => {
  const page = await visitTables(t);
  // As bytes these are 128, 192 and 127, of which any two have a cosine of 1.
  const rows = ['+-------', '++------', '-+++++++'].map((row) =>
    [...row].map((sign) => +`${sign}1`),
  );
  await open(page, 'signs.safetensors', tablesFile({ t: rows }));
  await page.getByLabel('Store as').selectOption('bits');
  await press(page, 'Quantise');
  const { name, bytes } = await downloadBy(page.getByRole('button', { name: 'Download' }));
  await open(page, name, bytes);
  await find(page, '0');
  await hasTexts(neighbours(page), ['row 11', 'row 28']);

  const header = safetensorsHeader({ t: { dtype: 'U8', shape: [3, 1], data_offsets: [0, 3] } });
  await open(page, 'bytes', concat(header, Uint8Array.of(128, 192, 127)));
  await page.getByText('may be numbers, packed bits or narrower codes').waitFor();
  assert.equal(await page.getByRole('button', { name: 'Find' }).count(), 0);
  await page.getByLabel('values').selectOption('packed bits');
  await press(page, 'Apply');
  await find(page, '2');
  await hasTexts(neighbours(page), ['row 17', 'row 08']);
});

test('a table of MLX or compressed-tensors is declared, and decodes as its writer does', async (t) => {
  const page = await visitTables(t);
  const bytes = read('fixtures/files/writers.safetensors');
  const file = await (await init()).open(bytes);
  await open(page, 'writers.safetensors', bytes);
  const tables = {
    'mlx2.weight': { values: 'uint2', scale: 'mlx2.scales', bias: 'mlx2.biases' },
    'packed4.weight_packed': { values: 'uint4', scale: 'packed4.weight_scale', zeroPoint: '8' },
  };
  for (const [name, { zeroPoint = '', ...choices }] of Object.entries(tables)) {
    await page.getByRole('radio', { name: new RegExp(`^${name} `) }).check();
    await page.getByText('may be numbers').waitFor();
    for (const [field, choice] of Object.entries(choices))
      await page.getByLabel(field, { exact: true }).selectOption(choice);
    await type(page, 'zeroPoint', zeroPoint);
    await press(page, 'Apply');
    await type(page, 'Rows to look up', '3');
    const [decoded] = (await file.embeddingLookup(name.replace(/\..*/, '.decoded'), 3)).data;
    await hasTexts(values(page), [String(Number(decoded.toPrecision(4)))]);
    await press(page, 'Quantise');
    await page.getByRole('button', { name: `writers.${name}.` }).waitFor();
  }
  await type(page, 'blockSize', '7');
  await page.keyboard.press('Enter');
  await hasText(page.getByRole('alert'), /does not fit/);
  await hasTexts(values(page), []);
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
  assert.equal(name, 'small.t.int4.safetensors');

  await page.getByLabel('Store as').selectOption('bits');
  await eventually(() => figuresIn(page, 'Size and error'), {});
  await open(page, name, bytes);
  await hasTexts(values(page), ['7', '6']);
  // A row now takes 6 bytes, and GGUF's blocks do not fit its 4 values.
  await hasTexts(page.getByLabel('Store as').locator('option'), ['bits']);
});

/** A model that gathers rows of `words`, a table of [100, 8] that counts up, and adds a bias. */
function embeddingModel(bias = onnx.raw(new Float32Array(200))) {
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
    initializer('bias', 1, [25, 8], bias),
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

test('a split says what the new model still needs, and notices a changed or cut file', async (t) => {
  const model = embeddingModel(onnx.external({ location: 'weights', length: 800 }));
  let [etag, isCut] = ['"a"', false];
  const server = await serveAcrossOrigins(t, (request, response) => {
    const bytes = request.url === '/weights' ? new Uint8Array(800) : model;
    if (!isCut) return rangeReply(request, bytes, { ...CORS, etag });
    response.writeHead(200, { ...CORS, etag, 'content-length': bytes.length });
    response.write(bytes.subarray(0, 100), () => response.socket.end());
  });
  const page = await visitTables(t, { expected: /ERR_CONTENT_LENGTH_MISMATCH/ });
  await openUrl(page, `${server.url}/tiny.onnx`);
  await hasText(values(page).first(), '400');
  await press(page, 'Find the embedding tables');
  const alert = page.getByRole('region', { name: 'Split the model' }).getByRole('alert');
  await hasText(alert, /still reads 1 tensor from the original’s external data/);

  isCut = true;
  await press(page, 'Find the embedding tables');
  await hasText(alert, /^tiny\.onnx broke off .* the connection was cut/);
  [etag, isCut] = ['"b"', false];
  await press(page, 'Try again');
  await hasText(alert, /^tiny\.onnx has changed since it was opened/);
  await press(page, 'Quantise');
  await hasText(
    page.getByRole('form', { name: 'Make it smaller' }).getByRole('alert'),
    /has changed/,
  );
});
