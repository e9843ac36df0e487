#!/usr/bin/env node
// The `wasm-gather` bin: the WASI command, on Node, with the user's whole file system.
import { readFileSync } from 'node:fs';
import { parse, sep } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { withSystemPaths } from '../command/system-paths.js';

// Once wasm memory has grown, a fast call into node:wasi may collect garbage, which crashes V8:
// https://github.com/nodejs/node/issues/46777
setFlagsFromString('--no-turbo-fast-api-calls');
// Importing node:wasi warns that it is experimental, which is no concern of the command's users.
process.removeAllListeners('warning');
const { WASI } = await import('node:wasi');

const cwd = process.cwd();
const { root } = parse(cwd);
const wasi = new WASI({
  version: 'preview1',
  args: ['wasm-gather', ...process.argv.slice(2)],
  env: { WASM_GATHER_CWD: `/${cwd.slice(root.length).replaceAll(sep, '/')}` },
  preopens: { '/': root },
  returnOnExit: true,
});

const module = new WebAssembly.Module(
  readFileSync(new URL('wasm-gather-cli.wasm', import.meta.url)),
);
const memory = () => instance.exports.memory as WebAssembly.Memory;
const instance: WebAssembly.Instance = new WebAssembly.Instance(module, {
  wasi_snapshot_preview1: withSystemPaths(wasi.wasiImport, root, memory),
});
process.exitCode = wasi.start(instance);
