// examples/site-search, copied into a project that has the packed package, and used in Chromium.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { publish } from '../../examples/site-search/publish.mjs';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { addPackage, output, pack, projectWith } from '../package/install.mjs';
import { rangeReply, serve } from '../support/range-server.mjs';
import { folderWith } from './folders.mjs';

const MARKUP = '<img src=x onerror="document.title=1"> The guitar plays a tune.';
const RAIN = 'Heavy rain is expected.';
const PAGES = {
  'weather/index.html': `<nav>Will there be a storm?</nav><h1>Weather</h1>
    <p style="height: 200vh">The sun will shine.<h2 id="é 50%">&lt;i&gt;Monday</h2><p>${RAIN}`,
  'notes/50% off #1?.TXT': MARKUP,
  'pets.md': `# Pets\n\nThe dog chased a ball: ${'w'.repeat(200)}`,
};

// The project gets only the packages that the example's README installs.
const project = await projectWith((await pack()).tarball);
const readme = readFileSync(join(root, 'examples/site-search/README.md'), 'utf8');
for (const name of /npm install \S+\.tgz ((?:.*\\\n)*.*)/.exec(readme)[1].match(/[^\s\\]+/g)) {
  if (name.startsWith('@')) addPackage(project, name);
  else symlinkSync(join(root, 'node_modules', name), join(project, 'node_modules', name));
}
cpSync(join(root, 'examples/site-search'), join(project, 'site-search'), { recursive: true });
const browser = await launchChromium();
after(() => browser.close());

const SAMPLE = join(root, 'sample');
const buildIndex = (...args) =>
  output(project, process.execPath, ['site-search/build-index.mjs', ...args]);

/** The contents and mode of everything in a folder. */
function snapshot(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => {
      const stats = statSync(join(folder, name));
      return [name, stats.mode, stats.isFile() && readFileSync(join(folder, name))];
    });
}

const built = folderWith(PAGES);
await buildIndex(built, SAMPLE);

function copyOfBuilt() {
  const site = folderWith(PAGES);
  cpSync(built, site, { recursive: true });
  return site;
}

/** Serves the site below the root, as a project's pages are. `spoil` may change or delay each reply. */
async function searchPage(t, site, spoil = (reply) => reply) {
  const { url, requests } = await serve(t, (request) => {
    const path = decodeURIComponent(request.url.split('?')[0]).replace(/\/$/, '/index.html');
    const file = join(dirname(site), path);
    if (!statSync(file, { throwIfNoEntry: false })) return { status: 404 };
    const type = { html: 'text/html; charset=utf-8', js: 'text/javascript' }[
      path.split('.').at(-1)
    ];
    const headers = { 'content-type': type ?? 'application/octet-stream' };
    return spoil(rangeReply(request, readFileSync(file), headers), request, file);
  });
  const page = await browser.newPage({ viewport: { width: 320, height: 600 } });
  t.after(() => page.close());
  page.setDefaultTimeout(15_000);
  await page.goto(`${url}/my%20site/search/`);
  const ask = async (query) => {
    await page.getByRole('searchbox').fill(query);
    await page.keyboard.press('Enter');
  };
  const says = (text) => page.getByRole('status').filter({ hasText: text }).waitFor();
  return { page, requests, ask, says, hits: page.getByRole('listitem') };
}

test('a visitor finds a passage by its meaning, and reaches its heading by keyboard', async (t) => {
  const { page, requests, ask, says, hits } = await searchPage(t, built);
  await page.keyboard.type('Will there be a storm?');
  await hits.first().getByText(RAIN, { exact: true }).waitFor();
  assert.equal(await hits.count(), 4);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 320);
  assert.equal(requests.filter(({ url }) => url.includes('tokenizer')).length, 1);
  assert.ok(requests.every(({ url, headers }) => headers.range || !url.endsWith('.safetensors')));

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  assert.equal(await page.locator(':target').textContent(), '<i>Monday');
  await page.goBack();
  await hits.first().getByText(RAIN, { exact: true }).waitFor();

  await ask('music');
  await hits.first().getByText(MARKUP, { exact: true }).waitFor();
  assert.equal(await page.locator('img, i').count(), 0);
  const link = new URL(
    await hits
      .first()
      .getByRole('link')
      .evaluate(({ href }) => href),
  );
  assert.equal(decodeURIComponent(link.pathname), '/my site/notes/50% off #1?.TXT');

  await ask('😀');
  await says('None of these words is known');
  assert.equal(await hits.count(), 0);
});

