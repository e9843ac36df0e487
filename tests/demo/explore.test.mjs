// The demo's Explore view. Its inputs count up from 10, so expected values are worked out by hand.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { caption, cells, shows } from './explore-page.mjs';
import {
  eventually,
  figuresIn,
  goTo,
  hasError,
  hasText,
  hasTexts,
  PHONE,
  paste,
  press,
  startDemo,
  type,
} from './page.mjs';

const { visit, stop } = await startDemo();
after(stop);

const PRESETS = {
  gather: {
    Rows: [22, 23, 24, 25, 10, 11, 12, 13, 22, 23, 24, 25],
    Columns: [14, 11, 19, 16, 24, 21, 29, 26],
    'A matrix of indices': [10, 11, 12, 22, 23, 24, 16, 17, 18, 13, 14, 15],
    'In batches': [14, 10, 16, 16, 22, 23],
    'Wrap and clamp': [22, 23, 24, 25, 14, 15, 16, 17, 26, 27, 28, 29],
    'A bad index': [],
  },
  gatherND: {
    Elements: [13, 19, 25],
    'Rows of a cube': [30, 31, 32, 33, 10, 11, 12, 13],
    'In batches': [18, 19, 20, 21, 22, 23, 24, 25],
  },
  gatherElements: {
    'One from each column': [22, 19, 16, 13],
    'Reorder each row': [13, 12, 11, 10, 15, 14, 17, 16, 18, 18, 21, 21],
  },
  stablehloGather: {
    Windows: [11, 12, 13, 17, 18, 19, 31, 32, 33, 37, 38, 39],
    'Patches of a picture': Array(3 * 12 * 12).fill(''),
    'A clamped start': [10, 11, 12, 16, 17, 18, 31, 32, 33, 37, 38, 39],
    Rows: [22, 23, 24, 25, 10, 11, 12, 13],
    'In batches': [10, 11, 12, 19, 20, 21, 23, 24, 25],
  },
  nnapiGather: {
    Rows: [16, 17, 18, 10, 11, 12],
    'Quantised, on the last axis': [13, 10, 17, 14, 21, 18, 25, 22],
  },
  embeddingLookup: {
    'Token ids': [30, 31, 32, 33, 14, 15, 16, 17, 14, 15, 16, 17, 22, 23, 24, 25],
    'A real table': [101, 4937, 102].flatMap((id) => [0, 1, 383].map((at) => 10 + 384 * id + at)),
    'Decode int8': [13, 13.5, 14, 14.5, 5, 5.5, 6, 6.5],
    'Zeros for unknown ids': [18, 19, 20, 21, 0, 0, 0, 0, 26, 27, 28, 29],
  },
  embeddingBag: {
    'Mean of each bag': [18, 19, 20, 21, 22, 23, 24, 25, 22, 23, 24, 25],
    'Weighted sum': [19, 20.5, 22, 23.5, 22, 23, 24, 25],
    Padding: [30, 31, 32, 33, 18, 19, 20, 21],
  },
};

test('every preset shows its result', async (t) => {
  const page = await visit(t, '');
  for (const [operation, presets] of Object.entries(PRESETS)) {
    await press(page, operation);
    await hasTexts(
      page.getByRole('group', { name: 'Examples' }).getByRole('button'),
      Object.keys(presets),
    );
    for (const [title, values] of Object.entries(presets)) {
      await press(page, title);
      await shows(cells(page, 'result'), values);
    }
  }
});

test('a bad index is marked, and each policy says what became of it', async (t) => {
  const page = await visit(t, '#explore?operation=gather&shape=3,2&indices=0');
  await type(page, 'indices', '1, 7, -1');
  await hasError(page, 'indices', /^index 7 at indices\[1\] is out of bounds/);
  await shows(cells(page, 'indices', '.refused'), [7, -1]);
  await type(page, 'indices', '[[0, 1], [-1, 0]]');
  await hasError(page, 'indices', /^index -1 at indices\[1, 0\] .* Tick wrapNegative/);
  await type(page, 'indices', '1, 7, -1');
  await page.getByLabel('wrapNegative').check();
  await shows(cells(page, 'indices', '.refused'), [7]);

  await page.getByLabel('outOfBounds').selectOption('clamp');
  await shows(cells(page, 'result'), [12, 13, 14, 15, 14, 15]);
  await hasTexts(page.getByRole('listitem'), [
    'indices[1] = 7 is clamped to 2.',
    'indices[2] = -1 wraps to 2.',
  ]);
  await page.getByLabel('outOfBounds').selectOption('zero');
  await shows(cells(page, 'result'), [12, 13, 0, 0, 14, 15]);
  await cells(page, 'result').nth(2).hover();
  await hasText(caption(page), /no cell was read/);
  assert.equal(await page.getByRole('alert').count(), 0);
});

