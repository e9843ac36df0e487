// The built demo in Chromium, on pages that fail their test if they misbehave.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { serve } from '../../scripts/lib/serve.mjs';
import { buildSite } from '../../scripts/lib/site.mjs';
import { concat, safetensorsHeader } from '../support/file-writers.mjs';
import { serve as serveReplies } from '../support/range-server.mjs';

export async function startDemo() {
  // Served from the folder above, so that a URL that is not relative finds nothing.
  const above = scratchFolder();
  const site = join(above, 'demo');
  await buildSite(site);
  const server = await serve(above);
  const browser = await launchChromium();

  /**
   * The test fails on a console error that `expected` does not match, and on a request that leaves
   * the loopback interface without a route of the test's own. `before` prepares the page.
   */
  async function visit(test, hash, { expected, before, ...options } = {}) {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(15_000);
    const faults = [];
    await context.route(
      (url) => url.hostname !== '127.0.0.1',
      (route) => {
        faults.push(`request to ${route.request().url()}`);
        return route.abort();
      },
    );
    context.on('weberror', (failure) => faults.push(failure.error().stack));
    context.on('console', (message) => {
      if (message.type() === 'error' && !expected?.test(message.text()))
        faults.push(message.text());
    });
    test.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    const page = await context.newPage();
    await before?.(page);
    await page.goto(`${server.origin}/demo/${hash}`);
    return page;
  }

  return { site, visit, stop: () => browser.close().finally(server.close) };
}

/** Waits for what `read` gives to equal `expected`, or to match it if that is a RegExp. */
export async function eventually(read, expected) {
  const check = expected instanceof RegExp ? assert.match : assert.deepEqual;
  for (const deadline = Date.now() + 15_000; ; ) {
    try {
      return check(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }
}

/** Waits for a locator's one element to have this text. */
export const hasText = (locator, expected) => eventually(() => locator.textContent(), expected);

export const hasTexts = (locator, expected) =>
  eventually(() => locator.allTextContents(), expected);

export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

export const type = (page, name, text) =>
  page.getByRole('textbox', { name, exact: true }).fill(text);

export const goTo = (page, name) => page.getByRole('link', { name, exact: true }).click();

/** Waits for a field to be marked, and to have this error as its description. */
export function hasError(page, name, expected) {
  const field = page.getByLabel(name, { exact: true }).and(page.locator('[aria-invalid=true]'));
  const description = (input) =>
    document.getElementById(input.getAttribute('aria-describedby')).textContent;
  return eventually(() => field.evaluate(description), expected);
}

/** Drops files, given as `{ name: bytes }`, on the page. */
export async function drop(page, files, type = '') {
  const dataTransfer = await page.evaluateHandle(
    ([files, type]) => {
      const transfer = new DataTransfer();
      for (const [name, base64] of files) {
        const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
        transfer.items.add(new File([bytes], name, { type }));
      }
      return transfer;
    },
    [
      Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString('base64')]),
      type,
    ],
  );
  await page.getByRole('main').dispatchEvent('drop', { dataTransfer });
}

/** Pastes into the field that has the focus. The page needs the permission `clipboard-write`. */
export async function paste(page, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press('ControlOrMeta+V');
}

/** The name and bytes of the file that a click on `control` saves. */
export async function downloadBy(control) {
  const [download] = await Promise.all([control.page().waitForEvent('download'), control.click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** The named figures in a region. */
export async function figuresIn(page, name) {
  const texts = await page.getByRole('region', { name }).locator('dt, dd').allTextContents();
  return Object.fromEntries(texts.flatMap((text, i) => (i % 2 ? [] : [[text, texts[i + 1]]])));
}

/** Whether all of an element shows: neither the window nor a box that scrolls cuts it. */
export const isInSight = (locator) =>
  locator.evaluate(
    (element) =>
      new Promise((resolve) => {
        new IntersectionObserver(([seen]) => resolve(seen.intersectionRatio > 0.99)).observe(
          element,
        );
      }),
  );

/** A .safetensors file of float32 tables, given as `{ name: rows }`. */
export function tablesFile(tables) {
  let end = 0;
  const entries = Object.entries(tables).map(([name, rows]) => {
    const shape = [rows.length, rows[0].length];
    const start = end;
    end += 4 * shape[0] * shape[1];
    return [name, { dtype: 'F32', shape, data_offsets: [start, end] }];
  });
  const data = Float32Array.from(Object.values(tables).flat(2));
  return concat(safetensorsHeader(Object.fromEntries(entries)), data);
}

export const CORS = { 'access-control-allow-origin': '*', 'access-control-expose-headers': '*' };

/** A server that allows CORS. `answer` gives a reply, or nothing to keep the page waiting. */
export const serveAcrossOrigins = (t, answer) =>
  serveReplies(t, (request, response) =>
    request.method === 'OPTIONS'
      ? { status: 204, headers: { ...CORS, 'access-control-allow-headers': '*' } }
      : answer(request, response),
  );

export async function openUrl(page, url) {
  await type(page, URL_FIELD, url);
  await press(page, 'Open');
}

export const URL_FIELD = 'Or a file’s URL';

export const hasFocus = (locator) => locator.evaluate((one) => one === document.activeElement);

export const scrollsSideways = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth > document.documentElement.clientWidth);

export const PHONE = { viewport: { width: 340, height: 700 }, hasTouch: true };
