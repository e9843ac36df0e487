// Packs a wasm module as text for an entry to embed. bindings/js/wasm/compile.ts unpacks it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { gzipAsync } from '@gfx/zopfli';
import { transformSync } from 'esbuild';
import { root } from './shell.mjs';

const FIRST_SECTION = 8;
const CODE_SECTION = 10;

const source = readFileSync(join(root, 'bindings', 'js', 'wasm', 'streams.ts'), 'utf8');
const { code } = transformSync(source, { loader: 'ts' });
/** @type {typeof import('../../bindings/js/wasm/streams.js')} */
const { sortStreams } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

/**
 * Where the code starts and ends. A section is its id, its size in LEB128, and its contents.
 * @param {Uint8Array} module
 * @returns {[number, number]}
 */
function codeSection(module) {
  for (let at = FIRST_SECTION; at < module.length; ) {
    const id = module[at++];
    let size = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      size |= (module[at] & 0x7f) << shift;
      more = module[at++] > 0x7f;
    }
    if (id === CODE_SECTION) return [at, at + size];
    at += size;
  }
  throw new Error('the module has no code');
}

/**
 * @param {string} path
 * @returns {Promise<import('../../bindings/js/wasm/compile.js').Packed>}
 */
export async function packed(path) {
  const module = readFileSync(path);
  const { sorted, bounds } = sortStreams(module, ...codeSection(module));
  // Zopfli's gzip is 5% smaller than zlib's. It takes a second, so the last result is kept.
  const kept = join(root, 'build', `${basename(path)}.gz`);
  if (!existsSync(kept) || !gunzipSync(readFileSync(kept)).equals(sorted)) {
    writeFileSync(kept, await gzipAsync(sorted, { numiterations: 15, blocksplittingmax: 0 }));
  }
  return { bounds, base64: readFileSync(kept, 'base64') };
}