test('indices may be typed in any usual way, and other text gets a message', async (t) => {
  const page = await visit(t, '#explore?operation=gather&shape=3&indices=1');
  for (const text of [
    '[2, 0]',
    ' 2 0 ',
    '(2, 0,)',
    '[[2]\t[0]]',
    '[2. +0.]',
    '.2e1, 0',
    'array([2, 0])',
    'np.array([2, 0], dtype=int32)',
    'tensor([2,\u00a00])',
    "tensor([2, 0], device='cuda:0', dtype=torch.int32)",
    '[np.int64(2), np.int64(0)]',
    'Int32Array(2) [2, 0]',
    'new BigInt64Array([2n, 0n])',
    'Int32Array.of(2, 0)',
    '[Array(2, dtype=int32), Array(0, dtype=int32)]',
    'array<i64: 2, 0>',
    'dense<[2, 0]> : tensor<2xi64>',
  ]) {
    await type(page, 'indices', '1');
    await shows(cells(page, 'result'), [11]);
    await type(page, 'indices', text);
    await shows(cells(page, 'result'), [12, 10]);
  }
  await type(page, 'axis', '0, 1');
  await hasError(page, 'axis', 'axis must be one number');
  await type(page, 'axis', '3');
  await hasError(page, 'axis', /axis 3 does not exist/);
  await type(page, 'axis', '');
  const faults = [
    ['indices', '[2, ', /indices has an unfinished/],
    ['indices', '<b>', /only numbers, not “<b>”/],
    ['indices', '[1, [2]]', /equally deep/],
    ['indices', '[[1], [2, 0]]', /ragged/],
    ['indices', '1.5', /must be integers/],
    ['indices', 'np.arange(3)', /calls np.arange, which this page does not run/],
    ['indices', 'torch.arange(0, 2)', /calls torch.arange/],
    ['indices', 'np.array([1, 0, 1], dtype=bool)', /not a mask/],
    ['indices', '[2][0]', /a comma between/],
    ['indices', 'new Int32Array(2)', /calls Int32Array/],
    ['indices', 'np.array([1], ndmin=2)', /not “ndmin=2”/],
    ['indices', '3', /^index 3 at indices is out of bounds/],
    ['indices', '1-2', /not “1-2”/],
    ['shape', '1,000, 768', /thousands/],
    ['shape', '30,522, 768', /“30,522”: write thousands/],
    ['shape', '-1', /whole numbers/],
  ];
  for (const [field, text, message] of faults) {
    await type(page, field, text);
    await hasError(page, field, message);
  }
  await press(page, 'embeddingBag');
  await press(page, 'Weighted sum');
  await type(page, 'weights', '[1. .5 2e0 -1e-0]');
  await shows(cells(page, 'result'), PRESETS.embeddingBag['Weighted sum']);
  await type(page, 'weights', '1');
  await hasError(page, 'weights', /1 weights for 4 ids/);
  await type(page, 'weights', '');
  await type(page, 'shape', '6, 40000');
  await page.getByText('This page draws bags of up to 131,072 numbers').waitFor();
});

test('StableHLO’s numbers are explained as they change, and its clamping is shown', async (t) => {
  const page = await visit(t, '');
  await press(page, 'stablehloGather');
  const readings = page.getByRole('region', { name: 'Dimension numbers' });
  await hasText(readings, /Each slice is 2 × 3, out of the operand’s 5 × 6/);
  await type(page, 'sliceSizes', '1, 4');
  await hasTexts(page.getByRole('listitem'), [
    'startIndices[1, 1] = 3 is clamped to 2, so that its slice fits.',
  ]);
  await type(page, 'collapsedSliceDims', '0');
  await hasError(page, 'collapsedSliceDims', /constraint C1/);
  await hasText(readings, /A slice loses its axis 0/);
  await type(page, 'offsetDims', '0');
  await hasText(readings, /becomes the result’s axis 0\. The slices are laid out along its axis 1/);
  await shows(cells(page, 'result'), [11, 30, 12, 31, 13, 32, 14, 33]);
});