test('the page says what it waits for, and shows no answer to an earlier query', async (t) => {
  let gate;
  const hold = () => {
    let release;
    gate = new Promise((resolve) => (release = resolve));
    return release;
  };
  let release = hold();
  const { ask, says, hits } = await searchPage(t, built, async (reply, { headers }) => {
    if (headers.range) await gate;
    return reply;
  });
  await says('Loading the model and the index');
  await ask('dog');
  await ask('storm');
  release();
  await says('“storm”');

  release = hold();
  await ask('music');
  await says('Searching');
  assert.equal(await hits.count(), 0);
  gate = undefined;
  await ask('dogs');
  await says('“dogs”');
  release();
  assert.match(await hits.first().textContent(), /The dog chased/);
});

test('the page names what is wrong with its host, and recovers', async (t) => {
  let spoil = (reply, _, file) => ({
    ...reply,
    status: 200,
    headers: { 'content-type': reply.headers['content-type'] },
    body: readFileSync(file),
  });
  const { ask, says } = await searchPage(t, built, (...args) => spoil(...args));
  await says(/failed.*a server that supports ranges/);
  spoil = (reply, { url }) => (url.endsWith('index.safetensors') ? { status: 404 } : reply);
  await ask('storm');
  await says(/failed.*index\.safetensors: HTTP 404/);
  spoil = (reply) => reply;
  await ask('storm');
  await says('“storm”');
});

test("a second run gives the same files, and another model's index is refused", async (t) => {
  const site = copyOfBuilt();
  await buildIndex(site, SAMPLE, '--out', 'find', '--dimensions', '32');
  await buildIndex(site, SAMPLE);
  assert.deepEqual(snapshot(join(site, 'search')), snapshot(join(built, 'search')));
  assert.equal(statSync(join(site, 'search')).mode, statSync(join(site, 'notes')).mode);

  cpSync(join(site, 'find/index.safetensors'), join(site, 'search/index.safetensors'));
  const { says } = await searchPage(t, site);
  await says(/the index needs model-\w+, but the page has model-/);
});

test('a run that fails names the cause, and changes nothing', async () => {
  const adding = (name, content) => (site) => writeFileSync(join(site, name), content);
  await Promise.all(
    [
      [[], /usage: /],
      [[SAMPLE, '--dimensions', '0'], /--dimensions must be/],
      [[SAMPLE, '--effort', 'low'], /--effort must be/],
      [[SAMPLE, '--out', '..'], /--out must be/],
      [[SAMPLE, '--out', 'weather'], /did not make .*weather.index\.html/],
      [[SAMPLE, '--exclude', '**'], /has no text/],
      [[project], /config\.json: there is no such file/],
      [[SAMPLE], /did not make .*mine\.css/, adding('search/mine.css', '')],
      [[SAMPLE], /cannot index a%1B\.txt/, adding('a\x1b.txt', Buffer.of(0xe9))],
    ].map(async ([args, message, change]) => {
      const site = copyOfBuilt();
      change?.(site);
      const before = snapshot(site);
      await assert.rejects(buildIndex(site, ...args), message);
      assert.deepEqual(snapshot(site), before);
    }),
  );
  const site = copyOfBuilt();
  assert.throws(() => publish(join(site, 'search'), { a: 'a file', 'a/b': 'cannot be a folder' }));
  assert.deepEqual(snapshot(site), snapshot(built));
});
