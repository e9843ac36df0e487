// Runs one contest in Node, and leaves its result in a file: the runtimes log to the terminal.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { compileFunction } from 'node:vm';
import { contest } from './contest.js';

const [name, assets, withoutSimd, resultFile] = process.argv.slice(2);

// LiteRT.js is made for pages and Workers, so it is given a Worker's way to load its script.
Object.assign(globalThis, {
  self: globalThis,
  importScripts(path: string): void {
    const source = `${readFileSync(path, 'utf8')}; self.ModuleFactory = ModuleFactory;`;
    compileFunction(source, ['require', '__dirname'])(createRequire(path), dirname(path));
  },
});

writeFileSync(resultFile, JSON.stringify(await contest(name, assets, readFileSync(withoutSimd))));
process.exit();