test('a real shape is drawn abridged, and the code is never that of an earlier call', async (t) => {
  const page = await visit(t, '#explore?operation=gather&shape=5,4&indices=[3]');
  const copy = page.getByRole('button', { name: 'Copy' });
  await type(page, 'shape', '');
  await page.keyboard.type('1000, 768');
  await shows(
    cells(page, 'result'),
    [0, 1, 767].map((column) => 10 + 3 * 768 + column),
  );
  await cells(page, 'result').first().focus();
  for (const key of ['ArrowRight', 'ArrowRight']) await page.keyboard.press(key);
  await hasText(caption(page), /^result\[0, 767\] = 3081 comes from params\[3, 767\]/);
  await hasText(page.locator('pre'), /shape: \[1000, 768\]/);

  await type(page, 'shape', '128256, 4096');
  await hasText(page.locator('pre'), /shape: \[128256, 4096\]/);
  await type(page, 'shape', '5, 4');
  await type(page, 'shape', '[5, ');
  await page.getByText('This drawing is out of date').waitFor();
  assert.ok(await copy.isDisabled());
  assert.doesNotMatch(await page.locator('pre').textContent(), /shape/);
});

test('a shape too large to draw has its result’s shape, and its errors', async (t) => {
  const page = await visit(t, '#explore?operation=gather&shape=30522,768&indices=[101,102]');
  const result = async () => (await figuresIn(page, 'Shapes')).result;
  await eventually(result, 'float32 [2, 768]');
  await type(page, 'axis', '5');
  await hasError(page, 'axis', /axis 5 does not exist/);
  await type(page, 'axis', '1');
  await eventually(result, 'float32 [30522, 2]');
  await type(page, 'indices', '[0, 768]');
  await hasError(page, 'indices', /^index 768 at indices\[1\] is out of bounds/);
  assert.equal(await result(), undefined);
  await type(page, 'shape', '256000, 2304');
  await eventually(result, 'float32 [256000, 2]');
  await hasText(page.getByRole('alert'), /under 2 GiB.* narrower than float32/);
  await type(page, 'shape', '2, 3');
  await type(page, 'indices', '0,'.repeat(65));
  await eventually(result, 'float32 [2, 65]');
});

/** As JAX 0.10 prints `x[i]` and a `vmap` of `dynamic_slice`, and as older versions wrote sizes. */
const GATHERS = {
  bert: '%6 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 768>}> : (tensor<30522x768xbf16>, tensor<8x128x1xi32>) -> tensor<8x128x768xbf16>',
  batched:
    '%6 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 1>, indices_are_sorted = true, slice_sizes = array<i64: 1, 3>}> : (tensor<4x7xf32>, tensor<4x1xi32>) -> tensor<4x3xf32> loc(#loc13)',
  old: '%1 = "stablehlo.gather"(%arg0, %0) {dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], start_index_map = [0, 1]>, slice_sizes = dense<1> : tensor<2xi64>} : (tensor<5x4xf32>, tensor<2x6xi32>) -> tensor<6xf32>',
};

test('a gather that JAX printed fills in the fields, wherever it is pasted', async (t) => {
  const page = await visit(t, '', { permissions: ['clipboard-write'] });
  const field = 'Paste a stablehlo.gather, as JAX prints it';
  const result = page.getByRole('figure', { name: 'result' }).locator('figcaption');
  await page.getByLabel('indices', { exact: true }).and(page.locator('input')).focus();
  await paste(page, `func.func @main() -> tensor<1xf32> {\n${GATHERS.batched}\n${GATHERS.old}\n}`);
  await hasText(result, 'result float32 [4, 3]');
  await page.getByText('from the first of 2 gathers').waitFor();
  assert.equal(await page.getByLabel('operandBatchingDims').inputValue(), '0');
  await hasTexts(page.getByRole('listitem'), []);

  await type(page, field, GATHERS.old);
  await hasText(result, 'result float32 [6]');
  await type(page, field, GATHERS.bert);
  await eventually(async () => (await figuresIn(page, 'Shapes')).result, 'float32 [8, 128, 768]');
  await hasText(page.locator('pre'), /shape: \[8, 128, 1\], data: new Int32Array\(1024\)/);

  const faults = [
    ['x[i]', /no stablehlo.gather here/],
    [GATHERS.bert.split(' : (')[0], /ends before its types/],
    [GATHERS.bert.replace('<8x', '<?x'), /each “\?”/],
  ];
  for (const [text, message] of faults) {
    await type(page, field, text);
    await hasError(page, field, message);
  }
  await page.goBack();
  await hasText(result, 'result float32 [6]');
});

