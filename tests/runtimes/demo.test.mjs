// A short pass over each view of the demo in Firefox and WebKit. tests/demo has the rest, in Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root, run } from '../../scripts/lib/shell.mjs';
import { served } from '../package/pages.mjs';
import { tour } from './app/demo-tour.js';
import { launchFirefox, webKitPage } from './engines.mjs';

run(process.execPath, ['scripts/demo.mjs', '--build-only'], { quiet: true });

const sample = readFileSync(join(root, 'sample/model.safetensors'));
const table = new Int8Array(sample.subarray(8 + sample.readUInt32LE(0)));

async function firefoxPage(t) {
  const browser = await launchFirefox();
  t.after(() => browser.close());
  return browser.newPage();
}

for (const [engine, openPage] of Object.entries({ Firefox: firefoxPage, WebKit: webKitPage })) {
  test(`the demo in ${engine}`, async (t) => {
    const page = await openPage(t);
    await page.goto(`${await served(t, join(root, 'build/demo'))}/`);
    const { times, ...seen } = await page.evaluate(tour);
    assert.deepEqual(seen, {
      gathered: ['26', '27', '28', '29'],
      row: [String(table[900 * 64])],
      // Of "newspaper", by NumPy's cosines.
      neighbour: 'journalist',
      // 3,787 rows of 64 bytes, and then of 32 bytes and a scale.
      sizes: ['242 kB', '136 kB'],
      unknown: 'puppy',
      match: 'Our flight leaves the airport at seven',
      defined: 'hymeneal: a wedding hymn',
    });
    assert.match(times.join(), /^([\d.]+ [nµm]s,?){8}$/);
  });
}
