import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from '../../scripts/lib/shell.mjs';

// Alarms for a careless dependency, and not budgets to save bytes for.
const LIMITS = { 'wasm-gather': 125_000, 'wasm-gather/core': 47_000 };

for (const [entry, limit] of Object.entries(LIMITS)) {
  test(`${entry}, with its wasm, is at most ${limit} bytes minified and gzipped`, async (t) => {
    const { outputFiles } = await build({
      stdin: { contents: `export * from '${entry}'`, resolveDir: root },
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
    });
    const bytes = gzipSync(outputFiles[0].contents).length;
    t.diagnostic(`${bytes} bytes`);
    assert.ok(bytes <= limit, `it is ${bytes} bytes`);
  });
}