test('on a phone, the field stays where it is while the drawing above it changes', async (t) => {
  const page = await visit(t, '', PHONE);
  const field = page.getByLabel('shape', { exact: true });
  await field.fill('');
  await field.evaluate((input) => input.scrollIntoView({ block: 'center' }));
  const { y } = await field.boundingBox();
  for (const key of '12, 6, 4') {
    await page.keyboard.type(key);
    assert.ok(Math.abs((await field.boundingBox()).y - y) < 3, `after ${key}`);
  }
  assert.ok(await page.locator('pre').evaluate((pre) => pre.scrollWidth <= pre.clientWidth));
});

test('a patch has the pixels of the picture', async (t) => {
  const page = await visit(t, '');
  await press(page, 'stablehloGather');
  await press(page, 'Patches of a picture');
  await type(page, 'indices', '[[3, 30]]');
  await eventually(() => cells(page, 'result').count(), 12 * 12);
  const colours = (name) =>
    cells(page, name).evaluateAll((all) => all.map((cell) => cell.style.background));
  const [picture, patch] = [await colours('operand'), await colours('result')];
  assert.deepEqual(
    patch,
    patch.map((_, i) => picture[(3 + Math.floor(i / 12)) * 48 + 30 + (i % 12)]),
  );
  assert.ok(new Set(patch).size > 10);
});

test('the URL keeps the state, through a reload and a visit to another view', async (t) => {
  const page = await visit(t, '');
  await type(page, 'indices', '[1]');
  await type(page, 'axis', '1');
  const hash = () => page.evaluate(() => location.hash);
  const expected = '#explore?operation=gather&shape=5,+4&indices=[1]&axis=1&contents=float32';
  await eventually(hash, expected);
  await goTo(page, 'Speed');
  await goTo(page, 'Explore');
  await eventually(hash, expected);
  await page.reload();
  await shows(cells(page, 'result'), [11, 15, 19, 23, 27]);
});

test('Back undoes an example or some typing, and an operation opens as it was left', async (t) => {
  const page = await visit(t, '#explore?operation=gather&shape=9&indices=[8]');
  await press(page, 'gather');
  await press(page, 'gatherND');
  await press(page, 'gather');
  await shows(cells(page, 'result'), [18]);
  await type(page, 'indices', '[7]');
  await type(page, 'indices', '[6]');
  await press(page, 'Columns');
  for (const result of [[16], [18], PRESETS.gatherND.Elements]) {
    await page.goBack();
    await shows(cells(page, 'result'), result);
  }
  await page.goForward();
  await shows(cells(page, 'result'), [18]);
});

/** The result of the JavaScript that Copy gives. */
async function runCopy(page) {
  await press(page, 'Copy');
  await page.getByText('Copied').waitFor();
  const source = await page.evaluate(() => navigator.clipboard.readText());
  const input = `${source}\nconsole.log(JSON.stringify([...result.data]));`;
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module'], { cwd: root, input }));
}

test('the copied JavaScript runs, and gives the result shown', async (t) => {
  const page = await visit(t, '', { permissions: ['clipboard-read', 'clipboard-write'] });
  const copied = {
    stablehloGather: 'In batches',
    embeddingLookup: 'Decode int8',
    embeddingBag: 'Weighted sum',
  };
  for (const [operation, title] of Object.entries(copied)) {
    await press(page, operation);
    await press(page, title);
    assert.deepEqual(await runCopy(page), PRESETS[operation][title]);
  }
  await press(page, 'stablehloGather');
  await press(page, 'Patches of a picture');
  assert.equal((await runCopy(page)).length, 3 * 12 * 12);
});

test('what a link gets wrong is said, as text, and stays out of the JavaScript', async (t) => {
  const text = `'+run()+'<img src=x>`;
  const query = `shape=2&indices=1&outOfBounds=${encodeURIComponent(text)}&wrapNegative=yes&axes=1`;
  const page = await visit(t, `#explore?operation=constructor&contents=int9&${query}`);
  await shows(cells(page, 'result'), [11]);
  const notice = await page.getByRole('alert').textContent();
  for (const word of ['constructor', 'int9', text, 'yes', 'axes'])
    assert.ok(notice.includes(`“${word}”`), word);
  assert.doesNotMatch(await page.locator('pre').textContent(), /run\(/);
  await type(page, 'indices', '0');
  await hasTexts(page.getByRole('alert'), []);
});
