// Runs the examples of the README and the API page. In `code; // value`, the value is checked.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { root } from '../../scripts/lib/shell.mjs';

const read = (path) => readFileSync(join(root, path), 'utf8');
const blocksOf = (page) => [...read(page).matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
const SEARCH = read('examples/semantic-search.mjs');

/** As the docs write a value: without an array's length, and with no space inside brackets. */
const shown = (value) =>
  inspect(value, { breakLength: Infinity, compact: true })
    .replace(/Array\(\d+\)/g, 'Array')
    .replaceAll('[ ', '[')
    .replaceAll(' ]', ']');

for (const page of ['README.md', 'docs/api.md', 'docs/search.md', 'docs/indexes.md']) {
  test(`the examples of ${page} give what they say`, async () => {
    const code = blocksOf(page)
      .filter((block) => block !== SEARCH)
      .join('\n')
      .replace("'wasm-gather'", JSON.stringify(import.meta.resolve('wasm-gather')))
      .replace(
        /^(.+); \/\/ ((?:\w+Array )?[[{].*)$/gm,
        (_, expression, said) =>
          `claims.push([structuredClone(${expression}), ${JSON.stringify(said)}]);`,
      );
    const module = `export const claims = [];\n${code}`;
    const { claims } = await import(`data:text/javascript,${encodeURIComponent(module)}`);
    assert.ok(claims.length >= 3);
    for (const [value, said] of claims) assert.equal(shown(value), said);
  });
}

test('the README holds the search example, which static-embedding.test.mjs runs', () => {
  assert.ok(blocksOf('README.md').includes(SEARCH));
});
