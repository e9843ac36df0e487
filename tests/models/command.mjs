// Splitting a folder's model.onnx with the command, and judging the result.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { init } from 'wasm-gather';
import { root } from '../../scripts/lib/shell.mjs';
import { python } from './python.mjs';

export function command(args, { cwd, nodeFlags = [] } = {}) {
  const all = [...nodeFlags, join(root, 'dist', 'bin.js'), ...args];
  return spawnSync(process.execPath, all, { cwd, encoding: 'utf8' });
}

/** Whether ONNX Runtime gives the same bits for both, when the split one is fed from `tables`. */
export async function givesTheSame(original, split, tables, ids) {
  const wg = await init();
  const file = await wg.open(tables);
  const rows = await file.embeddingLookup(file.tensors[0].name, ids);
  await file.close();
  writeFileSync(`${tables}.npy`, wg.save({ rows }, { format: 'npy' }));
  return python(
    'judge_external.py',
    'check',
    original,
    split,
    `${tables}.npy`,
    JSON.stringify(ids),
  );
}
