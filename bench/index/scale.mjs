// How an index's costs grow with its rows. The command builds each one from a file.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { root, run } from '../../scripts/lib/shell.mjs';
import { time } from '../lib/markdown.mjs';
import { exactBest, python } from './sets.mjs';
import { coldQueries, kilobytes } from './traffic.mjs';

const MULTIPLES = [0.1, 1, 10];
const PRINT_PEAK_KIB =
  'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';

/** @param {number} bytes */
const megabytes = (bytes) => (bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0);

/** @param {import('./sets.mjs').VectorSet[]} sets of which it takes the first */
export async function scale([{ rowsPath, queriesPath, queries, texts }]) {
  run(process.execPath, ['scripts/build.mjs'], { quiet: true });
  const folder = scratchFolder();
  const [table, out] = [join(folder, 'rows.npy'), join(folder, 'index.safetensors')];
  const command = ['--import', PRINT_PEAK_KIB, join(root, 'dist/bin.js')];
  const lines = [];
  for (const rows of MULTIPLES.map((multiple) => Math.round(multiple * texts.length))) {
    python('resize.py', rowsPath, String(rows), table);
    const start = performance.now();
    const printed = execFileSync(process.execPath, [...command, 'index', table, '-o', out]);
    const seconds = (performance.now() - start) / 1000;
    const peak = 1024 * Number(String(printed).trim().split('\n').at(-1));
    const best = exactBest(table, queriesPath);
    const cold = await coldQueries(readFileSync(out), { queries, best });
    lines.push({
      rows: rows.toLocaleString('en'),
      'building, s': time(seconds),
      'building, MB': megabytes(peak),
      'opening, KB': kilobytes(cold.opening.bytes),
      'a query, KB': kilobytes(cold.bytes),
      requests: cold.requests.toFixed(0),
      'searching, MB': megabytes(cold.memory),
      'recall at 10': cold.recall.toFixed(3),
    });
  }
  return [lines];
}
