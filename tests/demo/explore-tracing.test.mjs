// The demo's Explore view: pointing at cells. Inputs count up from 10.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { caption, cells, shows } from './explore-page.mjs';
import {
  eventually,
  hasError,
  hasText,
  hasTexts,
  isInSight,
  PHONE,
  press,
  scrollsSideways,
  startDemo,
  type,
} from './page.mjs';

const { visit, stop } = await startDemo();
after(stop);

test('pointing at a cell lights those it is tied to', async (t) => {
  const page = await visit(t, '#explore?operation=gather&shape=5,4&indices=[3,0,3]');
  await cells(page, 'result').nth(9).hover();
  await shows(cells(page, 'params', '.lit'), [23]);
  await hasText(caption(page), 'result[2, 1] = 23 comes from params[3, 1], chosen by indices[2].');
  await shows(cells(page, 'result', '.pointed'), [23]);
  await shows(cells(page, 'result', '.lit'), []);
  await cells(page, 'params').nth(12).hover();
  await hasText(caption(page), 'params[3, 0] goes to result[0, 0] and result[2, 0].');
  await cells(page, 'indices').nth(1).hover();
  await shows(cells(page, 'result', '.lit'), [10, 11, 12, 13]);

  await press(page, 'embeddingBag');
  await cells(page, 'result').nth(1).hover();
  await shows(cells(page, 'table', '.lit'), [11, 15, 31]);
  await press(page, 'Padding');
  await cells(page, 'result').nth(4).hover();
  await shows(cells(page, 'table', '.lit'), [18]);
});

test('the keyboard walks the result', async (t) => {
  const page = await visit(t, '#explore?operation=gatherND&shape=2,3,4&indices=[[1,2],[0,0]]');
  await cells(page, 'indices').first().focus();
  for (const key of ['Tab', 'ArrowDown', 'ArrowRight', 'ArrowRight'])
    await page.keyboard.press(key);
  await hasText(
    caption(page),
    'result[1, 2] = 12 comes from params[0, 0, 2], chosen by indices[1, 0] and indices[1, 1].',
  );
});

test('an index that has one choice, or none, is described truly', async (t) => {
  const page = await visit(t, '#explore?operation=gather&shape=1,4&indices=[0]');
  await cells(page, 'indices').hover();
  await hasText(caption(page), /^indices\[0\] chooses result\[0, 0\], /);

  await press(page, 'stablehloGather');
  await type(page, 'sliceSizes', '0, 3');
  await cells(page, 'startIndices').nth(2).hover();
  await hasText(caption(page), 'startIndices[1, 0] starts an empty slice.');
  await hasTexts(page.getByRole('listitem'), []);
  await type(page, 'sliceSizes', '5, 3');
  await hasTexts(page.getByRole('listitem'), [
    'startIndices[1, 0] = 3 is clamped to 0, so that its slice fits.',
  ]);
});

test('the source of a cell is scrolled into sight, and an error too', async (t) => {
  const viewport = { width: 1280, height: 800 };
  const page = await visit(t, '#explore?operation=gather&shape=20,4&indices=[15,2]', { viewport });
  for (const position of [0, 4]) {
    await cells(page, 'result').nth(position).hover();
    await eventually(() => isInSight(cells(page, 'params', '.lit')), true);
  }
  await press(page, 'stablehloGather');
  await type(page, 'startIndicesBatchingDims', '7');
  await hasError(page, 'startIndicesBatchingDims', /constraint C14/);
  await eventually(() => isInSight(page.getByRole('alert')), true);
});

test('a source that abridging left out is drawn when its cell is pointed at', async (t) => {
  const page = await visit(t, '#explore?operation=gather&shape=100,100&indices=[3,50,7,8,20]');
  const cell = cells(page, 'result').nth(497);
  await cell.scrollIntoViewIfNeeded();
  const before = await cell.boundingBox();
  await cell.hover();
  await shows(cells(page, 'params', '.lit'), [10 + 20 * 100 + 97]);
  assert.deepEqual(await cell.boundingBox(), before);
});

test('the caption keeps clear of its cell, and a resting mouse leaves the trace to the keys', async (t) => {
  const viewport = { width: 1366, height: 625 };
  const rows = [...Array(20).keys()];
  const page = await visit(t, `#explore?operation=gather&shape=20,2&indices=${rows}`, { viewport });
  const cell = cells(page, 'params').nth(6);
  const box = await cell.boundingBox();
  await page.evaluate((y) => scrollBy(0, y), box.y + box.height - viewport.height);
  await page.setViewportSize({ ...viewport, height: Math.ceil(box.y + box.height) });
  await page.mouse.move(box.x + 5, box.y + 5);
  await hasText(caption(page), /^params\[3, 0\]/);
  const { y, height } = await caption(page).boundingBox();
  assert.ok(y >= 0 && y + height < box.y);

  await page.mouse.down();
  await page.mouse.up();
  for (let row = 4; row < 20; row++) {
    await page.keyboard.press('ArrowDown');
    // Chromium tells a page what lies under the mouse when it next draws.
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    assert.match(await caption(page).textContent(), new RegExp(`^params\\[${row}, 0\\]`));
  }
});

test('on a phone, a tap traces a cell and a wide tensor scrolls on its own', async (t) => {
  const page = await visit(t, '#explore?operation=gather&shape=2,40&indices=[1]', PHONE);
  await cells(page, 'result').nth(2).tap();
  await shows(cells(page, 'params', '.lit'), [52]);
  assert.equal(await scrollsSideways(page), false);
});
