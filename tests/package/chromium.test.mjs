// The packed package in Chromium, with no bundler and no cross-origin isolation.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { checkEverything, LOOKUPS } from './expected.mjs';
import { addPackage, pack, projectWith } from './install.mjs';
import { filesOrigin, served, visit } from './pages.mjs';

const project = await projectWith((await pack()).tarball);
addPackage(project, '@huggingface/tokenizers');
const browser = await launchChromium();
after(() => browser.close());

/** The reports of the page and of its Web Worker. */
async function plainPage(t, headers) {
  const origin = await served(t, project, headers);
  return visit(browser, `${origin}/plain.html`, await filesOrigin(t, project));
}

const policy = (more) => ({ 'content-security-policy': `script-src 'self' 'nonce-map' ${more}` });

test('a plain page and a Web Worker do lookups', async (t) => {
  const [page, worker] = await plainPage(t);
  checkEverything(page);
  assert.deepEqual(worker, LOOKUPS);
});

test("a Content Security Policy need allow only 'wasm-unsafe-eval'", async (t) => {
  const [page, worker] = await plainPage(t, policy("'wasm-unsafe-eval'"));
  checkEverything(page);
  assert.deepEqual(worker, LOOKUPS);
});

test('a policy without it is named as the cause', async (t) => {
  for (const { code, message } of await plainPage(t, policy(''))) {
    assert.equal(code, 'UNSUPPORTED_RUNTIME');
    assert.match(message, /'wasm-unsafe-eval'.*Content Security Policy/);
  }
});
