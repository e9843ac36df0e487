// The command on models of 2.7 GB. It needs as much free disk.
import assert from 'node:assert/strict';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder } from '../../scripts/lib/scratch.mjs';
import { command, givesTheSame } from '../models/command.mjs';
import { python } from '../models/python.mjs';

const REPORT_PEAK = `data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))`;

const KINDS = [
  ['onnx', 'large', 'small.onnx.data'],
  ['tflite', 'large-tflite', 'small.tflite'],
];

for (const [format, verb, weights] of KINDS) {
  test(`a .${format} with a table past 2 GiB is split within 256 MB`, async (t) => {
    const folder = scratchFolder();
    t.after(() => rmSync(folder, { recursive: true })); // before the next model takes as much disk
    python('judge_external.py', verb, folder);
    const names = [`model.${format}`, `small.${format}`, 'tables.safetensors'];
    const [original, split, tables] = names.map((name) => join(folder, name));
    const { status, stderr } = command(['split', original, '-o', split, '--tables', tables], {
      nodeFlags: ['--import', REPORT_PEAK],
    });
    assert.equal(status, 0, stderr);
    const peak = Number(stderr) * 1024;
    t.diagnostic(`${Math.round(peak / 1e6)} MB at most`);
    assert.ok(peak > 0 && peak < 256e6, `it took ${stderr} KiB`);
    assert.equal(Math.round(statSync(join(folder, weights)).size / 1e6), 410);
    assert.equal(await givesTheSame(original, split, tables, [[3, 599, 1_099_999]]), true);
  });
}
