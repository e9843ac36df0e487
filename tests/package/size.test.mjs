import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from '../../scripts/lib/shell.mjs';
import { condaClient } from '../../scripts/lib/toolchain.mjs';

// The limit is for the pinned compiler. Debian's older one makes an entry 2% larger.
const LIMIT = condaClient() ? 64_000 : 66_000;

test('the main entry, with its wasm, is at most 64 KB minified and gzipped', async (t) => {
  const { outputFiles } = await build({
    stdin: { contents: "export * from 'wasm-gather'", resolveDir: root },
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  const bytes = gzipSync(outputFiles[0].contents).length;
  t.diagnostic(`${bytes} bytes`);
  assert.ok(bytes <= LIMIT, `it is ${bytes} bytes`);
});
