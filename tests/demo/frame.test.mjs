// What every view of the demo has around it, and the command that serves the demo.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { globSync } from 'tinyglobby';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { output } from '../package/install.mjs';
import { countingNpy } from '../support/file-writers.mjs';
import {
  downloadBy,
  drop,
  eventually,
  goTo,
  hasText,
  isInSight,
  PHONE,
  press,
  scrollsSideways,
  startDemo,
} from './page.mjs';

const { site, visit, stop } = await startDemo();
after(stop);

test('without its script, the first screen says what this is, and its install line works', async (t) => {
  const before = (page) => page.route('**/main.js', (route) => route.fulfill({ status: 404 }));
  const page = await visit(t, '', { ...PHONE, before, expected: /404/ });
  const line = page.getByRole('banner').locator('code');
  for (const part of [page.getByText('WebAssembly library'), line, page.getByText('reload')]) {
    assert.ok(await isInSight(part));
  }

  const project = scratchFolder();
  const { name, bytes } = await downloadBy(page.getByRole('link', { name: 'the package' }));
  writeFileSync(join(project, name), bytes);
  writeFileSync(join(project, 'package.json'), '{}');
  const [npm, ...args] = (await line.textContent()).split(' ');
  await output(project, npm, [...args, '--offline']);
  const use =
    "import('wasm-gather').then(async ({ init }) => console.log(...(await init()).gather(Int8Array.of(7, 8), [1]).data))";
  assert.equal(await output(project, process.execPath, ['--eval', use]), '8\n');
});

test('the page leads to the docs, which lead back and have no dead link', async (t) => {
  const page = await visit(t, '', PHONE);
  const heading = (on) => on.getByRole('heading', { level: 1 });
  const follow = async (link) =>
    (await Promise.all([page.waitForEvent('popup'), goTo(page, link)]))[0];
  const titles = { Explore: /API/, Tables: 'Files', Search: 'Indexes', Speed: 'Performance' };
  for (const [view, title] of Object.entries(titles)) {
    await goTo(page, view);
    await hasText(page.locator('[aria-current]'), view);
    const docs = await follow('Read more');
    await hasText(heading(docs), title);
    await docs.waitForLoadState();
    assert.equal(await scrollsSideways(docs), false, view);
    await docs.close();
  }
  const docs = await follow('the docs');
  await goTo(docs, 'The ABI');
  await hasText(heading(docs), /ABI/);
  await goTo(docs, 'Demo');
  await docs.locator('.grid').first().waitFor();

  const pages = globSync('**/*.html', { cwd: site, absolute: true });
  assert.ok(pages.length > 20);
  for (const path of pages) {
    for (const [, link] of readFileSync(path, 'utf8').matchAll(
      /<\w[^>]* (?:href|src)="(?!\w+:)(.*?)"/g,
    )) {
      const url = new URL(link, pathToFileURL(path));
      const target = fileURLToPath(url);
      assert.ok(existsSync(target), `${path}: ${link}`);
      if (url.hash)
        assert.ok(readFileSync(target, 'utf8').includes(`id="${url.hash.slice(1)}"`), link);
    }
  }
});

test('each view has its title and its address, in any case, and a wrong one is said', async (t) => {
  const page = await visit(t, '#Speed');
  await eventually(() => page.title(), 'Speed · wasm-gather');
  await page.goto(page.url().replace('Speed', 'search'));
  await eventually(() => page.title(), 'Search · wasm-gather');
  await page.goto(page.url().replace('search', 'sped'));
  await hasText(page.getByRole('alert'), 'There is no view called “sped”, so this is Explore.');
  await eventually(() => page.title(), 'Explore · wasm-gather');
  await press(page, 'Columns');
  await eventually(() => page.getByRole('alert').count(), 0);
});

test('a file that is dropped on any view opens in Tables', async (t) => {
  const page = await visit(t, '#speed');
  await page.getByText('Nothing is measured').waitFor();
  await drop(page, { 'first.npy': countingNpy(3, 2) });
  await hasText(
    page.getByRole('region', { name: 'File', exact: true }).getByRole('heading'),
    /^first\.npy/,
  );
});

test('every view fits a phone at twice the size of text', async (t) => {
  const page = await visit(t, '', PHONE);
  await page.evaluate(() => document.documentElement.style.setProperty('font-size', '200%'));
  const loaded = { Explore: '.grid', Tables: '.heat-map', Search: '.hits', Speed: '.lanes' };
  for (const [view, part] of Object.entries(loaded)) {
    await goTo(page, view);
    await page.locator(part).first().waitFor();
    assert.equal(await scrollsSideways(page), false, view);
  }
});

test('with forced colours, the current tab, the chosen button and the bars still show', async (t) => {
  const page = await visit(t, '', { forcedColors: 'active' });
  const styles = (selector, property) =>
    page
      .locator(selector)
      .evaluateAll((all, name) => all.map((one) => getComputedStyle(one)[name]), property);
  await page.locator('.grid').first().waitFor();
  assert.deepEqual(await styles('nav a', 'borderBottomWidth'), ['2px', '0px', '0px', '0px']);
  const [chosen, other] = await styles('.segments button', 'backgroundColor');
  assert.notEqual(chosen.slice(0, 12), other.slice(0, 12));
  await goTo(page, 'Speed');
  await page.locator('.lanes').first().waitFor();
  assert.deepEqual(await styles('.primary', 'borderTopWidth'), ['1px']);
  const [library, loop] = await styles('.bar span', 'backgroundColor');
  const [card] = await styles('.speed', 'backgroundColor');
  assert.equal(new Set([library, loop, card]).size, 3);
});

test('the command serves the page on loopback, and refuses a port that is taken', async (t) => {
  const command = spawn(process.execPath, ['scripts/demo.mjs', '--port', '0'], { cwd: root });
  t.after(() => command.kill());
  const [line] = await Promise.race([once(command.stdout, 'data'), once(command, 'exit')]);
  const [url, port] = /http:\/\/127\.0\.0\.1:(\d+)\//.exec(line);
  assert.match(await (await fetch(url)).text(), /<title>wasm-gather<\/title>/);

  const second = spawnSync(process.execPath, ['scripts/demo.mjs', '--port', port], { cwd: root });
  assert.equal(second.status, 1);
  assert.match(String(second.stderr), new RegExp(`cannot serve on port ${port}`));
});
