// The ABI as docs/abi.md gives it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';

const read = (path) => readFileSync(join(root, path));
const compile = (name) => new WebAssembly.Module(read(`dist/${name}.wasm`));
const page = String(read('docs/abi.md'));

test('the modules import nothing, and export the documented functions with their parameters', () => {
  const exported = {};
  for (const module of ['wasm-gather', 'wasm-gather-core', 'wasm-gather-fold'].map(compile)) {
    assert.deepEqual(WebAssembly.Module.imports(module), []);
    for (const [name, value] of Object.entries(new WebAssembly.Instance(module).exports)) {
      const ours = typeof value === 'function' && !/^_|^stack|emscripten/.test(name);
      if (ours) exported[name] = value.length;
    }
  }
  const tableRows = page.match(/^\| `[a-z_]+\(.*?\|/gm).join();
  const documented = [...tableRows.matchAll(/`([a-z_]+)\((.*?)\)`/g)].map(([, name, list]) => [
    name,
    list ? list.split(',').length : 0,
  ]);
  assert.deepEqual(Object.fromEntries(documented), exported);
});

test('every module has the documented version', () => {
  const version = Number(page.match(/^\| `abi_version\(\)` +\| (\d+)/m)[1]);
  for (const module of ['wasm-gather', 'wasm-gather-core', 'wasm-gather-fold'].map(compile)) {
    assert.equal(new WebAssembly.Instance(module).exports.abi_version(), version);
  }
});

test('the dtypes have their documented codes', () => {
  const { dtype_name, memory } = new WebAssembly.Instance(compile('wasm-gather')).exports;
  const codes = [...page.match(/^\| dtype .*/m)[0].matchAll(/(\d+) `(\w+)`/g)];
  for (const [, code, name] of codes) {
    const text = Buffer.from(memory.buffer, dtype_name(Number(code)), name.length + 1);
    assert.equal(String(text), `${name}\0`);
  }
  assert.equal(dtype_name(codes.length), 0);
});
